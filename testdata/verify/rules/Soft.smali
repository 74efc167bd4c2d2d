# Soft failures. `throw v3` reads an undefined register, and so shows whether it is reached.
.class public Lp/Soft;
.super Ljava/lang/Object;

.method public static abstractInstance()V
    .locals 4
    new-instance v0, Lp/Face;
    throw v3  # fails: uncut
.end method

.method public static instanceOfClass()V
    .locals 4
    new-instance v0, Ljava/lang/Class;
    throw v3  # fails
.end method

.method public static privateField()V
    .locals 4
    sget v0, Lp/Base;->secret:I
    throw v3  # fails: uncut
.end method

.method public static finalField(I)V
    .locals 4
    sput p0, Lp/Base;->fixed:I
    throw v3  # fails: uncut
.end method

.method public static instanceFieldAsStatic()V
    .locals 4
    sget v0, Lp/Base;->number:I
    throw v3  # fails: uncut
.end method

.method public static absentFieldRead()V
    .locals 4
    sget v0, Lp/Base;->absent:I
    throw v3  # fails
.end method

.method public static absentFieldWritten(I)V
    .locals 4
    sput p0, Lp/Base;->absent:I
    throw v3  # fails: uncut-or-old-target
.end method

.method public static ownAbsentFieldWritten(I)V
    .locals 4
    sput p0, Lp/Soft;->absent:I
    throw v3  # fails
.end method

.method public static missingClass()V
    .locals 4
    const-class v0, [Lp/Missing;
    throw v3  # fails: uncut-or-old-target
.end method

.method public static missingArgument(Lp/Missing;)V
    .locals 4
    invoke-static {p0}, Ljava/lang/Long;->valueOf(Ljava/lang/String;)Ljava/lang/Long;
    throw v3  # fails: uncut
.end method

.method public static missingThrown(Lp/Missing;)V
    .locals 4
    throw p0
.end method

.method public static missingElement(Lp/Missing;)V
    .locals 4
    filled-new-array {p0}, [Ljava/lang/String;
    move-result-object v0
    throw v3  # fails: uncut
.end method

.method public static missingReturned(Lp/Missing;)Ljava/lang/String;
    .locals 4
    return-object p0  # fails: strict-return
.end method

.method public static handlerIsReached()V
    .locals 4
    :try
    invoke-static {}, Lp/Base;->absent()V
    :end
    .catchall {:try .. :end} :h
    return-void
    :h
    throw v3  # fails
.end method

.method public static ownChecksFinish(F)V
    .locals 4
    invoke-static {p0}, Lp/Base;->absent(I)V  # fails
    return-void
.end method

.method public static emptyClassNamed()V
    .locals 4
    const-class v0, Lp/Empty;
    throw v3  # fails: uncut
.end method

.method public static emptyClassInField()V
    .locals 4
    sget-object v0, Lp/Base;->empty:Lp/Empty;
    throw v3  # fails: uncut
.end method

.method public static emptyClassReturned(Lp/Base;)V
    .locals 4
    invoke-virtual {p0}, Lp/Base;->empty()Lp/Empty;
    throw v3  # fails: uncut
.end method

.method public static emptyClassInSignature(Lp/Empty;)V
    .locals 4
    throw v3  # fails
.end method

.method public strangerAsSuper(Lp/Base;I)V
    .locals 4
    invoke-super {p1, p2}, Lp/Base;->take(I)V
    throw v3  # fails: uncut
.end method

.method public strangerAsSuperWithWrongReceiver(I)V
    .locals 4
    invoke-super {p0, p1}, Lp/Base;->take(I)V  # fails: after-14
    return-void
.end method

.method public strangerAsSuperWithWrongArgument(Lp/Base;F)V
    .locals 4
    invoke-super {p1, p2}, Lp/Base;->take(I)V  # fails: after-14
    return-void
.end method
