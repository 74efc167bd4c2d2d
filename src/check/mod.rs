//! Finds load and link failures in a whole app.
