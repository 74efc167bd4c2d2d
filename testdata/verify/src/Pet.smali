.class public Lcom/Pet;
.super Ljava/lang/Object;
