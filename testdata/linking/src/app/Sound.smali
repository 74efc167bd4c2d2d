.class public Lp/Sound;
.super Ljava/lang/Object;

.method static read()V
    .registers 2
    sget v0, Llib/Base;->gone:I
    return-void
.end method
