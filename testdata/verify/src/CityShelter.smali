.class public Lcom/CityShelter;
.super Lcom/Shelter;
