package unknown;

import java.util.*;

// A field whose name starts with "known" must be reported, and one that starts with "lost" must not.

class Shared {
    static int lostCount = 1;
    static int knownOther = 2;
}

class Branch {
    static int knownBefore = 1;
    static int lostChosen = 1;
    static int lostLocal;
    static int knownAfter;

    static {
        int local = 1;
        if (System.nanoTime() > 0) {
            lostChosen = 2;
            local = 2;
            Shared.lostCount = 5;
        }
        lostLocal = local;
        knownAfter = 3;
    }
}

class Escape {
    static int lostElement;
    static int lostLater;
    static int knownLength;
    static int knownUntouched;

    static {
        byte[] given = new byte[4], kept = new byte[4], wrapped = new byte[4];
        java.nio.ByteBuffer buffer = java.nio.ByteBuffer.wrap(wrapped);
        new Random().nextBytes(given);
        wrapped[0] = 1;
        buffer.put((byte) 2);
        lostElement = given[0];
        lostLater = wrapped[0];
        knownLength = given.length;
        knownUntouched = kept[0];
    }
}

class Callback {
    static int lostCalls;
    static int lostField;
    static int knownField;

    static class Task implements Runnable {
        int runs;
        final int id;

        Task(int id) {
            this.id = id;
        }

        public void run() {
            runs++;
            lostCalls++;
        }
    }

    static {
        Task task = new Task(7);
        new Thread(task).start();
        lostField = task.runs;
        knownField = task.id;
    }
}

class Caught {
    static int lostSteps;
    static int knownAfter;

    static void connect() throws Exception {
        new java.net.URL("no scheme");
        lostSteps = 1;
    }

    static {
        try {
            connect();
        } catch (Exception ignored) {
        }
        knownAfter = 1;
    }
}

class Identity {
    enum Side { LEFT, RIGHT }

    static int lostHash = new Object().hashCode();
    static String lostText = "at " + new Object();
    static String lostCase = "title".toUpperCase();
    static String lostDigits = String.format("%d", 1);
    static String lostFloat = "" + 2e23 * Integer.parseInt("1");
    static Set<Side> knownSet = new HashSet<>(Arrays.asList(Side.values()));
    static boolean knownMember = knownSet.contains(Side.LEFT);
    static Object lostFirst = knownSet.iterator().next();
}

class Early {
    static int knownValue;

    static {
        if (System.nanoTime() > 0) {
            Late.touch();
        }
        knownValue = 5;
    }
}

/** It sees 0 if Early has set it off, and 5 if not. */
class Late {
    static int lostSeen = Early.knownValue;

    static void touch() {}
}

class MayThrow {
    static {
        if (System.nanoTime() > 0) {
            throw new IllegalStateException();
        }
        Registry.knownNames.add("added");
        Registry.lostFlag = true;
    }
}

class Registry {
    static final List<String> knownNames = new ArrayList<>();
    static boolean lostFlag;
}

class Reader {
    static int lostSize = Registry.knownNames.size();
}

class Reflected {
    static int lostTarget = 1;

    static {
        try {
            Reflected.class.getDeclaredField(System.getenv("FIELD")).setInt(null, 2);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }
}

class Printer {
    static int knownAfter;

    static {
        System.out.println(System.nanoTime());
        knownAfter = android.os.Build.VERSION.SDK_INT;
    }
}

class Native {
    static {
        System.loadLibrary("absent");
    }
}

/** What comes back from unknown code may be an object that was given to it. */
class Aliases {
    static class Box {
        int value;
        int[] inner = {1};
    }

    static int lostValue;
    static int lostInner;

    static {
        Box box = new Box();
        int[] inner = box.inner;
        Box same = new java.lang.ref.SoftReference<>(box).get();
        same.value = 2;
        same.inner[0] = 2;
        lostValue = box.value;
        lostInner = inner[0];
    }
}

class Constructed {
    static class Pair {
        final int first;
        final int second;

        Pair() {
            first = 1;
            second = System.nanoTime() > 0 ? 2 : 3;
        }
    }

    static final Pair knownPair = new Pair();
    static int knownFirst = knownPair.first;
    static int lostSecond = knownPair.second;
}

/** The callee picks one of two arrays, and the caller changes it. */
class Nested {
    static final int[] knownLeft = {1};
    static final int[] knownRight = {1};
    static int lostLeft;

    static int[] pick() {
        return System.nanoTime() > 0 ? knownLeft : knownRight;
    }

    static {
        pick()[0] = 2;
        lostLeft = knownLeft[0];
    }
}

/** A local variable may keep the object that it had before the branch. */
class Chosen {
    static int lostFirst;

    static {
        int[] first = {1};
        int[] chosen = first;
        if (System.nanoTime() > 0) {
            chosen = new int[1];
        }
        chosen[0] = 2;
        lostFirst = first[0];
    }
}

/** Skipped code that goes through an enum leaves its constants and its switches known. */
class Switching {
    enum Mode { ON, OFF }

    static int lostCount;
    static int knownCase;

    static int number(Mode mode) {
        switch (mode) {
            case ON:
                return 1;
            default:
                return 2;
        }
    }

    static {
        if (System.nanoTime() > 0) {
            lostCount = number(Mode.values()[0]);
        }
        knownCase = number(Mode.values()[1]);
    }
}
