.class public Los/Service;
.super Los/Base;
.implements Los/Api;

.field public static whitelist sdk:I
.field public static blacklist blocked:I

.method public static native greylist unsupported()V
.end method

.method public static native greylist-max-p untilPie()V
.end method
