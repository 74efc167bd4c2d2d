//! The bootstrap loader of a JVM whose JDK was not named.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::table::{self, Tier};
use crate::java::Descriptor;

/// The JDK's packages, each ending in `/`, except those that it shares with Android's SDK; and in
/// those, the top-level classes that the SDK lacks.
static JDK_NAMES: LazyLock<HashSet<&[u8]>> =
    LazyLock::new(|| include_str!("../../data/jdk-names.txt").lines().map(str::as_bytes).collect());

/// What can be said of a name without a JDK.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StandIn {
    /// This class of the [`table`] stands in for the JDK's.
    Table(u32),
    /// No JDK has it.
    Absent,
    /// A JDK has it, or may: only `--boot` can tell.
    Unknown,
}

/// The table's public `java.*` classes stand in for a JDK's. Android's own are absent.
pub fn jvm_stand_in(descriptor: Descriptor<'_>) -> StandIn {
    if let Some(index) = public_java_class(descriptor) {
        return StandIn::Table(index);
    }
    let name = descriptor.internal_name().unwrap_or_default().0;
    let package = &name[..memchr::memrchr(b'/', name).map_or(0, |slash| slash + 1)];
    let top_level = &name[..memchr::memchr(b'$', name).unwrap_or(name.len())];
    let is_nested_in_table = || public_java_class(Descriptor(&[b"L", top_level, b";"].concat())).is_some();
    let is_internal = name.starts_with(b"sun/") || name.starts_with(b"jdk/");
    if is_internal || JDK_NAMES.contains(package) || JDK_NAMES.contains(top_level) || is_nested_in_table() {
        StandIn::Unknown
    } else {
        StandIn::Absent
    }
}

fn public_java_class(descriptor: Descriptor<'_>) -> Option<u32> {
    table::find(descriptor)
        .filter(|&index| descriptor.0.starts_with(b"Ljava/") && table::tier(index) == Tier::Sdk)
}
