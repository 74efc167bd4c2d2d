.class public final Lp/MistypedRecord;
.super Ljava/lang/Record;

.annotation system Ldalvik/annotation/Record;
    componentNames = { "x" }
    componentTypes = { I, "J" }
.end annotation
