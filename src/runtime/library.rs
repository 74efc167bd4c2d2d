//! `System.loadLibrary`.
