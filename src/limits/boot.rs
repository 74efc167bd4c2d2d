//! Limits on class files and on what `--boot` names.
