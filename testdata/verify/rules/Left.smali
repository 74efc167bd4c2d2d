# A subclass with an interface.
.class public Lp/Left;
.super Lp/Base;
.implements Lp/Face;
