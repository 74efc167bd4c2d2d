//! JVM class files, as far as loading and linking read them.
