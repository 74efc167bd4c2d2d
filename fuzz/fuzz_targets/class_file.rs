#![no_main]

dexload_fuzz::target!(class_file);
