//! A missing class that is in code which Android does not load.

use std::sync::OnceLock;

use foldhash::HashSet;

use super::Missing;
use crate::explain::Hint;
use crate::input::DropReason;
use crate::java::{Descriptor, DescriptorBuf};
use crate::limits::classes::SUGGESTED_NAME;
use crate::loader::{ClassLoaders, Unloaded};

/// The names defined in each dex file that Android does not load, read at the first miss.
#[derive(Default)]
pub struct UnloadedCode(OnceLock<Vec<HashSet<DescriptorBuf>>>);

impl UnloadedCode {
    fn get<'s>(
        &'s self,
        loaders: &'s ClassLoaders,
    ) -> impl Iterator<Item = (&'s Unloaded, &'s HashSet<DescriptorBuf>)> {
        let unloaded = || loaders.iter().flat_map(|loader| &loader.path_list.unloaded);
        unloaded().zip(self.0.get_or_init(|| unloaded().map(defined_in).collect()))
    }
}

fn defined_in(unloaded: &Unloaded) -> HashSet<DescriptorBuf> {
    let mut defined = HashSet::default();
    for dex in unloaded.dropped.iter().flat_map(|dropped| unloaded.input.unchecked_dex_files(dropped)) {
        let names = dex.class_defs().map(|class| class.descriptor());
        // Nothing has checked these files: a name may run on for megabytes.
        defined.extend(names.take_while(|name| name.0.len() <= SUGGESTED_NAME).map(Descriptor::to_buf));
    }
    defined
}

impl Missing<'_, '_> {
    pub fn in_unloaded_code(&self, code: &UnloadedCode) -> Vec<Hint> {
        let class_file = format!("{}.class", self.descriptor.internal_name().unwrap_or_default());
        let holds = |(unloaded, defined): &(&Unloaded, &HashSet<DescriptorBuf>)| match &unloaded.dropped {
            Some(dropped) if dropped.reason == DropReason::ClassFilesOnly => {
                unloaded.input.archive().is_some_and(|archive| archive.get(&class_file).is_some())
            }
            _ => !defined.is_empty() && defined.contains(&self.descriptor.to_buf()),
        };
        let holders = code.get(self.linker.loaders).filter(holds);
        holders
            .map(|(unloaded, _)| {
                let text = format!(
                    "{} is in {}, which Android does not load: {}",
                    self.name,
                    unloaded.name(),
                    unloaded.reason()
                );
                Hint::new("unloaded-dex", text).fix(unloaded.fix())
            })
            .collect()
    }

    /// A split that is not installed, or an APK whose manifest disowns its code.
    pub fn in_unloaded_apks(&self) -> Option<Hint> {
        let apps = self.linker.loaders.iter().flat_map(|loader| &loader.spec.apps);
        apps.flat_map(|app| app.unloaded_apks()).find_map(|(apk, why, fix)| {
            let opened = apk
                .input
                .open_dex_files_as(self.linker.loaders.abi, apk.path(), self.linker.api(), None)
                .ok()?;
            let mut defined = opened.files.iter().flat_map(|file| file.dex.class_defs());
            let text = format!("{} is in {}, but {why}", self.name, apk.path());
            defined
                .any(|class| class.descriptor() == self.descriptor)
                .then(|| Hint::new("unloaded-apk", text).fix(fix))
        })
    }

    pub fn in_unreadable_files(&self, code: &UnloadedCode) -> Vec<Hint> {
        let unread = code
            .get(self.linker.loaders)
            .filter(|(unloaded, defined)| unloaded.is_refusal() && defined.is_empty());
        unread
            .map(|(unloaded, _)| {
                let text =
                    format!("it may be in {}, which cannot be read: {}", unloaded.name(), unloaded.reason());
                Hint::new("unloaded-dex", text).fix(unloaded.fix())
            })
            .collect()
    }
}
