# Shelter was compiled against a version of this class that extends Pet.
.class public Lcom/Cat;
.super Ljava/lang/Object;

.method public constructor <init>()V
    .registers 1
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    return-void
.end method
