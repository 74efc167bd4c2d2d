#![no_main]

dexload_fuzz::target!(interpreter, in_code);
