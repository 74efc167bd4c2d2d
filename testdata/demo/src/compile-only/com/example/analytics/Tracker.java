package com.example.analytics;

/** A compile-only dependency, which the APK lacks. */
public class Tracker {}
