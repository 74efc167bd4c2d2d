#![no_main]

dexload_fuzz::target!(verifier, in_code);
