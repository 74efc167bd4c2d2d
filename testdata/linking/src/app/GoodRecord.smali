.class public final Lp/GoodRecord;
.super Ljava/lang/Record;

.annotation system Ldalvik/annotation/Record;
    componentNames = { "x" }
    componentTypes = { I }
    componentSignatures = { null }
    componentAnnotationVisibilities = { { } }
    componentAnnotations = { { } }
.end annotation
