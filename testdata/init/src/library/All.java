package library;

/** Prints results of the core library that are the same on a JDK and on Android. */
public class All {
    interface Action {
        void run() throws Throwable;
    }

    static void show(Object... values) {
        StringBuilder line = new StringBuilder();
        for (Object value : values) {
            line.append(value).append('|');
        }
        System.out.println(line);
    }

    static String thrown(Action action) {
        try {
            action.run();
            return "nothing";
        } catch (Throwable thrown) {
            return thrown.getClass().getName();
        }
    }

    public static void main(String[] arguments) throws Exception {
        Strings.run();
        Numbers.run();
        Containers.run();
        Reflective.run();
    }
}
