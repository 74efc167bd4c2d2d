# Catch types and try ranges.
.class public Lp/Handlers;
.super Ljava/lang/Object;

.method public static stringCaught()V
    .locals 4
    :try
    invoke-static {}, Ljava/lang/Thread;->yield()V
    :end
    .catch Ljava/lang/String; {:try .. :end} :h
    return-void
    :h
    move-exception v0  # fails
    return-void
.end method

.method public static stringCaughtUnread()V
    .locals 4
    :try
    invoke-static {}, Ljava/lang/Thread;->yield()V
    :end
    .catch Ljava/lang/String; {:try .. :end} :h
    return-void
    :h
    return-void
.end method

.method public static interfaceCaught()V
    .locals 4
    :try
    invoke-static {}, Ljava/lang/Thread;->yield()V
    :end
    .catch Lp/Face; {:try .. :end} :h
    return-void
    :h
    move-exception v0  # fails
    return-void
.end method

.method public static twoTypesJoin()Ljava/lang/Exception;
    .locals 4
    :try
    invoke-static {}, Ljava/lang/Thread;->yield()V
    :end
    .catch Ljava/lang/RuntimeException; {:try .. :end} :h
    .catch Ljava/io/IOException; {:try .. :end} :h
    const/4 v0, 0
    return-object v0
    :h
    move-exception v0
    return-object v0
.end method

.method public static joinIsNeither()Ljava/io/IOException;
    .locals 4
    :try
    invoke-static {}, Ljava/lang/Thread;->yield()V
    :end
    .catch Ljava/lang/RuntimeException; {:try .. :end} :h
    .catch Ljava/io/IOException; {:try .. :end} :h
    const/4 v0, 0
    throw v0
    :h
    move-exception v0
    return-object v0  # fails
.end method

.method public static catchAllIsThrowable()Ljava/lang/Exception;
    .locals 4
    :try
    invoke-static {}, Ljava/lang/Thread;->yield()V
    :end
    .catchall {:try .. :end} :h
    const/4 v0, 0
    throw v0
    :h
    move-exception v0
    return-object v0  # fails
.end method

.method public static onlyMissing()V
    .locals 4
    :try
    invoke-static {}, Ljava/lang/Thread;->yield()V
    :end
    .catch Lp/Missing; {:try .. :end} :h
    return-void
    :h
    move-exception v0
    throw v3  # fails: uncut
.end method

.method public static missingAndPresent()V
    .locals 4
    :try
    invoke-static {}, Ljava/lang/Thread;->yield()V
    :end
    .catch Lp/Missing; {:try .. :end} :h
    .catch Ljava/io/IOException; {:try .. :end} :h
    return-void
    :h
    move-exception v0
    throw v3  # fails
.end method

.method public static missingUnread()V
    .locals 4
    :try
    invoke-static {}, Ljava/lang/Thread;->yield()V
    :end
    .catch Lp/Missing; {:try .. :end} :h
    return-void
    :h
    throw v3  # fails
.end method

.method public static fallsIntoHandler()V
    .locals 4
    :try
    const-string v0, ""  # fails
    :end
    .catchall {:try .. :end} :h
    :h
    move-exception v0
    return-void
.end method

.method public static branchesToHandler()V
    .locals 4
    :try
    invoke-static {}, Ljava/lang/Thread;->yield()V
    :end
    .catchall {:try .. :end} :h
    goto :h  # fails
    :h
    move-exception v0
    return-void
.end method

.method public static secondInstruction()V
    .locals 4
    :try
    invoke-static {}, Ljava/lang/Thread;->yield()V
    :end
    .catchall {:try .. :end} :h
    return-void
    :h
    nop  # fails
    move-exception v0
    return-void
.end method

.method public static nothingThrows()V
    .locals 4
    :try
    const/4 v0, 0
    :end
    .catchall {:try .. :end} :h
    return-void
    :h
    throw v3
.end method

.method public static atEntry()V
    .locals 4
    move-exception v0  # fails
    return-void
.end method
