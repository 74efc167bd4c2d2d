# Another.
.class public Lp/Right;
.super Lp/Base;
.implements Lp/Face;
