.class public interface abstract Lp/Shape;
.super Ljava/lang/Object;

.field public static final SIDES:I = 0x4

.method public abstract area(I[J)D
.end method
