.class public LHandles;
.super Ljava/lang/Object;

.field static direct:J
.field static linked:J

.method static twice(J)J
    .registers 2
    add-long/2addr p0, p0
    return-wide p0
.end method

.method static bootstrap(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;
    .registers 5
    const-class v0, LHandles;
    invoke-virtual {p0, v0, p1, p2}, Ljava/lang/invoke/MethodHandles$Lookup;->findStatic(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/MethodHandle;
    move-result-object v0
    new-instance v1, Ljava/lang/invoke/ConstantCallSite;
    invoke-direct {v1, v0}, Ljava/lang/invoke/ConstantCallSite;-><init>(Ljava/lang/invoke/MethodHandle;)V
    return-object v1
.end method

.method static constructor <clinit>()V
    .registers 3
    const-wide/16 v1, 21
    const-method-handle v0, invoke-static@LHandles;->twice(J)J
    invoke-polymorphic {v0, v1, v2}, Ljava/lang/invoke/MethodHandle;->invokeExact([Ljava/lang/Object;)Ljava/lang/Object;, (J)J
    move-result-wide v1
    sput-wide v1, LHandles;->direct:J
    invoke-custom {v1, v2}, call_site_0("twice", (J)J)@LHandles;->bootstrap(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;
    move-result-wide v1
    sput-wide v1, LHandles;->linked:J
    return-void
.end method
