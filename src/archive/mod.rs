//! Zip archives, read as Android's libziparchive reads them.
