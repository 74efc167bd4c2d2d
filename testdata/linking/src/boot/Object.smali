.class public Ljava/lang/Object;
