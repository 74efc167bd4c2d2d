package budget;

import java.util.ArrayList;
import java.util.List;

class Loop {
    static long turns;

    static {
        while (turns >= 0) {
            turns++;
        }
    }
}

class Recursion {
    static int depth = down(1);

    static int down(int n) {
        return n == 0 ? 0 : down(n + 1);
    }
}

class Overflow {
    static int depth;
    static String caught;

    static void forever() {
        depth++;
        forever();
    }

    static {
        try {
            forever();
        } catch (StackOverflowError e) {
            caught = e.getClass().getName();
        }
    }
}

class Hoard {
    static List<long[]> kept = new ArrayList<>();

    static {
        while (kept != null) {
            kept.add(new long[1 << 16]);
        }
    }
}

class Doubling {
    static String text = "ab";

    static {
        while (text != null) {
            text += text;
        }
    }
}

class SelfContaining {
    static int hash;

    static {
        List<Object> list = new ArrayList<>();
        list.add(list);
        hash = list.hashCode();
    }
}
