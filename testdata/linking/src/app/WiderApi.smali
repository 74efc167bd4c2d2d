.class public interface abstract Llib/WiderApi;
.super Ljava/lang/Object;
.implements Llib/Api;
