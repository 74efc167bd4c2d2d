//! Why a library is not found, and what to do about it.

use std::collections::BTreeSet;

use super::search::Search;
use super::{FailureKind, base_name, system};
use crate::loader::ClassLoaders;
use crate::package::{Apk, NativeEntry};
use crate::platform::install;
use crate::platform::native::{self as rules, library_name, map_library_name};

/// A clause about the library, and an imperative one.
type Advice = (String, String);

/// How alike two names must be for one to be offered as a misspelling of the other.
const NEAR: f64 = 0.8;

/// `is_needed` tells a `DT_NEEDED` entry from a name that Java asked for.
pub(super) fn missing(
    name: &str,
    is_needed: bool,
    search: Search<'_>,
    loaders: &ClassLoaders,
) -> (FailureKind, Advice) {
    let miss = Miss { name, search };
    if let Some(advice) = miss.misaligned() {
        return (FailureKind::Misaligned, advice);
    }
    let advice = (miss.directory_in_name())
        .or_else(|| miss.packed())
        .or_else(|| miss.skipped_by_installer())
        .or_else(|| miss.other_abis())
        .or_else(|| miss.elsewhere(loaders))
        .or_else(|| miss.of_the_system())
        .or_else(|| miss.versioned())
        .or_else(|| miss.misplaced())
        .or_else(|| miss.misnamed().filter(|_| !is_needed))
        .unwrap_or_else(|| miss.absent());
    (FailureKind::Missing, advice)
}

struct Miss<'a> {
    name: &'a str,
    search: Search<'a>,
}

