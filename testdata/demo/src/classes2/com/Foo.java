package com;

/** An older copy, as a second library might bundle it. The one in classes.dex shadows it. */
public class Foo {
    public static String version = "1.0";

    public static int half(int total) {
        return total / 2;
    }
}
