package com.example.demo;

public class PoliteGreeter implements Greeter {
    @Override
    public String greet(String name) {
        return "Good day, " + name + ". ";
    }
}
