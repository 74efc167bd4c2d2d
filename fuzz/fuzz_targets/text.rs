#![no_main]

dexload_fuzz::target!(text);
