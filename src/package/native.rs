//! What the installer does about native libraries: it picks one ABI, and copies or checks its files.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Apk;
use super::installed::{INVALID_APK, InstalledApp, Refusal};
use crate::archive::Entry;
use crate::input::Input;
use crate::manifest::Encoding;
use crate::platform::native::library_name;
use crate::platform::{Abi, Device, Levels, PageSize, install};

/// An entry `lib/ABI/file`.
#[derive(Clone)]
pub struct NativeEntry {
    pub input: Arc<Input>,
    pub entry: Entry,
    /// The folder under `lib/`, which may name no ABI that dexload knows.
    pub folder: String,
    pub file_name: String,
}

impl NativeEntry {
    pub fn abi(&self) -> Option<Abi> {
        Abi::ALL.into_iter().find(|abi| abi.name() == self.folder)
    }

    /// `app.apk!/lib/arm64-v8a/libx.so`
    pub fn path(&self) -> String {
        format!("{}!/lib/{}/{}", self.input.path(), self.folder, self.file_name)
    }

    fn has_safe_name(&self) -> bool {
        self.file_name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+,-.=_".contains(&byte))
    }

    fn is_named_as_library(&self) -> bool {
        library_name(&self.file_name).is_some()
    }

    fn is_aligned(&self, page_size: PageSize) -> bool {
        let offset = self.input.archive().and_then(|archive| archive.data_offset(&self.entry).ok());
        offset.is_some_and(|offset| offset % page_size.bytes() == 0)
    }
}

fn entries(apk: &Apk) -> impl Iterator<Item = NativeEntry> {
    apk.archive.entries().filter_map(|entry| {
        let name = String::from_utf8_lossy(entry.name().strip_prefix(b"lib/")?);
        let (folder, file_name) = name.split_once('/')?;
        (!file_name.is_empty() && !file_name.contains('/')).then(|| NativeEntry {
            input: apk.input.clone(),
            entry: entry.clone(),
            folder: folder.to_owned(),
            file_name: file_name.to_owned(),
        })
    })
}

pub(super) fn shipped_abis(apk: &Apk) -> impl Iterator<Item = Abi> {
    entries(apk).filter(NativeEntry::is_named_as_library).filter_map(|entry| entry.abi())
}

/// The device's ABIs, without the 64-bit ones on a release that predates them, unless it has no other.
pub fn process_abis(device: &Device) -> Vec<Abi> {
    let is_32_bit_only =
        !device.api.has(install::SIXTY_FOUR_BIT) && device.abis.iter().any(|abi| !abi.is_64_bit());
    device.abis.iter().copied().filter(|abi| !(is_32_bit_only && abi.is_64_bit())).collect()
}

impl InstalledApp {
    /// The first entry for the primary ABI, which is enough to make it the app's.
    pub fn deciding_entry(&self) -> Option<&NativeEntry> {
        self.entries_for(self.primary_abi?).next()
    }

    /// The entries for one ABI, in the order of the APKs.
    pub fn entries_for(&self, abi: Abi) -> impl DoubleEndedIterator<Item = &NativeEntry> {
        self.native_entries.iter().filter(move |entry| entry.folder == abi.name())
    }

    /// What the installer put in `nativeLibraryDir` under this name. A later split's copy overwrites.
    pub fn extracted(&self, file_name: &str) -> Option<(&Arc<Input>, &Entry)> {
        let found = self.entries_for(self.primary_abi?).rfind(|entry| entry.file_name == file_name)?;
        (self.extract_native_libs || self.is_extracted_for_page_size(found))
            .then_some((&found.input, &found.entry))
    }

    /// `nativeLibraryDir`, less the random parts that a device puts in it.
    pub fn native_library_dir(&self, process_abi: Abi) -> String {
        let package = &self.manifest().package;
        match self.device.api.has(install::LIBRARY_DIR_PER_ISA) {
            true => format!("/data/app/{package}/lib/{}", process_abi.isa()),
            false => format!("/data/app-lib/{package}"),
        }
    }

