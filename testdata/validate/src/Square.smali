.class public Lp/Square;
.super Ljava/lang/Object;
.source "Square.java"
.implements Lp/Shape;
.implements Ljava/io/Serializable;

.annotation runtime Lp/Note;
    b = 0x1t
    c = 'c'
    e = .enum Lp/Square;->name:Ljava/lang/String;
    m = Lp/Square;->run()V
    n = .subannotation Lp/Mark;
        list = { 0x1, "two", Lp/Shape;, true, null }
    .end subannotation
.end annotation
.annotation build Lp/Mark;
.end annotation

.field public static whitelist name:Ljava/lang/String; = "carré ∎"
    .annotation runtime Lp/Mark;
    .end annotation
.end field
.field static greylist scale:J = 0x2L
.field private volatile blacklist side:I
    .annotation runtime Lp/Mark;
    .end annotation
.end field

.method static constructor <clinit>()V
    .registers 0
    return-void
.end method

.method public constructor <init>()V
    .registers 1
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    return-void
.end method

.method public static native link(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;
.end method

.method public area(I[J)D
    .registers 5
    .param p1, "count"
        .annotation runtime Lp/Mark;
        .end annotation
    .end param
    .annotation runtime Lp/Mark;
    .end annotation
    .line 10
    const-wide/16 v0, 0x0
    .local v0, "sum":D
    .line 400
    nop
    .end local v0
    .local p2, "sizes":[J, "[J"
    .source "Other.java"
    nop
    .restart local v0
    return-wide v0
.end method

.method public run()V
    .registers 1
    .annotation runtime Lp/Mark;
    .end annotation
    :first
    invoke-custom {}, call_site_0("go", ()V, ()V)@Lp/Square;->link(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;
    :second
    nop
    :handler
    return-void
    .catch Ljava/lang/Error; {:first .. :second} :handler
    .catchall {:second .. :handler} :handler
.end method
