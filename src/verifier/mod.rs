//! ART's bytecode verifier.
