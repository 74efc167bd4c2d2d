.class public abstract Lp/Child;
.super Llib/Base;
.implements Llib/Api;
