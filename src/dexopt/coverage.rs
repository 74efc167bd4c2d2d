//! How much of each dex file a profile covers.

use serde::Serialize;

use super::Subject;
use crate::dex::DexFile;
use crate::input::OpenedDex;
use crate::profile::{BASELINE, DexProfile, Hotness, Profile, ProfileError};

/// What a profile says of one dex file.
#[derive(Clone, Debug, Default, Serialize)]
pub struct DexCoverage {
    /// The zip entry that it names.
    pub entry: String,
    /// Whether ART accepts this part of the profile.
    pub ok: bool,
    /// Why not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The classes that it lists, to be loaded ahead of time.
    pub classes: usize,
    /// The methods that it calls hot, to be compiled.
    pub hot_methods: usize,
    /// The methods that it marks as running during start-up; 0 unless `ok`, like the fields below.
    pub startup_methods: usize,
    /// The classes that the dex file defines.
    pub defined_classes: usize,
    /// Its methods that have code.
    pub defined_methods: usize,
    /// The bytes of bytecode in the hot methods.
    pub hot_code_bytes: usize,
    /// The bytes of bytecode in all methods.
    pub code_bytes: usize,
}

pub(super) fn entry_of(opened: &OpenedDex) -> &str {
    opened.entry.as_deref().unwrap_or("classes.dex")
}

impl Subject<'_> {
    pub(super) fn opened(&self) -> impl Iterator<Item = &OpenedDex> {
        self.loaders.sources_in(self.element).iter().filter_map(|source| source.opened_dex())
    }

    /// A profile that cannot be read is void for every dex file.
    pub(super) fn coverage(&self) -> Option<Vec<DexCoverage>> {
        let profile = match &self.profile.as_ref()?.1 {
            Ok(profile) => profile,
            Err(error) => {
                let reason = Some(format!("the profile is ignored, as {error}"));
                let void = |opened| DexCoverage {
                    entry: entry_of(opened).into(),
                    reason: reason.clone(),
                    ..Default::default()
                };
                return Some(self.opened().map(void).collect());
            }
        };
        // Each dex file is measured once, however often a profile names it.
        let mut unclaimed: foldhash::HashMap<_, _> =
            self.opened().map(|opened| (entry_of(opened), opened)).collect();
        let cover = |part: &DexProfile| {
            let coverage = DexCoverage::of(part, unclaimed.get(part.entry()).copied());
            if coverage.ok {
                unclaimed.remove(part.entry());
            }
            coverage
        };
        Some(profile.dex_files.iter().map(cover).collect())
    }

    /// profman's `UpdateProfileKeys`: on import, a part goes to the dex file that has its checksum.
    ///
    /// A baseline profile is not imported, but written in place by ProfileInstaller.
    pub(super) fn set_profile(&mut self, source: String, mut profile: Result<Profile, ProfileError>) {
        let entries: foldhash::HashMap<_, _> =
            self.opened().map(|opened| (opened.location_checksum, entry_of(opened))).collect();
        let parts = profile.iter_mut().filter(|_| source != BASELINE).flat_map(|it| &mut it.dex_files);
        for part in parts {
            if let Some(&entry) = entries.get(&part.checksum) {
                part.key = entry.to_owned();
            }
        }
        self.profile = Some((source, profile));
    }
}

impl DexCoverage {
    fn of(part: &DexProfile, opened: Option<&OpenedDex>) -> Self {
        let reason = part.mismatch(opened.map(|opened| (&opened.dex, opened.location_checksum)));
        let (entry, classes, hot_methods) =
            (part.entry().to_owned(), part.classes.len(), part.hot_methods.len());
        let mut coverage =
            Self { entry, ok: reason.is_none(), reason, classes, hot_methods, ..Self::default() };
        if let Some(opened) = opened.filter(|_| coverage.ok) {
            coverage.measure(part, &opened.dex);
        }
        coverage
    }

    fn measure(&mut self, part: &DexProfile, dex: &DexFile) {
        self.defined_classes = dex.class_defs().len();
        for method in dex.class_defs().flat_map(|class| class.data().methods()) {
            let Some(code) = method.code(dex) else { continue };
            let (hotness, bytes) = (part.hotness(method.index), size_of_val(code.units));
            self.defined_methods += 1;
            self.code_bytes += bytes;
            self.hot_code_bytes += if hotness.contains(Hotness::HOT) { bytes } else { 0 };
            self.startup_methods += usize::from(hotness.contains(Hotness::STARTUP));
        }
    }
}
