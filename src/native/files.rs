//! The app's library files, each inflated and parsed once.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use foldhash::HashMap;
use rayon::prelude::*;

use super::base_name;
use crate::Error;
use crate::elf::Elf;
use crate::input::read_file;
use crate::loader::FoundLibrary;

/// Below this many bytes, starting threads takes longer than inflating.
const PARALLEL_BYTES: u64 = 512 << 10;

/// One of the app's libraries, where one process finds it.
pub struct Library {
    pub file: FoundLibrary,
    pub elf: Arc<Elf>,
}

impl Library {
    pub fn path(&self) -> &str {
        self.file.path()
    }

    pub fn file_name(&self) -> &str {
        base_name(self.path())
    }

    /// Whether it does not even start as an ELF file does.
    pub fn is_data(&self) -> bool {
        !self.elf.image.bytes.starts_with(&object::elf::ELFMAG)
    }
}

/// What tells files apart on the device, where an extracted copy is not its zip entry.
pub(super) type FileId = (String, bool);

pub(super) fn file_id(file: &FoundLibrary) -> FileId {
    (file.path().to_owned(), matches!(file, FoundLibrary::Entry { extracted: true, .. }))
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    File(PathBuf),
    /// The address of the input, which the slot keeps alive, and the entry's name.
    Entry(usize, Vec<u8>),
}

struct Slot {
    file: FoundLibrary,
    elf: Mutex<Option<Arc<Elf>>>,
}

/// Parsed libraries. Processes for several ABIs, page sizes and releases share one, across threads too.
#[derive(Default)]
pub struct LibraryFiles {
    slots: Mutex<HashMap<Key, Arc<Slot>>>,
}

impl LibraryFiles {
    pub fn open(&self, file: FoundLibrary) -> Result<Library, Error> {
        let slot = self.slot(&file);
        let mut parsed = slot.elf.lock().unwrap_or_else(PoisonError::into_inner);
        let elf = match &*parsed {
            Some(elf) => elf.clone(),
            None => {
                let past_limit = |limit| Error::Limit(format!("{}: {limit}", file.path()));
                parsed.insert(Arc::new(Elf::parse(read(&slot.file)?).map_err(past_limit)?)).clone()
            }
        };
        Ok(Library { file, elf })
    }

    /// Inflates files side by side, if that pays. Errors are left for [`Self::open`] to meet again.
    pub fn prefetch(&self, files: impl Iterator<Item = FoundLibrary>) {
        let work = |file: &FoundLibrary| match file {
            FoundLibrary::Entry { entry, .. } if !entry.is_stored() => entry.size(),
            _ => 0,
        };
        let is_new = |file: &FoundLibrary| self.slot(file).elf.try_lock().is_ok_and(|elf| elf.is_none());
        let mut files: Vec<_> = files.filter(|file| work(file) > 0 && is_new(file)).collect();
        // The largest goes first, so that the others fit beside it.
        files.sort_by_key(|file| std::cmp::Reverse(work(file)));
        if files.iter().skip(1).map(work).fold(0, u64::saturating_add) > PARALLEL_BYTES {
            files.into_iter().par_bridge().for_each(|file| drop(self.open(file)));
        }
    }

    fn slot(&self, file: &FoundLibrary) -> Arc<Slot> {
        let key = match file {
            FoundLibrary::File { host, .. } => Key::File(host.clone()),
            FoundLibrary::Entry { input, entry, .. } => {
                Key::Entry(Arc::as_ptr(input).addr(), entry.name().into())
            }
        };
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        slots
            .entry(key)
            .or_insert_with(|| Arc::new(Slot { file: file.clone(), elf: Mutex::default() }))
            .clone()
    }
}

fn read(file: &FoundLibrary) -> Result<Bytes, Error> {
    match file {
        FoundLibrary::File { path, host } => read_file(path, host),
        FoundLibrary::Entry { input, entry, .. } => {
            input.archive().ok_or_else(|| Error::invalid(input.path(), "it is not an archive"))?.read(entry)
        }
    }
}
