package com.example;

import com.Listener;

class Gaps {
    static void run() {
        Listener.Player.play(new Filler());
        Listener.Player.play(new Heir());
    }

    static class Filled implements Listener {}

    static class Filler extends Filled {
        public void onIdle() {}
    }

    static class Inherited implements Listener {}

    static class Heir extends Inherited {}

    static class Unmade implements Listener {}
}
