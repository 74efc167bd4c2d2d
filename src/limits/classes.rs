//! Limits on class hierarchies and loader graphs.
