package com.shared;

public class Event {}
