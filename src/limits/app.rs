//! Limits on manifests, bundles, mappings and loader files.
