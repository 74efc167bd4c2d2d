#![no_main]

dexload_fuzz::target!(dex, anywhere);
