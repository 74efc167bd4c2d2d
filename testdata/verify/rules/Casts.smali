# `check-cast` and `instance-of`.
.class public Lp/Casts;
.super Ljava/lang/Object;

.method public static toPrimitive(Ljava/lang/Object;)V
    .locals 4
    check-cast p0, I  # fails
    return-void
.end method

.method public static ofInt(I)V
    .locals 4
    check-cast p0, Ljava/lang/String;  # fails
    return-void
.end method

.method public static ofUninitialized()V
    .locals 4
    new-instance v0, Lp/Base;
    instance-of v1, v0, Lp/Base;  # fails
    return-void
.end method

.method public static unrelated(Ljava/lang/String;)Lp/Base;
    .locals 4
    check-cast p0, Lp/Base;
    return-object p0
.end method

.method public static upcastForgets(Lp/Left;)Lp/Left;
    .locals 4
    check-cast p0, Lp/Base;
    return-object p0  # fails
.end method

.method public static nullBecomesTheType()Ljava/lang/String;
    .locals 4
    const/4 v0, 0
    check-cast v0, Lp/Base;
    return-object v0  # fails
.end method

.method public static copyIsNotCast(Ljava/lang/Object;)Ljava/lang/String;
    .locals 4
    move-object v0, p0
    check-cast p0, Ljava/lang/String;
    return-object v0  # fails
.end method

.method public static primitiveClass()V
    .locals 4
    const-class v0, I
    const-class v0, [J
    return-void
.end method
