package com.example.demo;

import com.example.analytics.Tracker;

/** It is in the APK but cannot be loaded, because its superclass was not packaged. Nothing uses it. */
public class Orphan extends Tracker {}
