//! How each release sets up an installed app's loaders.
