//! Native libraries, from `findLibrary` to JNI.
