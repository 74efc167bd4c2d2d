package com.host;

import com.shared.Event;

public abstract class Host {
    public static int count;

    public abstract void on(Event event);

    public static void post(Event event) {}

    public static void unused() {}
}
