.class public Lcom/Shelter;
.super Ljava/lang/Object;
.source "Shelter.java"

.method public static open()V
    .registers 1
    .line 12
    new-instance v0, Lcom/Cat;
    invoke-direct {v0}, Lcom/Cat;-><init>()V
    .line 13
    invoke-static {v0}, Lcom/Shelter;->admit(Lcom/Pet;)V
    return-void
.end method

.method public static admit(Lcom/Pet;)V
    .registers 1
    return-void
.end method
