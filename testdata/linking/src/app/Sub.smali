.class public Llib/Sub;
.super Llib/Base;

.method private native hidden()V
.end method
