//! What installing does with an app's code.
