# Operands and results of arithmetic.
.class public Lp/Arithmetic;
.super Ljava/lang/Object;

.method public static narrowOperands(BC)I
    .locals 4
    add-int v0, p0, p1
    return v0
.end method

.method public static floatOperand(IF)V
    .locals 4
    add-int v0, p0, p1  # fails
    return-void
.end method

.method public static intForFloat(FI)V
    .locals 4
    mul-float/2addr p0, p1  # fails
    return-void
.end method

.method public static constantsForFloat()F
    .locals 4
    const/4 v0, 1
    add-float v0, v0, v0
    return v0
.end method

.method public static shiftByInt(JI)J
    .locals 4
    shl-long/2addr p0, p2
    return-wide p0
.end method

.method public static shiftByLong(JJ)V
    .locals 4
    shr-long v0, p0, p2  # fails
    return-void
.end method

.method public static doubleForLong(JD)V
    .locals 4
    cmp-long v0, p0, p2  # fails
    return-void
.end method

.method public static wideConstantIsEither()V
    .locals 4
    const-wide/16 v0, 1
    neg-long v2, v0
    neg-double v2, v0
    return-void
.end method

.method public static resultIsNoConstant()F
    .locals 4
    const/4 v0, 1
    neg-int v0, v0
    return v0  # fails
.end method

.method public static logicKeepsBoolean(ZZ)V
    .locals 4
    xor-int v0, p0, p1
    and-int/lit8 v0, v0, 1
    const/4 v1, 0
    aput-boolean v0, v1, v1
    return-void
.end method

.method public static largerLiteralGivesInt(Z)V
    .locals 4
    or-int/lit8 v0, p0, 2
    const/4 v1, 0
    aput-boolean v0, v1, v1  # fails
    return-void
.end method

.method public static narrowingGivesItsType(I)B
    .locals 4
    int-to-char v0, p0
    return v0  # fails
.end method

.method public static compareGivesInt(FF)Z
    .locals 4
    cmpl-float v0, p0, p1
    return v0
.end method

.method public static referenceOperand(Ljava/lang/Object;)V
    .locals 4
    int-to-long v0, p0  # fails
    return-void
.end method

.method public static overlappingResult(J)J
    .locals 4
    move-wide v0, p0
    long-to-double v1, v0
    return-wide v0  # fails
.end method
