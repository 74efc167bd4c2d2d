//! R8 and ProGuard mappings.

pub struct Mapping;
