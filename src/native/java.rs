//! What `java.lang.Runtime` and the VM refuse by themselves, without the dynamic linker.

use super::outcome::unsatisfied;
use super::{Conditions, FailureKind, LibraryLoad, Remark};
use crate::java::Throwable;
use crate::loader::{ClassLoader, LoaderKind, NativeSource};
use crate::platform::{DALVIK, native as rules};

/// `mapLibraryName` has a buffer of fixed size.
const LONGEST_NAME: usize = 240;

/// The checks of `loadLibrary` that come before any search. If one stops it, `load` says why.
pub(super) fn admits_name(loader: &ClassLoader, name: &str, on: Conditions, load: &mut LibraryLoad) -> bool {
    if loader.kind() == LoaderKind::Jvm {
        let text = "a desktop JVM leaves libraries to its operating system, which dexload does not emulate";
        load.doubts.push(Remark::new(&load.file_name, text.to_owned()));
        return false;
    }
    let (error, reason, fix) = if let Some(error) = &loader.construction_error {
        (Throwable::clone(error), "the loader cannot be constructed", "fix what its constructor throws")
    } else if name.contains('/') && on.has(rules::NAMES_ARE_CHECKED) {
        let error = unsatisfied(format!("Directory separator should not appear in library name: {name}"));
        (error, "loadLibrary takes a name, not a path", "pass `x` for libx.so, or call System.load")
    } else if name.encode_utf16().count() > LONGEST_NAME {
        let error = Throwable::new(Throwable::ILLEGAL_ARGUMENT, "name too long");
        (error, "its name is too long", "shorten it")
    } else {
        return true;
    };
    load.fail(FailureKind::Missing, error, (reason.to_owned(), fix.to_owned()));
    false
}

/// The same for `System.load`.
pub(super) fn admits_path(path: &str, on: Conditions, load: &mut LibraryLoad) -> bool {
    if path.starts_with('/') || !on.has(rules::NAMES_ARE_CHECKED) {
        return true;
    }
    let error = unsatisfied(format!("Expecting an absolute path of the library: {path}"));
    let advice =
        ("System.load takes an absolute path".into(), "call System.loadLibrary with its name".into());
    load.fail(FailureKind::Missing, error, advice);
    false
}

/// What Java throws when `findLibrary` has nothing; `None` where it asks the linker instead.
pub(super) fn miss_text(loader: &ClassLoader, name: &str, file_name: &str, on: Conditions) -> Option<String> {
    if loader.kind() == LoaderKind::Boot {
        let folders = loader.path_list.native_path.iter();
        let system = folders.filter(|folder| matches!(folder.source, NativeSource::System));
        let tried: Vec<_> = system.map(|folder| format!("{}/{file_name}", folder.text)).collect();
        let text = format!("Library {name} not found; tried [{}]", tried.join(", "));
        return on.has(rules::BOOT_CALLER_SCANS_PATH).then_some(text);
    }
    if on.has(DALVIK) {
        return Some(format!("Couldn't load {name} from loader {loader}: findLibrary returned null"));
    }
    let is_platform_class =
        matches!(loader.kind(), LoaderKind::Path | LoaderKind::DelegateLast) && loader.spec.lookup.is_none();
    let asks_linker = is_platform_class && on.has(rules::MISS_GOES_TO_LINKER);
    (!asks_linker).then(|| format!("{loader} couldn't find \"{file_name}\""))
}

/// Fails `load`, since `owner` has opened the path that `caller` asks for.
pub(super) fn refuse_taken(
    path: &str,
    owner: &ClassLoader,
    caller: &ClassLoader,
    on: Conditions,
    load: &mut LibraryLoad,
) {
    let [first, second] = [owner, caller].map(|loader| match on.has(rules::OWNER_IS_DESCRIBED) {
        true => format!("<address>({loader})"),
        false => "<address>".to_owned(),
    });
    let text = match on.has(DALVIK) {
        true => "unknown failure".to_owned(),
        false => format!(
            "Shared library \"{path}\" already opened by ClassLoader {first}; \
             can't open in ClassLoader {second}"
        ),
    };
    let reason = format!("loader {} has opened it, and a path belongs to one loader", owner.name());
    let fix = "load it in one loader only, or give each loader a copy at a path of its own".to_owned();
    load.fail(FailureKind::Taken, unsatisfied(text), (reason, fix));
}
