//! The platform's classes: the embedded table, and what `--boot` names.

pub struct BootClassPath;
