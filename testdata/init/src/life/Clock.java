package life;

class Clock {
    static final long START = System.currentTimeMillis();
    static final String HALF = START % 1000 < 500 ? "first" : "second";
    static final int[] STEPS = new int[60];
}
