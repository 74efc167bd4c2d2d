.class public Lp/UsesHiddenApi;
.super Ljava/lang/Object;

.method static sdk()V
    .registers 2
    sget v0, Los/Service;->sdk:I
    return-void
.end method

.method static blocked()V
    .registers 2
    sget v0, Los/Service;->blocked:I
    return-void
.end method

.method static unsupported()V
    .registers 2
    invoke-static {}, Los/Service;->unsupported()V
    return-void
.end method

.method static untilPie()V
    .registers 2
    invoke-static {}, Los/Service;->untilPie()V
    return-void
.end method

.method static throughSdkInterface(Los/Service;)V
    .registers 2
    invoke-virtual {p0}, Los/Service;->open()V
    return-void
.end method

.method static withoutInterface(Los/Base;)V
    .registers 2
    invoke-virtual {p0}, Los/Base;->open()V
    return-void
.end method
