package com.example.demo;

public interface Greeter {
    String greet(String name);
}
