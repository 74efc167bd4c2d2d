//! How the bytecode verifier differs by release.
