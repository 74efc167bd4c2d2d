package library;

import static library.All.show;
import static library.All.thrown;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.*;

class Numbers {
    static void run() {
        show(Integer.parseInt("-42"), Integer.parseInt("+ff", 16), Long.parseLong("9007199254740993"), Double.parseDouble("1e3"), Boolean.parseBoolean("TRUE"), Byte.valueOf("7"));
        show(thrown(() -> Integer.parseInt("")), thrown(() -> Integer.parseInt("2147483648")), thrown(() -> Byte.parseByte("128")), thrown(() -> Long.parseLong(null)));
        show(Integer.toHexString(-2), Long.toBinaryString(5), Integer.toOctalString(8), Integer.toString(-255, 16), Long.toHexString(Long.MIN_VALUE));
        show(Integer.bitCount(-1), Integer.numberOfLeadingZeros(1), Long.numberOfTrailingZeros(0), Integer.highestOneBit(-5), Integer.reverse(1), Integer.reverseBytes(1));
        show(Integer.rotateLeft(0x80000001, 1), Long.rotateRight(1, 1), Integer.rotateLeft(5, 32), Integer.signum(-9), Integer.compareUnsigned(-1, 1), Integer.toUnsignedLong(-1));
        show(Long.hashCode(1L << 40), Double.valueOf(1.5).hashCode(), Boolean.TRUE.hashCode(), Double.compare(0.0, -0.0), Float.valueOf(Float.NaN).equals(Float.NaN), Character.valueOf('a').compareTo('d'));
        show(Float.floatToIntBits(1f), Double.longBitsToDouble(0x4000000000000000L), Double.valueOf(3.9).intValue(), Integer.valueOf(300).byteValue(), Long.valueOf(5).doubleValue());
        show(0.1f, 1e7f / 4, 100.0, 1.0 / 3, 1e-5, 123456789.0, -0.0, 0.001, 0.25f, Double.NaN);
        show(Math.abs(Integer.MIN_VALUE), Math.max(2L, 3L), Math.min(0.0, -0.0), Math.max(Float.NaN, 1f), Math.floorMod(-7, 3), Math.floorDiv(-7, 2), Math.sqrt(2), Math.pow(2, 10));
        show(Math.round(-2.5), Math.round(2.5f), Math.round(Double.NaN), Math.rint(2.5), Math.ceil(-0.5), Math.signum(-3.0), thrown(() -> Math.addExact(Integer.MAX_VALUE, 1)), thrown(() -> Math.toIntExact(1L << 40)));
        show(TimeUnit.SECONDS.toMillis(3), TimeUnit.DAYS.toNanos(Long.MAX_VALUE), TimeUnit.MINUTES.convert(119, TimeUnit.SECONDS), TimeUnit.values()[5]);

        AtomicInteger count = new AtomicInteger(5);
        AtomicReference<String> reference = new AtomicReference<>();
        show(count.incrementAndGet(), count.getAndAdd(4), count.compareAndSet(9, 0), count, new AtomicLong().decrementAndGet(), reference.compareAndSet(null, "set"), reference, new AtomicBoolean(true));
        ThreadLocal<Integer> local = new ThreadLocal<Integer>() {
            protected Integer initialValue() {
                return count.getAndIncrement();
            }
        };
        show(local.get(), local.get(), count.get());
    }
}
