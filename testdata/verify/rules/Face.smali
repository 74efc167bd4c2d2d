# An interface.
.class public interface abstract Lp/Face;
.super Ljava/lang/Object;

.method public abstract face()V
.end method
