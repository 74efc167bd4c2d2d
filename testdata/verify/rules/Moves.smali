# Copies and pairs.
.class public Lp/Moves;
.super Ljava/lang/Object;

.method public static undefined()V
    .locals 4
    move v0, v1  # fails
    return-void
.end method

.method public static reference(Ljava/lang/Object;)V
    .locals 4
    move v0, p0  # fails
    return-void
.end method

.method public static integerAsObject(I)V
    .locals 4
    move-object v0, p0  # fails
    return-void
.end method

.method public static zeroStaysNull()Ljava/lang/String;
    .locals 4
    const/4 v0, 0
    move v1, v0
    return-object v1
.end method

.method public static half(J)V
    .locals 4
    move v0, p1  # fails
    return-void
.end method

.method public static conflict(I)V
    .locals 4
    if-eqz p0, :other
    const/4 v0, 1
    goto :join
    :other
    const-string v0, ""
    :join
    move v1, v0
    return-void
.end method

.method public static conflictAsPair(I)V
    .locals 4
    if-eqz p0, :other
    const-wide/16 v0, 1
    goto :join
    :other
    const/4 v0, 1
    const/4 v1, 1
    :join
    move-wide v2, v0  # fails
    return-void
.end method

.method public static setOnOnePath(I)V
    .locals 4
    if-eqz p0, :join
    const/4 v0, 1
    :join
    move v1, v0  # fails
    return-void
.end method

.method public static overlapping()J
    .locals 4
    const-wide/16 v0, 1
    move-wide v1, v0
    return-wide v1
.end method

.method public static upperHalfOverwritten(J)J
    .locals 4
    const/4 p1, 0
    return-wide p0  # fails
.end method

.method public static lowerHalfOverwritten(J)I
    .locals 4
    const/4 p0, 0
    return p0
.end method

.method public static straddling(JJ)V
    .locals 4
    move-wide v0, p1  # fails
    return-void
.end method

.method public static twoLowerHalves()V
    .locals 4
    const-wide/16 v0, 1
    const-wide/16 v1, 2
    move-wide/from16 v2, v0  # fails
    return-void
.end method

.method public static constantOverLong(J)V
    .locals 4
    move-wide v1, p0
    const-wide/16 v0, 1
    move-wide/16 v2, v1  # fails
    return-void
.end method
