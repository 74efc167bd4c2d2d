//! Every library of an app, for each ABI that it ships.

use std::ffi::OsStr;
use std::fmt;

use serde::Serialize;

use super::{LibraryRecord, refusals};
use crate::Error;
use crate::explain::Hint;
use crate::loader::{ClassLoaders, FoundLibrary};
use crate::native::{Alignment, Library, LibraryFiles, NativeProcess};
use crate::platform::{Device, PageSize};
use crate::runtime::{App, Outcome};
use crate::setup::{Options, Target};

/// An app, set up once for each of its ABIs.
pub struct LibraryTable {
    /// The one that the device runs comes first.
    apps: Vec<App>,
}

/// One library file, and what loading it before any other would come to.
#[derive(Clone, Debug, Serialize)]
pub struct FileRecord<'a> {
    /// Its `library` is the file name.
    #[serde(flatten)]
    pub load: LibraryRecord<'a>,
    /// Its size in bytes, if it was opened.
    pub size: Option<usize>,
    /// How it reaches the linker, if it does.
    pub packing: Option<Packing>,
    /// Whether it is no ELF file at all. Apps name data `lib*.so` to have it extracted, so that is no
    /// fault here, and `ok` is true; loading it by name fails.
    pub is_data: bool,
    /// Whether it is aligned for 16 KB pages, in its segments and in its archive. `None` if it is no library.
    pub fits_16k: Option<bool>,
    /// How many of its exports are named for Java methods.
    pub jni_exports: usize,
    /// How many `JNINativeMethod` entries its data holds.
    pub jni_table_entries: usize,
}

/// How a library's file reaches the linker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Packing {
    /// The installer copies it out.
    Extracted,
    /// It is mapped from its archive.
    InPlace,
    /// It is a file of its own.
    File,
}

impl fmt::Display for Packing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl LibraryTable {
    /// Opens what [`App::open`] does. If `options` name ABIs, only the one that such a device picks is tried.
    pub fn open(app: impl AsRef<OsStr>, options: &Options) -> Result<Self, Error> {
        let target = Target::open(app.as_ref(), options)?;
        let device = target.device();
        let mut apps = vec![App::from_plan(target.plan(&device)?)?];
        let own = apps[0].loaders.abi;
        for abi in target.shipped_abis().into_iter().filter(|&abi| abi != own && options.abis.is_none()) {
            // No device with large pages runs 32-bit code.
            let page_size = if abi.is_64_bit() { device.page_size } else { PageSize::Kb4 };
            apps.push(App::from_plan(target.plan(&Device {
                api: device.api,
                abis: vec![abi],
                page_size,
            })?)?);
        }
        Ok(Self { apps })
    }

    /// The app as the chosen device runs it.
    pub fn app(&self) -> &App {
        &self.apps[0]
    }

    /// Whether the chosen device would install it. If not, the app's warnings say why.
    pub fn is_installable(&self) -> bool {
        refusals(&self.app().loaders).next().is_none()
    }

    /// The libraries on the asked loader's path, ABI by ABI and by name.
    pub fn records(&self) -> Result<Vec<FileRecord<'_>>, Error> {
        let files = LibraryFiles::default();
        let mut wanted = Vec::new();
        for loaders in self.apps.iter().map(|app| &app.loaders) {
            wanted.extend(
                loaders[loaders.asked].path_list.library_names()?.into_iter().map(|name| (loaders, name)),
            );
        }
        files.prefetch(
            wanted.iter().filter_map(|(loaders, name)| loaders[loaders.asked].path_list.find_library(name)),
        );
        wanted.into_iter().map(|(loaders, name)| FileRecord::new(loaders, &name, &files)).collect()
    }
}

impl<'a> FileRecord<'a> {
    fn new(loaders: &'a ClassLoaders, name: &str, files: &LibraryFiles) -> Result<Self, Error> {
        let load = NativeProcess::new(loaders, files).load_file_named(loaders.asked, name)?;
        let own_refusals = refusals(loaders).filter(|refusal| refusal.subject.as_deref() == Some(name));
        let root = load.tree.as_ref().and_then(|tree| tree.nodes.first());
        let library = root.filter(|root| root.is_readable).map(|root| &*root.library);
        let mut record = LibraryRecord::new(loaders, name, &load, own_refusals);
        let is_data = root.is_some_and(|root| root.library.is_data());
        // Without an error it is the installer that refuses the file, which it does to data too.
        if is_data && record.outcome.error.is_some() {
            let text = format!("{name} is data and no ELF file, which harms nothing unless code loads it");
            record.outcome = Outcome { hints: vec![Hint::new("data-file", text)], ..Outcome::OK };
        }
        Ok(Self {
            load: record,
            is_data,
            size: root.map(|root| root.library.elf.image.bytes.len()),
            packing: root.map(|root| match root.library.file {
                FoundLibrary::File { .. } => Packing::File,
                FoundLibrary::Entry { extracted: true, .. } => Packing::Extracted,
                FoundLibrary::Entry { .. } => Packing::InPlace,
            }),
            fits_16k: library.map(fits_16_kb),
            jni_exports: library.map_or(0, |library| library.elf.jni_exports().count()),
            jni_table_entries: library.map_or(0, |library| library.elf.jni_tables().len()),
        })
    }
}

fn fits_16_kb(library: &Library) -> bool {
    library.file.can_be_mapped(PageSize::Kb16) && Alignment::below_16_kb(&library.elf.image).is_none()
}
