.class public Lp/Screen;
.super Landroid/app/Activity;
