//! Which code a `native` method runs: JNI's export names, and what `RegisterNatives` may add.

use std::fmt::Write;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use indexmap::IndexMap;

use super::files::{FileId, file_id};
use super::outcome::unsatisfied;
use super::{Library, SystemLibrary, Target, Tree};
use crate::elf::SymbolName;
use crate::java::{Descriptor, Mutf8, Throwable};
use crate::linker::MemberName;
use crate::platform::{Api, DALVIK, native as rules};

/// A method that is declared `native`.
#[derive(Clone, Copy)]
pub struct NativeMethod<'a> {
    pub class: Descriptor<'a>,
    pub member: MemberName<'a>,
}

/// How a native method gets its code. Libraries are given by file name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Binding {
    /// By an exported name, the short or the long one.
    Export { library: String, symbol: String },
    /// A `JNINativeMethod` table has its name and signature. Tables do not name their class.
    Table { library: String },
    /// Nothing shows, but the library has a `JNI_OnLoad`, or is one that dexload cannot read.
    Possible { library: String },
    /// A call throws [`NativeMethod::unbound_error`].
    Unbound,
}

impl NativeMethod<'_> {
    /// `Java_a_B_f`, which binds every overload.
    pub fn short_name(&self) -> String {
        let mut name = "Java_".to_owned();
        mangle(self.class.internal_name().unwrap_or_default(), &mut name);
        name.push('_');
        mangle(self.member.name, &mut name);
        name
    }

    /// `Java_a_B_f__I`.
    pub fn long_name(&self) -> String {
        let mut name = self.short_name() + "__";
        self.member.signature.parameters().for_each(|parameter| mangle(Mutf8(parameter.0), &mut name));
        name
    }

    /// What a call throws when nothing binds it.
    pub fn unbound_error(&self, api: Api) -> Throwable {
        let (class, MemberName { name, signature }) = (self.class.pretty(), self.member);
        if api.has(DALVIK) {
            return unsatisfied(format!("Native method not found: {class}.{name}:{signature}"));
        }
        let hint = if api.has(rules::UNBOUND_ASKS_IF_LOADED) {
            " - is the library loaded, e.g. System.loadLibrary?"
        } else {
            ""
        };
        let (method, short, long) = (self.member.pretty(&class), self.short_name(), self.long_name());
        unsatisfied(format!("No implementation found for {method} (tried {short} and {long}){hint}"))
    }

    /// Its name and descriptor, as [`JniLibraries::table_entries`] has them.
    pub fn table_key(&self) -> String {
        format!("{}{}", self.member.name, self.member.signature)
    }
}

fn mangle(text: Mutf8<'_>, name: &mut String) {
    for unit in text.utf16() {
        match u8::try_from(unit).map(char::from) {
            Ok(plain) if plain.is_ascii_alphanumeric() => name.push(plain),
            Ok('/' | '.') => name.push('_'),
            Ok('_') => name.push_str("_1"),
            Ok(';') => name.push_str("_2"),
            Ok('[') => name.push_str("_3"),
            _ => write!(name, "_0{unit:04x}").unwrap_or_default(),
        }
    }
}

/// The first of `libraries` that has a `JNI_OnLoad`.
pub(super) fn on_load(libraries: &[Arc<Library>]) -> Option<&Library> {
    let symbol = SymbolName::new(b"JNI_OnLoad");
    libraries.iter().map(|library| &**library).find(|library| library.elf.exports(&symbol))
}

/// The libraries that one loader has loaded, which alone can bind the methods of its classes.
#[derive(Default)]
pub struct JniLibraries {
    /// For each library that Java loaded, what `dlsym` searches.
    handles: IndexMap<FileId, Vec<Arc<Library>>>,
    /// Those, and all that they need.
    all: IndexMap<FileId, Arc<Library>>,
    /// The first whose code, unseen, could register any method.
    registrar: Option<String>,
    tables: OnceLock<HashMap<String, Arc<Library>>>,
}

impl JniLibraries {
    pub(super) fn add(&mut self, tree: &Tree, searched: Vec<Arc<Library>>) {
        let is_unseen = matches!(
            tree.root.target,
            Target::Unknown | Target::System(SystemLibrary::Required | SystemLibrary::Optional)
        );
        let registrar = on_load(&searched).map(Library::file_name).or(is_unseen.then_some(&tree.root.name));
        self.registrar = self.registrar.take().or(registrar.map(str::to_owned));
        self.all.extend(tree.nodes.iter().map(|node| (file_id(&node.library.file), node.library.clone())));
        if let Some(root) = searched.first() {
            self.handles.insert(file_id(&root.file), searched);
        }
        self.tables.take();
    }

    /// ART's `FindNativeMethod`, then what may have been registered.
    pub fn bind(&self, method: &NativeMethod<'_>) -> Binding {
        let names = [method.short_name(), method.long_name()];
        let symbols = names.each_ref().map(|name| (SymbolName::new(name.as_bytes()), name));
        let exported = self.handles.values().find_map(|searched| {
            symbols.iter().find_map(|(symbol, name)| {
                let library =
                    searched.iter().find(|library| library.elf.exports(symbol))?.file_name().to_owned();
                Some(Binding::Export { library, symbol: (*name).clone() })
            })
        });
        let in_table = || self.table_entries().get(&method.table_key());
        let unread =
            || Some(self.libraries().find(|it| it.elf.has_unread_jni_tables())?.file_name().to_owned());
        exported
            .or_else(|| Some(Binding::Table { library: in_table()?.file_name().to_owned() }))
            .or_else(|| Some(Binding::Possible { library: self.registrar.clone().or_else(unread)? }))
            .unwrap_or(Binding::Unbound)
    }

    pub fn libraries(&self) -> impl Iterator<Item = &Library> {
        self.all.values().map(|library| &**library)
    }

    /// Each `name(descriptor)` in a `JNINativeMethod` table, with the first library that has it.
    pub fn table_entries(&self) -> &HashMap<String, Arc<Library>> {
        self.tables.get_or_init(|| {
            let entries = self.all.values().rev().flat_map(|library| {
                let entries = library.elf.jni_tables().iter();
                entries.map(|entry| {
                    (format!("{}{}", Mutf8(&entry.name), Mutf8(&entry.signature)), library.clone())
                })
            });
            entries.collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_mangled_unit_by_unit() {
        let member = MemberName::method("f", "([ILjava/lang/String;)V");
        let method = NativeMethod { class: Descriptor::of("La/b_c/D$E;"), member };
        assert_eq!(method.short_name(), "Java_a_b_1c_D_00024E_f");
        assert_eq!(method.long_name(), "Java_a_b_1c_D_00024E_f___3ILjava_lang_String_2");

        let name = crate::java::mutf8::encode("é\u{10400}");
        let member = MemberName { name: Mutf8(&name), ..MemberName::method("", "()V") };
        assert_eq!(
            NativeMethod { member, ..method }.long_name(),
            "Java_a_b_1c_D_00024E__000e9_0d801_0dc00__"
        );
    }
}
