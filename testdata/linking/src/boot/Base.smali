.class public Los/Base;
.super Ljava/lang/Object;

.method public native blacklist open()V
.end method
