package library;

import static library.All.show;
import static library.All.thrown;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Locale;

class Strings {
    static void run() throws Exception {
        String s = " Hello, World ".trim();
        show(s, s.length(), s.indexOf('o'), s.indexOf("o", 5), s.lastIndexOf('o'), s.lastIndexOf("o", 7), s.indexOf("", 99), s.indexOf('z'));
        show(s.substring(7), s.toUpperCase(), s.toLowerCase(Locale.US), s.replace('l', 'L'), s.replace("ll", "-"), s.replaceAll("\\,", ";"));
        show(s.startsWith("World", 7), s.startsWith("H", -1), s.endsWith("d"), s.contains("lo, "), s.hashCode(), s.compareTo("Help"), s.compareToIgnoreCase("hello"));
        show(s.equalsIgnoreCase("HELLO, world"), s.equals(null), s.regionMatches(true, 7, "WORLD", 0, 5), s.concat("!"), "ab".repeat(3), "  ".trim().isEmpty());
        show(Arrays.toString("a,b,,c,,".split(",")), Arrays.toString("a.b.c".split("\\.", 2)), "".split(",").length, ",a".split(",").length, "a,".split(",", -1).length);
        show(String.join("-", "a", "b"), String.join("+", Arrays.asList("x", "y")), new String(s.toCharArray(), 1, 3), String.valueOf(new char[] {'o', 'k'}), "\ud83d\ude00".codePointAt(0));
        show(Arrays.toString("\u00e9".getBytes(StandardCharsets.UTF_8)), new String(new byte[] {104, 105}, "US-ASCII"), StandardCharsets.ISO_8859_1.name());
        show(String.format(Locale.ROOT, "%s %5d %-4d| %04d %x %X %b %c %%", "a", 12, 3, -5, -1, 255L, true, 'c'));
        show(thrown(() -> s.substring(5, 2)), thrown(() -> s.charAt(-1)), thrown(() -> s.contains(null)), thrown(() -> new String((char[]) null)));

        StringBuilder b = new StringBuilder("abc").append(1.5).append(2f).append(new char[] {'x'}).append("hello", 1, 3).insert(0, 7).insert(1, "_");
        show(b, b.length(), b.indexOf("c"), b.charAt(2), b.substring(1, 3));
        b.deleteCharAt(0).delete(3, 99).replace(0, 1, "<<").reverse().setCharAt(0, 'Z');
        b.setLength(3);
        show(b, new StringBuffer().append((Object) null).appendCodePoint(65), thrown(() -> b.deleteCharAt(9)));
        show(Character.isDigit('7'), Character.isLetter('_'), Character.toUpperCase('q'), Character.digit('f', 16), Character.forDigit(11, 16), Character.isWhitespace('\n'));

        Exception cause = new IllegalStateException("inner");
        RuntimeException outer = new RuntimeException(cause);
        outer.addSuppressed(new Error());
        show(outer, outer.getCause() == cause, outer.getSuppressed()[0], new AssertionError(3).getMessage(), new Exception().initCause(cause).getCause());
        show(thrown(() -> outer.initCause(null)), new ExceptionInInitializerError(cause).getMessage());
    }
}
