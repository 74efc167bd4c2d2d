//! Classes that come from no app's dex: the embedded table, what `--boot` names, and a JVM's class path.

mod api_versions;
mod class_path;
mod default_order;
mod device;
mod entry;
mod hash;
pub mod jar_manifest;
mod listing;
mod outline;
mod parsed;
mod stand_in;
pub mod table;
#[cfg(test)]
mod tests;
mod walk;

pub use class_path::BootClassPath;
pub use entry::ClassPathEntry;
pub use outline::{Outline, OutlineMember};
pub use stand_in::{StandIn, jvm_stand_in};