impl Miss<'_> {
    fn entries(&self) -> impl Iterator<Item = &NativeEntry> {
        self.search.loader.spec.apps.iter().flat_map(|app| &app.native_entries)
    }

    fn directory_in_name(&self) -> Option<Advice> {
        self.name.contains('/').then(|| {
            let reason = format!("DT_NEEDED names it by a path, {}, which is opened as it stands", self.name);
            (
                reason,
                format!("link it with -Wl,-soname,{}, then link what needs it again", base_name(self.name)),
            )
        })
    }

    fn misaligned(&self) -> Option<Advice> {
        let file = self
            .search
            .loader
            .path_list
            .find_library(self.name)
            .filter(|file| !self.search.can_open(file))?;
        let size = self.search.page_size.bytes() >> 10;
        let reason =
            format!("{} does not start on a {size} KB page, so it cannot be mapped in place", file.path());
        Some((reason, format!("run `zipalign -P {size} 4` on the archive")))
    }

    fn packed(&self) -> Option<Advice> {
        let mut folders = self.search.loader.path_list.native_path.iter();
        let folder =
            folders.find(|folder| folder.entry(self.name).is_some_and(|entry| !entry.is_stored()))?;
        let is_skipped = self.skipped_by_installer().is_some();
        (!is_skipped).then(|| {
            let reason = format!("it is compressed in {}, where only stored entries are found", folder.text);
            (reason, "store it uncompressed and page-aligned, or extract it to a directory".to_owned())
        })
    }

    fn skipped_by_installer(&self) -> Option<Advice> {
        let mut skipped = self.search.loader.spec.apps.iter().flat_map(|app| &app.skipped_entries);
        let entry =
            skipped.find(|entry| entry.file_name == self.name && entry.abi() == Some(self.search.on.abi))?;
        let level = install::ANY_LIBRARY_NAME.start();
        let reason = format!(
            "the installer skips {}: a name may hold only letters, digits and +,-.=_, \
             and before API {level} must be lib*.so",
            entry.path()
        );
        Some((reason, "build it with a file name and SONAME of the form libx.so".to_owned()))
    }

    fn other_abis(&self) -> Option<Advice> {
        let folders: BTreeSet<&str> = self
            .entries()
            .filter(|entry| entry.file_name == self.name)
            .map(|entry| entry.folder.as_str())
            .collect();
        let abi = self.search.on.abi;
        (!folders.is_empty() && !folders.contains(abi.name())).then(|| {
            let folders = Vec::from_iter(folders).join(", ");
            let mut apps = self.search.loader.spec.apps.iter();
            let cause = apps
                .find_map(|app| app.deciding_entry())
                .map(|entry| format!(" because of {}", entry.path()));
            let reason = format!(
                "it is packaged only for {folders}, and the whole app runs as {abi}{}",
                cause.unwrap_or_default()
            );
            (reason, format!("add lib/{abi}/{}, or leave {abi} out of the app with abiFilters", self.name))
        })
    }

    fn elsewhere(&self, loaders: &ClassLoaders) -> Option<Advice> {
        let own = self.search.loader;
        let found = |loader: &crate::loader::ClassLoader| loader.path_list.find_library(self.name);
        if let Some(file) = found(own) {
            let reason = format!(
                "{} is in a folder that was added later, where the linker does not look",
                file.path()
            );
            return Some((
                reason,
                "load it with System.loadLibrary before the library that needs it".to_owned(),
            ));
        }
        let (other, file) = loaders.iter().find_map(|loader| Some((loader.name(), found(loader)?)))?;
        let reason = format!(
            "{} is on the path of loader {other}, and no loader asks another for libraries",
            file.path()
        );
        Some((reason, format!("give loader {} a copy on its own library path", own.name())))
    }

    fn of_the_system(&self) -> Option<Advice> {
        let (name, on) = (self.name, self.search.on);
        if system::is_vendor_name(name) {
            let level = rules::VENDOR_LIBRARIES_ARE_DECLARED.start();
            let reason = format!(
                "it is a vendor's library, hidden from an app that targets {level} or later \
                 and does not declare it"
            );
            return Some((
                reason,
                format!("add <uses-native-library android:name=\"{name}\" android:required=\"false\"/>"),
            ));
        }
        let library = system::platform_library(name, on.abi)?;
        Some(match library.public.iter().next() {
            Some(level) if level > on.api => (
                format!("the system offers it only from API {level}"),
                format!("raise minSdk to {level}, or use it through dlopen where it exists"),
            ),
            Some(_) => (
                "it lives in a system module, which is on no library path".to_owned(),
                "name it in DT_NEEDED instead of loading it from Java".to_owned(),
            ),
            None => (
                "the system's copy, where there is one, is not for apps".to_owned(),
                "use the NDK's public libraries, or ship a build of your own".to_owned(),
            ),
        })
    }

    /// `libx.so.1`, as desktop builds name themselves.
    fn versioned(&self) -> Option<Advice> {
        let plain = format!("{}.so", self.name.split_once(".so.")?.0);
        if system::platform_library(&plain, self.search.on.abi).is_some() {
            let reason = "that is its name on desktop Linux".to_owned();
            return Some((reason, "build what needs it with the NDK".to_owned()));
        }
        let file = self.search.loader.path_list.find_library(&plain)?;
        let reason =
            format!("the app has {}, but the linker looks for the name with the version", file.path());
        Some((reason, format!("link it with -Wl,-soname,{plain}, then link what needs it again")))
    }

    /// The app ships a file of that name where nothing looks.
    fn misplaced(&self) -> Option<Advice> {
        let (name, abi) = (self.name, self.search.on.abi);
        let wanted = format!("lib/{abi}/{name}");
        self.search.loader.spec.apps.iter().find_map(|app| {
            let holds = |apk: &Apk| apk.archive.get(&wanted).is_some();
            if let Some(split) = app.left_out.iter().find(|apk| holds(apk)) {
                let reason = format!("it is in {}, a split that is not installed", split.path());
                return Some((
                    reason,
                    "install that split first, or move the library to the base".to_owned(),
                ));
            }
            if let Some(split) = app.apks[1..].iter().find(|apk| app.isolated_splits.is_some() && holds(apk))
            {
                let reason = format!("it is in {}, and isolated splits are on no native path", split.path());
                return Some((
                    reason,
                    "set android:extractNativeLibs=\"true\", and load it from the base".to_owned(),
                ));
            }
            let (apk, entry) =
                app.apks.iter().find_map(|apk| Some((apk.path(), apk.stray_library(name)?)))?;
            let reason = format!("{apk}!/{entry} is not directly under lib/ABI/, so it is not installed");
            Some((reason, format!("package it as {wanted}")))
        })
    }

    /// `loadLibrary("libx.so")`, or a slip in the name.
    fn misnamed(&self) -> Option<Advice> {
        let asked = library_name(self.name)?;
        let stem = asked.strip_suffix(".so").unwrap_or(asked);
        let exists =
            |name: &&str| self.search.loader.path_list.find_library(&map_library_name(name)).is_some();
        if let Some(meant) = [Some(stem), stem.strip_prefix("lib")].into_iter().flatten().find(exists) {
            let reason = "loadLibrary adds `lib` and `.so` itself".to_owned();
            return Some((reason, format!("call System.loadLibrary(\"{meant}\")")));
        }
        let typed = stem.to_lowercase();
        let likeness = |name: &str, edits: usize| 1.0 - edits as f64 / name.len().max(stem.len()) as f64;
        let names = self.entries().filter_map(|entry| library_name(&entry.file_name));
        // Two names are at least as many edits apart as their lengths are.
        let alike = names
            .filter(|name| likeness(name, name.len().abs_diff(stem.len())) >= NEAR)
            .map(|name| (likeness(name, strsim::osa_distance(&name.to_lowercase(), &typed)), name));
        let (_, meant) = alike.filter(|alike| alike.0 >= NEAR).max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((
            format!("the app has no such file, but has lib{meant}.so"),
            format!("load \"{meant}\", or package {}", self.name),
        ))
    }

    fn absent(&self) -> Advice {
        let (name, abi) = (self.name, self.search.on.abi);
        let is_app = !self.search.loader.spec.apps.is_empty();
        let (reason, fix) = if name == "libc++_shared.so" {
            (
                "the NDK's C++ runtime is not part of Android",
                format!("package the NDK's {name}, or link with -static-libstdc++"),
            )
        } else if !is_app {
            (
                "it is in no folder of the loader's library path",
                "add its folder to the library path".to_owned(),
            )
        } else if self.entries().next().is_none() {
            (
                "the app has no native libraries",
                format!("package it as lib/{abi}/{name}, or install the split that has it"),
            )
        } else {
            (
                "it is neither in the app nor a public system library",
                format!("package it as lib/{abi}/{name}"),
            )
        };
        (reason.to_owned(), fix)
    }
}
