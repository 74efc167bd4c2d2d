//! Each `native` method, with what binds it.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::LibraryRecord;
use crate::Error;
use crate::explain::{Hint, names};
use crate::java::AccessFlags;
use crate::linker::{ClassId, MemberName};
use crate::native::{Binding, JniLibraries, LibraryFiles, NativeMethod, NativeProcess};
use crate::platform::Api;
use crate::platform::native::library_name;
use crate::runtime::{Outcome, Runtime};

/// The native methods of one loader's classes, after it has loaded some libraries.
pub struct JniReport<'a> {
    /// The loads, in order.
    pub loads: Vec<LibraryRecord<'a>>,
    /// The methods, in the order of the dex files.
    pub methods: Vec<JniRecord>,
    /// Native code that is meant for a method which no class of the loader declares.
    pub orphans: Vec<Orphan>,
}

/// One `native` method.
#[derive(Clone, Debug, Serialize)]
pub struct JniRecord {
    /// The release that is emulated.
    pub api: Api,
    /// The binary name of its class, in the source.
    pub class: String,
    /// `run(I)V`, in the source.
    pub method: String,
    /// Whether a call finds code.
    #[serde(flatten)]
    pub outcome: Outcome,
    /// How it finds it.
    pub binding: BindingKind,
    /// The file that binds it, or may.
    pub library: Option<String>,
    /// The exported name.
    pub symbol: Option<String>,
}

/// How a native method gets its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BindingKind {
    /// By an exported name.
    Export,
    /// By an array for `RegisterNatives`.
    Table,
    /// Nothing shows, but a `JNI_OnLoad` may register it.
    Possible,
    /// Not at all.
    None,
}

/// An export or a `JNINativeMethod` entry that binds nothing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Orphan {
    /// The file that has it.
    pub library: String,
    /// Whether it is a table's entry. `RegisterNatives` fails for such a one.
    pub is_table_entry: bool,
    /// `Java_a_B_f`, or `f(I)V`.
    pub name: String,
}

impl<'a> Runtime<'a> {
    /// Loads the named libraries, or all on the asked loader's path, and binds that loader's native methods.
    pub fn native_methods(&self, libraries: &[String]) -> Result<JniReport<'a>, Error> {
        let (loaders, files) = (self.linker.loaders, LibraryFiles::default());
        let mut process = NativeProcess::new(loaders, &files);
        let mut names = libraries.to_vec();
        if names.is_empty() {
            let on_path = loaders[self.asked].path_list.library_names()?;
            names.extend(on_path.iter().filter_map(|file_name| library_name(file_name).map(str::to_owned)));
        }
        let loads = self.load_all(&mut process, &files, &names)?;
        let declared = self.declared_native();
        let mut namesakes: HashMap<String, usize> = HashMap::default();
        declared.iter().for_each(|(_, method)| *namesakes.entry(method.table_key()).or_default() += 1);
        let record = |(class, method): &(_, NativeMethod<'_>)| {
            self.jni_record(*class, method, process.bind(self.asked, method), namesakes[&method.table_key()])
        };
        let orphans = process.jni_libraries(self.asked).map(|loaded| orphans(loaded, &declared, &namesakes));
        Ok(JniReport {
            loads,
            methods: declared.iter().map(record).collect(),
            orphans: orphans.unwrap_or_default(),
        })
    }

    /// Read straight from the dex files, since linking every class would cost far more.
    fn declared_native(&self) -> Vec<(ClassId, NativeMethod<'a>)> {
        let loaders = self.linker.loaders;
        let mut declared = Vec::new();
        for source in loaders.sources_of(self.asked) {
            for class in source.dex().into_iter().flat_map(|dex| dex.class_defs()) {
                let id = source.class_id(class.index.0);
                let native =
                    class.data().methods().filter(|method| method.flags.contains(AccessFlags::NATIVE));
                let mut native = native.peekable();
                if native.peek().is_some()
                    && loaders.definitions(self.asked, class.descriptor()).next() == Some(id)
                {
                    let members = native.map(|method| MemberName::of_method(class.dex, method.index));
                    declared.extend(
                        members.map(|member| (id, NativeMethod { class: class.descriptor(), member })),
                    );
                }
            }
        }
        declared
    }

    fn jni_record(
        &self,
        class: ClassId,
        method: &NativeMethod<'_>,
        binding: Binding,
        namesakes: usize,
    ) -> JniRecord {
        let loaders = self.linker.loaders;
        let source_class = names::class(loaders, class);
        let source_method = names::member(names::mapping(loaders, self.asked), method.class, method.member);
        let (binding, outcome, library, symbol) = match binding {
            Binding::Export { library, symbol } => {
                (BindingKind::Export, Outcome::OK, Some(library), Some(symbol))
            }
            Binding::Table { library } if namesakes == 1 => {
                (BindingKind::Table, Outcome::OK, Some(library), None)
            }
            Binding::Table { library } => {
                let reason = "several classes declare this method, and a table does not name its class";
                (BindingKind::Table, Outcome::cannot_tell(reason), Some(library), None)
            }
            Binding::Possible { library } => {
                let reason = format!("{library} may register it when it runs");
                (BindingKind::Possible, Outcome::cannot_tell(reason), Some(library), None)
            }
            Binding::Unbound => {
                let is_renamed = source_class != method.class.binary_name()
                    || !source_method.starts_with(&format!("{}(", method.member.name));
                (BindingKind::None, unbound(method, is_renamed, self.api()), None, None)
            }
        };
        JniRecord {
            api: self.api(),
            class: source_class,
            method: source_method,
            outcome,
            binding,
            library,
            symbol,
        }
    }
}

fn unbound(method: &NativeMethod<'_>, is_renamed: bool, api: Api) -> Outcome {
    let fix = match is_renamed {
        true => "keep its name: -keepclasseswithmembernames class * { native <methods>; }".to_owned(),
        false => format!(
            "export {} as extern \"C\" JNIEXPORT, from a library that this loader loads",
            method.short_name()
        ),
    };
    let hint = Hint::new("missing-jni", "no loaded library exports it or has a JNI_OnLoad").fix(fix);
    Outcome::throws(method.unbound_error(api), vec![hint])
}

fn orphans(
    loaded: &JniLibraries,
    declared: &[(ClassId, NativeMethod<'_>)],
    keys: &HashMap<String, usize>,
) -> Vec<Orphan> {
    let symbols: HashSet<_> =
        declared.iter().flat_map(|(_, method)| [method.short_name(), method.long_name()]).collect();
    let mut orphans = BTreeSet::new();
    for library in loaded.libraries() {
        let exports = library.elf.jni_exports().map(|name| String::from_utf8_lossy(name).into_owned());
        let unused = exports.filter(|name| !symbols.contains(name));
        orphans.extend(unused.map(|name| Orphan {
            library: library.file_name().into(),
            is_table_entry: false,
            name,
        }));
    }
    for (name, library) in loaded.table_entries().iter().filter(|(name, _)| !keys.contains_key(*name)) {
        orphans.insert(Orphan {
            library: library.file_name().into(),
            is_table_entry: true,
            name: name.clone(),
        });
    }
    Vec::from_iter(orphans)
}
