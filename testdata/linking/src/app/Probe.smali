.class public Lp/Probe;
.super Ljava/lang/Object;

.method static read()V
    .registers 2
    sget v0, Llib/Base;->gone:I
    return-void
.end method

.method static create()V
    .registers 2
    new-instance v0, Llib/Secret;
    return-void
.end method

.method static pastPrivate(Llib/Sub;)V
    .registers 2
    invoke-virtual {p0}, Llib/Sub;->hidden()V
    return-void
.end method

.method static pastStatic(Lp/Child;)V
    .registers 2
    invoke-virtual {p0}, Lp/Child;->helper()V
    return-void
.end method

.method static asInterface(Llib/Base;)V
    .registers 2
    invoke-interface {p0}, Llib/Base;->hidden()V
    return-void
.end method

.method superOfStranger()V
    .registers 2
    invoke-super {p0}, Llib/WiderApi;->helper()V
    return-void
.end method

.method static overload(Landroid/app/Activity;)V
    .registers 2
    const/4 v0, 0
    invoke-virtual {p0, v0, v0}, Lp/Screen;->startActivityForResult(Landroid/content/Intent;Z)V
    return-void
.end method

.method static unlistedConstructor()V
    .registers 2
    new-instance v0, Ljava/lang/Math;
    invoke-direct {v0}, Ljava/lang/Math;-><init>()V
    return-void
.end method
