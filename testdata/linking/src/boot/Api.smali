.class public interface abstract Los/Api;
.super Ljava/lang/Object;

.method public abstract whitelist open()V
.end method
