package com;

/** The hotfix. */
public class Foo {
    public static String version = "2.0.1";

    public static int average(int total, int count) {
        return count == 0 ? 0 : total / count;
    }
}
