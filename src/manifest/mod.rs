//! Android manifests, and the binary and protobuf XML that hold them.
