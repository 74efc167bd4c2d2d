.class abstract Llib/Secret;
.super Ljava/lang/Object;
