# An interface with two parents.
.class public interface abstract Lp/SubFace;
.super Ljava/lang/Object;
.implements Lp/Face;
.implements Lp/Other;
