# An unrelated interface.
.class public interface abstract Lp/Other;
.super Ljava/lang/Object;
