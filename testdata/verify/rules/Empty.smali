# A class that can have no instance.
.class public abstract final Lp/Empty;
.super Ljava/lang/Object;
