# What the other classes use.
.class public Lp/Base;
.super Ljava/lang/Object;

.field public number:I
.field public static empty:Lp/Empty;
.field public static final fixed:I
.field private static secret:I

.method public constructor <init>()V
    .locals 4
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    return-void
.end method

.method public take(I)V
    .locals 4
    return-void
.end method

.method public empty()Lp/Empty;
    .locals 4
    const/4 v0, 0
    return-object v0
.end method
