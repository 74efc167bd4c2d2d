//! ART's structural verifier: whether a dex file opens at all.
