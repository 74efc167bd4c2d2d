#![no_main]

dexload_fuzz::target!(native);
