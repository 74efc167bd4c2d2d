package com;

/** As it is packaged. */
public interface Listener {
    void onIdle();

    class Player {
        public static void play(Listener listener) {
            listener.onIdle();
        }
    }
}
