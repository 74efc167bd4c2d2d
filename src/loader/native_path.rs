//! `nativeLibraryPathElements` and `findLibrary`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::element::file_path;
use super::{DexPathList, NativePath, NativeSource};
use crate::archive::Entry;
use crate::input::Input;
use crate::platform::{Abi, Api, DALVIK, PageSize, loading};
use crate::{Error, limits};

/// What `findLibrary` returned, and where its bytes are.
#[derive(Clone)]
pub enum FoundLibrary {
    File {
        path: String,
        host: PathBuf,
    },
    /// `extracted` tells a copy that the installer made from an entry that is mapped in place.
    Entry {
        path: String,
        input: Arc<Input>,
        entry: Entry,
        extracted: bool,
    },
}

impl FoundLibrary {
    pub fn in_archive(input: &Arc<Input>, entry: &Entry, extracted: bool) -> Self {
        let path = format!("{}!/{}", file_path(input.path()), String::from_utf8_lossy(entry.name()));
        Self::Entry { path, input: input.clone(), entry: entry.clone(), extracted }
    }

    /// The linker maps a library straight out of an archive only if it starts on a page.
    pub fn can_be_mapped(&self, page_size: PageSize) -> bool {
        let Self::Entry { input, entry, extracted: false, .. } = self else { return true };
        let offset = input.archive().and_then(|archive| archive.data_offset(entry).ok());
        offset.is_some_and(|offset| offset % page_size.bytes() == 0)
    }

    /// An APK's library is `app.apk!/lib/ABI/libx.so`, whether or not it was extracted.
    pub fn path(&self) -> &str {
        match self {
            Self::File { path, .. } | Self::Entry { path, .. } => path,
        }
    }
}

impl DexPathList {
    /// The names of the files on the path that look like libraries, whether or not they would be found.
    pub fn library_names(&self) -> Result<BTreeSet<String>, Error> {
        let mut names = BTreeSet::new();
        for element in &self.native_path {
            names.extend(element.file_names()?.into_iter().filter(|name| name.contains(".so")));
        }
        match limits::native::LIBRARIES_LISTED {
            most if names.len() > most => {
                Err(Error::Limit(format!("the library path has more than {most} libraries")))
            }
            _ => Ok(names),
        }
    }

    /// `findLibrary`, for a name that `mapLibraryName` has already made into `libx.so`.
    pub fn find_library(&self, file_name: &str) -> Option<FoundLibrary> {
        self.native_path.iter().find_map(|element| element.find(file_name))
    }
}

impl NativePath {
    /// `NativeLibraryElement.findNativeLibrary`. What the device's own directories hold is not known here.
    pub fn find(&self, file_name: &str) -> Option<FoundLibrary> {
        match &self.source {
            NativeSource::Directory(directory) => {
                let (path, host) =
                    (file_path(&format!("{}/{file_name}", self.text)), directory.join(file_name));
                host.is_file().then_some(FoundLibrary::File { path, host })
            }
            NativeSource::Zip { input, .. } => {
                let entry = self.entry(file_name).filter(|entry| entry.is_stored())?;
                Some(FoundLibrary::in_archive(input, entry, false))
            }
            NativeSource::Extracted(app) => {
                app.extracted(file_name).map(|(input, entry)| FoundLibrary::in_archive(input, entry, true))
            }
            NativeSource::System | NativeSource::Absent => None,
        }
    }

    fn file_names(&self) -> Result<Vec<String>, Error> {
        Ok(match &self.source {
            NativeSource::Directory(directory) => {
                let listing = directory.read_dir().map_err(|error| Error::unreadable(&self.text, error))?;
                listing.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect()
            }
            NativeSource::Zip { input, folder } => {
                let prefix = file_path(folder) + "/";
                let entries = input.archive().into_iter().flat_map(|archive| archive.entries());
                let names = entries
                    .filter_map(|entry| entry.name().strip_prefix(prefix.trim_start_matches('/').as_bytes()));
                names
                    .filter(|name| !name.contains(&b'/'))
                    .map(|name| String::from_utf8_lossy(name).into())
                    .collect()
            }
            NativeSource::Extracted(app) => {
                let entries = app.primary_abi.into_iter().flat_map(|abi| app.entries_for(abi));
                entries.map(|entry| entry.file_name.clone()).collect()
            }
            NativeSource::System | NativeSource::Absent => Vec::new(),
        })
    }

    /// The entry of that name in an archive's folder, however it is packed.
    pub fn entry(&self, file_name: &str) -> Option<&Entry> {
        let NativeSource::Zip { input, folder } = &self.source else { return None };
        input.archive()?.get(file_path(&format!("{folder}/{file_name}")).trim_start_matches('/'))
    }
}

/// The constructor's elements: the library path, then `java.library.path`.
pub(super) fn constructed(library_path: &[NativePath], api: Api, abi: Abi) -> Vec<NativePath> {
    let is_directory =
        |entry: &&NativePath| !matches!(entry.source, NativeSource::Zip { .. } | NativeSource::Absent);
    let own = library_path
        .iter()
        .filter(|entry| api.has(loading::NATIVE_PATH_IS_UNFILTERED) || is_directory(entry));
    let partitions = [
        ("vendor", api.has(loading::VENDOR_LIBRARIES_COME_FIRST)),
        ("system", true),
        ("system_ext", api.has(loading::SYSTEM_EXT_LIBRARIES)),
    ];
    let bits = if abi.is_64_bit() && !api.has(DALVIK) { "64" } else { "" };
    let system = partitions.into_iter().filter(|&(_, searched)| searched).map(|(partition, _)| NativePath {
        text: format!("/{partition}/lib{bits}"),
        source: NativeSource::System,
    });
    own.cloned().chain(system).collect()
}

/// `addNativePath`.
pub(super) fn add(elements: &mut Vec<NativePath>, added: &[NativePath]) {
    for entry in added {
        if !elements.iter().any(|present| file_path(&present.text) == file_path(&entry.text)) {
            elements.push(entry.clone());
        }
    }
}
