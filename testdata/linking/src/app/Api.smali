.class public interface abstract Llib/Api;
.super Ljava/lang/Object;

.method public abstract helper()V
.end method
