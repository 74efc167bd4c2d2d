# The app has no com.maps classes.
.class public Lcom/Optional;
.super Ljava/lang/Object;

.method public static widen(Lcom/maps/MapView;)Lcom/maps/View;
    .registers 1
    return-object p0
.end method
