//! Works out which loaders an app, a bundle or a `loaders.toml` has.
