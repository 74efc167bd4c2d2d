//! `System.loadLibrary`.

mod jni;
mod needed;
mod table;

use serde::Serialize;

pub use jni::{BindingKind, JniRecord, JniReport, Orphan};
pub use needed::{NeededRecord, NeededStatus};
pub use table::{FileRecord, LibraryTable, Packing};

use super::{Outcome, Runtime};
use crate::Error;
use crate::explain::Hint;
use crate::loader::{ClassLoaders, LoaderId};
use crate::native::{LibraryFiles, LibraryLoad, NativeProcess, Remark};
use crate::package::Refusal;
use crate::platform::native::map_library_name;
use crate::platform::{Abi, Api};

/// The result of one `System.loadLibrary`.
#[derive(Clone, Debug, Serialize)]
pub struct LibraryRecord<'a> {
    /// The release that is emulated.
    pub api: Api,
    /// The name that was asked for.
    pub library: String,
    /// The loader of the calling class.
    pub loader: &'a str,
    /// The ABI that the process runs as.
    pub abi: Abi,
    /// The file that made it the app's ABI.
    pub abi_chosen_by: Option<String>,
    /// An app that cannot be installed fails without an error: nothing runs to throw one.
    #[serde(flatten)]
    pub outcome: Outcome,
    /// What `findLibrary` returns; `app.apk!/lib/ABI/libx.so` for an APK's library, extracted or not.
    pub path: Option<String>,
    /// The file names of the app's libraries that it loads: itself, then breadth first.
    pub loaded: Vec<String>,
    /// Whether it has a `JNI_OnLoad`, its own or a dependency's. That is taken to succeed.
    pub jni_onload: bool,
    /// The `DT_NEEDED` entries below it, depth first.
    pub needed: Vec<NeededRecord>,
    /// The loader's native path, if nothing was found on it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub searched: Vec<&'a str>,
}

impl<'a> Runtime<'a> {
    /// Calls `System.loadLibrary` with each name in turn, in a process that has loaded no library yet.
    ///
    /// `NAME@LOADER` makes the call from a class of that loader, instead of the asked one.
    pub fn find_libraries(&self, names: &[String]) -> Result<Vec<LibraryRecord<'a>>, Error> {
        let files = LibraryFiles::default();
        self.load_all(&mut NativeProcess::new(self.linker.loaders, &files), &files, names)
    }

    fn load_all(
        &self,
        process: &mut NativeProcess<'_>,
        files: &LibraryFiles,
        names: &[String],
    ) -> Result<Vec<LibraryRecord<'a>>, Error> {
        let loaders = self.linker.loaders;
        let calls = names.iter().map(|typed| match typed.split_once('@') {
            Some((name, loader)) => Ok((loaders.named(loader.trim())?, name.trim())),
            None => Ok((self.asked, typed.trim())),
        });
        let calls: Vec<(LoaderId, &str)> = calls.collect::<Result<_, Error>>()?;
        files.prefetch(
            calls
                .iter()
                .filter_map(|&(id, name)| loaders[id].path_list.find_library(&map_library_name(name))),
        );
        let record = |(loader, name)| {
            let load = process.load_library(loader, name)?;
            Ok(LibraryRecord::new(loaders, name, &load, refusals(loaders)))
        };
        calls.into_iter().map(record).collect()
    }
}

/// Why the installer would refuse any of the process's apps.
fn refusals(loaders: &ClassLoaders) -> impl Iterator<Item = &Refusal> {
    // Every split's loader lists the same app.
    let mut apps: Vec<_> = loaders.iter().flat_map(|loader| &loader.spec.apps).collect();
    apps.dedup_by_key(|app| std::sync::Arc::as_ptr(app));
    apps.into_iter().flat_map(|app| &app.refusals)
}

impl<'a> LibraryRecord<'a> {
    fn new<'r>(
        loaders: &'a ClassLoaders,
        name: &str,
        load: &LibraryLoad,
        refusals: impl Iterator<Item = &'r Refusal>,
    ) -> Self {
        let loader = &loaders[load.loader];
        let refusals: Vec<_> = refusals
            .map(|refusal| {
                Hint::new("not-installable", format!("the app cannot be installed: {refusal}"))
                    .fix(&refusal.fix)
            })
            .collect();
        let runs = refusals.is_empty();
        let searched = loader
            .path_list
            .native_path
            .iter()
            .filter(|_| runs && load.path.is_none() && load.error().is_some());
        Self {
            api: loaders.device.api,
            library: name.to_owned(),
            loader: loader.name(),
            abi: loaders.abi,
            abi_chosen_by: loader
                .spec
                .apps
                .iter()
                .find_map(|app| app.deciding_entry())
                .map(|entry| entry.path()),
            outcome: if runs {
                outcome(load)
            } else {
                Outcome { ok: Some(false), hints: refusals, ..Outcome::OK }
            },
            path: load.path.clone(),
            loaded: load.loaded().filter(|_| runs).map(|library| library.file_name().to_owned()).collect(),
            jni_onload: runs && load.jni_onload.is_some(),
            needed: if runs { needed::records(load) } else { Vec::new() },
            searched: searched.map(|folder| folder.text.as_str()).collect(),
        }
    }
}

fn outcome(load: &LibraryLoad) -> Outcome {
    let said = |remark: &Remark| format!("{}: {}", remark.library, remark.text);
    if let Some(error) = load.error() {
        let causes = load.failures.iter().map(|failure| {
            let needed_by =
                failure.needed_by.as_ref().map(|name| format!(", needed by {name}")).unwrap_or_default();
            Hint::new(failure.kind.code(), format!("{}{needed_by}: {}", failure.library, failure.reason))
                .fix(&failure.fix)
        });
        return Outcome::throws(error.clone(), causes.collect());
    }
    let again = load
        .was_loaded
        .then(|| Hint::new("loaded-before", "this loader had loaded it, so the call does nothing"));
    let hints =
        load.warnings.iter().map(|remark| Hint::new("tolerated", said(remark))).chain(again).collect();
    let doubts: Vec<_> = load.doubts.iter().map(said).collect();
    Outcome { hints, ..if doubts.is_empty() { Outcome::OK } else { Outcome::cannot_tell(doubts.join(". ")) } }
}
