package com.example.demo;

import com.Foo;

/** Its static initializer computes, prints, and initializes another class. */
public class Config {
    public static final int RETRIES = 3;
    public static final String HOST = "api.example.com";
    public static final int[] TIMEOUTS = new int[RETRIES];
    public static final String USER_AGENT = "demo/" + Foo.version;

    static {
        for (int attempt = 0; attempt < RETRIES; attempt++) {
            TIMEOUTS[attempt] = 500 << attempt;
        }
        System.out.println("configured " + USER_AGENT);
    }
}