    pub(super) fn choose_abi(&mut self) {
        let (api, base) = (self.device.api, self.apks[0].clone());
        let takes_any_name = base.manifest.debuggable || api.has(install::ANY_LIBRARY_NAME);
        let counts =
            |entry: &NativeEntry| entry.has_safe_name() && (takes_any_name || entry.is_named_as_library());
        (self.native_entries, self.skipped_entries) =
            self.apks.iter().flat_map(|apk| entries(apk)).partition(counts);
        self.page_size_compat =
            api.has(install::PAGE_SIZE_COMPAT) && base.manifest.page_size_compat == Some(true);
        // How an app bundle's libraries are packed is up to bundletool, which packs them so that they load.
        self.extract_native_libs = !self.is_installed
            || base.encoding == Encoding::Proto
            || api.has(base.manifest.extract_native_libs | !install::LIBRARIES_IN_APK);
        let chosen = if base.manifest.multi_arch && api.has(install::SIXTY_FOUR_BIT) {
            self.both_bitnesses()
        } else {
            Vec::from_iter(self.single_abi())
        };
        self.primary_abi = chosen.first().copied();
        if chosen.is_empty() && !self.native_entries.is_empty() {
            self.refuse_abis();
        }
        if !self.extract_native_libs {
            let entries = chosen.iter().flat_map(|&abi| self.entries_for(abi));
            let refusals: Vec<_> = entries.filter_map(|entry| self.packing_fault(entry)).collect();
            self.refusals.extend(refusals);
        }
    }

    fn best_abi(&self, allowed: impl Fn(Abi) -> bool) -> Option<Abi> {
        process_abis(&self.device)
            .into_iter()
            .find(|&abi| allowed(abi) && self.entries_for(abi).next().is_some())
    }

    fn single_abi(&self) -> Option<Abi> {
        // RenderScript bitcode runs only in a 32-bit process.
        let has_bitcode = self
            .apks
            .iter()
            .flat_map(|apk| apk.archive.entries())
            .any(|entry| entry.name().ends_with(b".bc"));
        if !(has_bitcode && self.is_installed) {
            return self.best_abi(|_| true);
        }
        let first_32_bit = self.device.abis.iter().copied().find(|abi| !abi.is_64_bit());
        self.best_abi(|abi| !abi.is_64_bit()).or(first_32_bit.filter(|_| self.native_entries.is_empty()))
    }

    /// With `multiArch`, the best ABI of each width, the primary one first.
    fn both_bitnesses(&self) -> Vec<Abi> {
        let prefers_32_bit =
            if self.manifest().use_32bit_abi { install::USE_32BIT_ABI } else { Levels::NONE };
        let first_is_64_bit = !self.device.api.has(prefers_32_bit);
        let best = |is_64_bit| self.best_abi(|abi| abi.is_64_bit() == is_64_bit);
        [first_is_64_bit, !first_is_64_bit].into_iter().filter_map(best).collect()
    }

    fn refuse_abis(&mut self) {
        let shipped: BTreeSet<&str> = self.native_entries.iter().map(|entry| entry.folder.as_str()).collect();
        let runs: Vec<&str> = process_abis(&self.device).into_iter().map(Abi::name).collect();
        let (text, fix) = if runs.iter().any(|abi| shipped.contains(abi)) {
            (
                "its RenderScript bitcode needs 32-bit libraries and a 32-bit ABI".to_owned(),
                "remove its .bc files".into(),
            )
        } else {
            let shipped = Vec::from_iter(shipped).join(", ");
            let text =
                format!("its native libraries are for {shipped}, and the device runs {}", runs.join(", "));
            (text, format!("build them for {}, or choose another device with --abi", runs[0]))
        };
        self.refuse("INSTALL_FAILED_NO_MATCHING_ABIS", text, fix);
    }

    /// The compatibility mode copies out a library that is aligned for the old page size only.
    fn is_extracted_for_page_size(&self, entry: &NativeEntry) -> bool {
        self.page_size_compat && entry.is_aligned(PageSize::Kb4) && !entry.is_aligned(self.device.page_size)
    }

    fn packing_fault(&self, entry: &NativeEntry) -> Option<Refusal> {
        let page_size = self.device.page_size;
        let (fault, fix) = if !entry.entry.is_stored() {
            ("compressed".to_owned(), "store it uncompressed".to_owned())
        } else if !entry.is_aligned(page_size) && !self.is_extracted_for_page_size(entry) {
            let bytes = page_size.bytes();
            (format!("not PAGE({bytes})-aligned"), format!("run `zipalign -P {} 4`", bytes >> 10))
        } else {
            return None;
        };
        Some(Refusal {
            code: INVALID_APK,
            text: format!(
                "Library '{}' is {fault} - will not be able to open it directly from apk.",
                entry.file_name
            ),
            subject: Some(entry.file_name.clone()),
            fix: format!("{fix}, or set android:extractNativeLibs=\"true\""),
        })
    }
}
