.class public final Lp/UntypedRecord;
.super Ljava/lang/Record;

.annotation system Ldalvik/annotation/Record;
    componentNames = { "x" }
.end annotation
