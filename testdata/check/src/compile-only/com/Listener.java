package com;

/** As the app was compiled against it. */
public interface Listener {
    class Player {
        public static void play(Listener listener) {}
    }
}
