package com.absent;

public class Tracer {
    public static void begin() {}
}
