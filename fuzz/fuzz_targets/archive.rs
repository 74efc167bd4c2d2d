#![no_main]

dexload_fuzz::target!(archive);
