# What arguments arrive as, and what may be returned.
.class public Lp/Signatures;
.super Ljava/lang/Object;

.method public thisComesFirst(I)Lp/Signatures;
    .locals 4
    return-object p0
.end method

.method public thisIsNoSubclass()Lp/Base;
    .locals 4
    return-object p0  # fails
.end method

.method public static afterPairs(JDF)F
    .locals 4
    return p4
.end method

.method public static booleanIsNoFloat(Z)F
    .locals 4
    return p0  # fails
.end method

.method public static charIsNoShort(C)S
    .locals 4
    return p0  # fails
.end method

.method public static byteIsNoChar(B)C
    .locals 4
    return p0  # fails
.end method

.method public static byteForBoolean(B)Z
    .locals 4
    return p0
.end method

.method public static shortForBoolean(S)Z
    .locals 4
    return p0  # fails
.end method

.method public static intForChar(I)C
    .locals 4
    return p0
.end method

.method public static constantOutOfRange()B
    .locals 4
    const/16 v0, 128
    return v0  # fails
.end method

.method public static doubleForLong(D)J
    .locals 4
    return-wide p0  # fails
.end method

.method public static valueFromVoid(I)V
    .locals 4
    return p0  # fails
.end method

.method public static nothingFromInt()I
    .locals 4
    return-void  # fails
.end method

.method public static missingIsItself(Lp/Missing;)Lp/Missing;
    .locals 4
    return-object p0
.end method

.method public static missingIsAnObject([Lp/Missing;)[Ljava/lang/Object;
    .locals 4
    return-object p0
.end method

.method public static localsAreUndefined(I)I
    .locals 4
    return v3  # fails
.end method
