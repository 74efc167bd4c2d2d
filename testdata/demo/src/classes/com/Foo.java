package com;

/** The copy that the app runs. It divides by zero when there is nothing to average. */
public class Foo {
    public static String version = "2.0";

    public static int average(int total, int count) {
        return total / count;
    }
}
