//! Which class files a jar, jmod, runtime image or directory holds.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use indexmap::IndexMap;

use super::{jar_manifest, walk};
use crate::Error;
use crate::archive::Archive;
use crate::classfile::{Definer, JavaRelease, jimage};
use crate::input::Input;
use crate::java::mutf8;

pub(super) const JMOD_MAGIC: &[u8] = b"JM\x01\x00";

/// Class files by descriptor, in the order of their container.
pub(super) type Listing = IndexMap<Box<[u8]>, Location, foldhash::fast::RandomState>;

pub(super) struct Location {
    /// Its path in the container.
    pub name: String,
    /// Where it lies in a runtime image.
    pub contents: Option<Range<usize>>,
}

/// A file that is no archive holds nothing: a JVM passes over it.
pub(super) fn list(input: &Input, definer: Definer) -> Result<Listing, Error> {
    let bytes = input.bytes().map_or(&[][..], |bytes| bytes);
    if let Some(directory) = input.directory() {
        list_directory(directory)
    } else if jimage::is_image(bytes) {
        list_image(input.path(), bytes)
    } else if let Some(archive) = input.archive() {
        list_archive(archive, if bytes.starts_with(JMOD_MAGIC) { "classes/" } else { "" }, definer)
    } else {
        Ok(Listing::default())
    }
}

fn list_directory(directory: &Path) -> Result<Listing, Error> {
    Ok(walk::files(directory)?.iter().filter_map(|name| class_file(name, name)).collect())
}

fn list_image(path: &str, image: &[u8]) -> Result<Listing, Error> {
    let classes =
        jimage::classes(image).ok_or_else(|| Error::invalid(path, "this JDK runtime image is damaged"))?;
    let mut listing = Listing::default();
    for class in classes.into_iter().filter(|class| is_default_module(&class.module.to_str())) {
        if class.contents.is_none() {
            return Err(Error::invalid(path, "jlink compressed this runtime image; name a full JDK instead"));
        }
        let file = format!("{}/{}.class", class.package, class.simple_name);
        if let Some((descriptor, location)) = class_file(&file, &format!("{}/{file}", class.module)) {
            listing.insert(descriptor, Location { contents: class.contents, ..location });
        }
    }
    listing.sort_unstable_keys();
    Ok(listing)
}

/// Whether a JVM resolves the module without `--add-modules`.
pub(super) fn is_default_module(name: &str) -> bool {
    !name.starts_with("jdk.incubator.")
}

fn list_archive(archive: &Archive, root: &str, definer: Definer) -> Result<Listing, Error> {
    let mut listing = Listing::default();
    // The boot loader knows nothing of multi-release jars.
    let serves = |release: &JavaRelease| matches!(definer, Definer::Jvm(jvm) if jvm >= JavaRelease::MULTI_RELEASE_JARS && jvm >= *release);
    let mut versioned = BTreeMap::<_, Vec<_>>::new();
    for name in archive.entries().filter_map(|entry| str::from_utf8(entry.name()).ok()) {
        match name.strip_prefix("META-INF/versions/").and_then(|rest| rest.split_once('/')) {
            Some((release, path)) => {
                if let Some(release) = release.parse().ok().map(JavaRelease).filter(serves) {
                    versioned.entry(release).or_default().extend(class_file(path, name));
                }
            }
            None => listing.extend(name.strip_prefix(root).and_then(|path| class_file(path, name))),
        }
    }
    if !versioned.is_empty() && is_multi_release(archive)? {
        listing.extend(versioned.into_values().flatten());
    }
    Ok(listing)
}

fn is_multi_release(archive: &Archive) -> Result<bool, Error> {
    let value = jar_manifest::main_attribute(archive, "Multi-Release")?;
    Ok(value.is_some_and(|value| value.eq_ignore_ascii_case("true")))
}

/// The class that a JVM would look for at `path`, stored as `name`.
fn class_file(path: &str, name: &str) -> Option<(Box<[u8]>, Location)> {
    // No binary name leads to a path with a dot in it, and a module descriptor is not a class.
    let class = path
        .strip_suffix(".class")
        .filter(|class| !class.contains('.') && !class.ends_with("module-info"))?;
    Some((
        [b"L", &*mutf8::encode(class), b";"].concat().into(),
        Location { name: name.into(), contents: None },
    ))
}
