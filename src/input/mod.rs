//! Owns files, maps and inflated buffers, and opens the dex files in them.

pub struct Cache;
pub struct Input;
