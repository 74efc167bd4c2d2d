# The least that a boot class path holds. `smali assemble Object.smali -o core.dex` rebuilds core.dex.
.class public Ljava/lang/Object;
