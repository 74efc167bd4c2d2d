# Joins of arrays and interfaces.
.class public Lp/Merges;
.super Ljava/lang/Object;

.method public static elementsJoin([Lp/Left;[Lp/Right;)[Lp/Base;
    .locals 4
    if-eqz p0, :join
    move-object p0, p1
    :join
    return-object p0
.end method

.method public static elementsAreNeither([Lp/Left;[Lp/Right;)[Lp/Left;
    .locals 4
    if-eqz p0, :join
    move-object p0, p1
    :join
    return-object p0  # fails
.end method

.method public static classesLoseTheirInterface([Lp/Left;[Lp/Right;)[Lp/Face;
    .locals 4
    if-eqz p0, :join
    move-object p0, p1
    :join
    return-object p0  # fails
.end method

.method public static primitiveArrays([I[F)V
    .locals 4
    if-eqz p0, :join
    move-object p0, p1
    :join
    array-length v0, p0  # fails
    return-void
.end method

.method public static arraysOfPrimitiveArrays([[I[[F)[Ljava/lang/Object;
    .locals 4
    if-eqz p0, :join
    move-object p0, p1
    :join
    return-object p0
.end method

.method public static differentDepths([[Ljava/lang/String;[Ljava/lang/String;)[Ljava/lang/Object;
    .locals 4
    if-eqz p0, :join
    move-object p0, p1
    :join
    return-object p0
.end method

.method public static arrayWithClass([Ljava/lang/String;Ljava/lang/String;)V
    .locals 4
    if-eqz p0, :join
    move-object p0, p1
    :join
    array-length v0, p0  # fails
    return-void
.end method

.method public static arraysWithTheirInterface([[I[Ljava/io/Serializable;)[Ljava/io/Serializable;
    .locals 4
    if-eqz p0, :join
    move-object p0, p1
    :join
    return-object p0
.end method

.method public static classWithInterface([Lp/Left;[Lp/SubFace;)[Lp/Face;
    .locals 4
    if-eqz p0, :join
    move-object p0, p1
    :join
    return-object p0
.end method

.method public static unrelatedInterfaces([Lp/Face;[Lp/Other;)[Lp/Face;
    .locals 4
    if-eqz p0, :join
    move-object p0, p1
    :join
    return-object p0  # fails
.end method

.method public static interfaceTakesAnyJoin(Lp/Face;Lp/Other;)Lp/SubFace;
    .locals 4
    if-eqz p0, :join
    move-object p0, p1
    :join
    return-object p0
.end method

.method public static platformClasses(Ljava/lang/Integer;Ljava/lang/Long;)Ljava/lang/Number;
    .locals 4
    if-eqz p0, :join
    move-object p0, p1
    :join
    return-object p0
.end method

.method public static missingWithPresentArray([Lp/Missing;[Ljava/lang/String;)V
    .locals 4
    if-eqz p0, :join
    move-object p0, p1
    :join
    array-length v0, p0
    aget-object v0, p0, v0
    throw v3  # fails: uncut
.end method

.method public static twoMissingArrays([Lp/Missing;[Lp/Gone;)V
    .locals 4
    if-eqz p0, :join
    move-object p0, p1
    :join
    array-length v0, p0  # fails
    return-void
.end method

.method public static missingWithPrimitiveArray([Lp/Missing;[I)V
    .locals 4
    if-eqz p0, :join
    move-object p0, p1
    :join
    array-length v0, p0  # fails
    return-void
.end method
