# Monitors. `throw v3` reads an undefined register, and so shows whether it is reached.
.class public Lp/Locks;
.super Ljava/lang/Object;

.method public static ofInt(I)V
    .locals 4
    monitor-enter p0  # fails
    return-void
.end method

.method public static ofUndefined()V
    .locals 4
    monitor-exit v0  # fails
    return-void
.end method

.method public static ofUninitialized()V
    .locals 4
    new-instance v0, Lp/Base;
    monitor-enter v0
    monitor-exit v0
    throw v3  # fails
.end method

.method public static nullAliases()V
    .locals 4
    const/4 v0, 0
    const/4 v1, 0
    monitor-enter v0
    monitor-exit v1
    throw v3  # fails
.end method

.method public static neverEntered(Ljava/lang/Object;)V
    .locals 4
    monitor-exit p0
    throw v3  # fails: uncut
.end method

.method public static overwritten(Ljava/lang/Object;Ljava/lang/Object;)V
    .locals 4
    monitor-enter p0
    move-object p0, p1
    monitor-exit p0
    throw v3  # fails: uncut
.end method

.method public static copiedOntoItself(Ljava/lang/Object;)V
    .locals 4
    monitor-enter p0
    move-object p0, p0
    monitor-exit p0
    throw v3  # fails: uncut
.end method

.method public static castKeepsTheLock(Ljava/lang/Object;)V
    .locals 4
    monitor-enter p0
    check-cast p0, Ljava/lang/String;
    monitor-exit p0
    throw v3  # fails
.end method

.method public static twice(Ljava/lang/Object;)V
    .locals 4
    monitor-enter p0
    monitor-enter p0
    monitor-exit p0
    monitor-exit p0
    throw v3  # fails
.end method

.method public static twoClassConstants()V
    .locals 4
    const-class v0, Ljava/lang/String;
    const-class v1, Ljava/lang/String;
    monitor-enter v0
    monitor-exit v1
    throw v3  # fails
.end method

.method public static returnsHolding(Ljava/lang/Object;)V
    .locals 4
    monitor-enter p0
    return-void
.end method

.method public static throwsOutsideAnyRange(Ljava/lang/Object;)V
    .locals 4
    monitor-enter p0
    const-string v0, ""
    monitor-exit p0
    return-void
.end method

.method public static typedHandlerOnly(Ljava/lang/Object;)V
    .locals 4
    monitor-enter p0
    :try
    const-string v0, ""  # fails
    :end
    .catch Ljava/lang/Exception; {:try .. :end} :h
    :h
    monitor-exit p0
    return-void
.end method

.method public static throwableHandler(Ljava/lang/Object;)V
    .locals 4
    monitor-enter p0
    :try
    const-string v0, ""
    :end
    .catch Ljava/lang/Throwable; {:try .. :end} :h
    :h
    monitor-exit p0
    return-void
.end method

.method public static outermostEnterIsExempt(Ljava/lang/Object;)V
    .locals 4
    :try
    monitor-enter p0
    :end
    .catch Ljava/lang/Exception; {:try .. :end} :h
    monitor-exit p0
    :h
    return-void
.end method

.method public static innerEnterIsNot(Ljava/lang/Object;)V
    .locals 4
    monitor-enter p0
    :try
    monitor-enter p0  # fails
    :end
    .catch Ljava/lang/Exception; {:try .. :end} :h
    :h
    return-void
.end method

.method public static exitIsExempt(Ljava/lang/Object;)V
    .locals 4
    monitor-enter p0
    monitor-enter p0
    :try
    monitor-exit p0
    :end
    .catch Ljava/lang/Exception; {:try .. :end} :h
    monitor-exit p0
    :h
    return-void
.end method
