.class public Llib/Base;
.super Ljava/lang/Object;

.method public native hidden()V
.end method

.method static native helper()V
.end method
