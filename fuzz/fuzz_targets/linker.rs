#![no_main]

dexload_fuzz::target!(linker, anywhere);
