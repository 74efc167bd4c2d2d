//! Where a class is, when no loader on the way has it.

mod other_loaders;
mod platform;
mod unloaded;

pub(super) use unloaded::UnloadedCode;

use super::{Explainer, Hint, Location, names};
use crate::dex::DexFile;
use crate::java::{Descriptor, DescriptorBuf};
use crate::linker::Linker;
use crate::loader::LoaderId;

impl<'a> Explainer<'a> {
    /// `is_typed` tells a name that the user gave, and may have misspelt, from one that code holds.
    pub(crate) fn absent(
        &self,
        linker: &Linker<'a>,
        loader: LoaderId,
        wanted: Descriptor<'_>,
        is_typed: bool,
    ) -> Vec<Hint> {
        let loaders = linker.loaders;
        // A supplementary character may have reached the runtime in JNI's encoding.
        let dex_name = wanted.element().binary_name();
        let descriptor = DescriptorBuf::from_binary_name(&dex_name);
        let missing = Missing {
            linker,
            loader,
            descriptor: descriptor.get(),
            name: names::named_class(loaders, loader, descriptor.get()),
            dex_name,
        };
        let mut hints: Vec<Hint> = missing.unloadable_name(wanted).into_iter().collect();
        hints.extend(missing.in_unloaded_code(&self.unloaded));
        hints.extend(missing.in_unloaded_apks());
        hints.extend(missing.in_other_loaders());
        hints.extend(missing.on_the_platform());
        hints.extend(missing.removed_by_r8());
        if hints.is_empty() {
            // Both searches look through every dex, which a long list of misses cannot afford.
            let is_searched = !is_typed || self.names.may_search();
            hints.push(missing.nowhere(is_searched.then(|| missing.user()).flatten()));
            hints.extend(missing.in_unreadable_files(&self.unloaded));
            hints.extend(
                (is_typed && is_searched).then(|| self.names.suggest(linker, &missing.name)).flatten(),
            );
        }
        hints
    }
}

/// A class that `loader` did not find. Each place where it may be instead has a file of its own.
struct Missing<'l, 'a> {
    linker: &'l Linker<'a>,
    loader: LoaderId,
    descriptor: Descriptor<'l>,
    dex_name: String,
    /// In the source.
    name: String,
}

impl Missing<'_, '_> {
    fn unloadable_name(&self, wanted: Descriptor<'_>) -> Option<Hint> {
        let is_plain = !wanted.is_array() && wanted == self.descriptor;
        if is_plain || self.linker.try_class(self.loader, self.descriptor).result.is_err() {
            return None;
        }
        Some(match wanted.is_array() {
            true => {
                Hint::new("array-name", format!("{} loads, but loadClass makes no array of it", self.name))
                    .fix("use Class.forName for an array class")
            }
            false => Hint::new(
                "supplementary-name",
                format!("{} is there, but loadClass garbles a character beyond U+FFFF", self.name),
            )
            .fix("rename the class, or refer to it from code instead of by name"),
        })
    }

    fn removed_by_r8(&self) -> Option<Hint> {
        let mappings = names::visible_mappings(self.linker.loaders, self.loader);
        let mapping = mappings.into_iter().find(|mapping| mapping.was_removed(&self.name))?;
        let text = format!("{} says that R8 inlined {} or merged it away", mapping.path(), self.name);
        Some(Hint::new("removed-by-r8", text).fix(format!("add the rule: -keep class {}", self.name)))
    }

    /// The first dex file that refers to the class.
    fn user(&self) -> Option<Location<'_>> {
        let loaders = self.linker.loaders;
        let refers = |dex: &DexFile| dex.find_type(self.descriptor).is_some();
        let source = loaders.sources().iter().find(|source| source.dex().is_some_and(refers))?;
        Some(Location::of_source(loaders, source))
    }

    fn nowhere(&self, user: Option<Location<'_>>) -> Hint {
        let (loaders, name) = (self.linker.loaders, &self.name);
        if let Some(hint) = self.only_in_desktop_java() {
            return hint;
        }
        let optional: Vec<_> =
            loaders.iter().flat_map(|it| &it.path_list.optional_libraries).map(String::as_str).collect();
        let text = match user {
            Some(user) => format!("{name} is used by {user}, but nothing defines it"),
            None => format!("nothing on the path or on the platform defines {name}"),
        };
        let hint = Hint::new("absent", text);
        if let Some(library) = optional.iter().find(|library| name.starts_with(**library)) {
            return hint.fix(format!("some devices have it in the optional library {library}; to see it, pass --library {library}=JAR"));
        }
        match (user, names::visible_mappings(loaders, self.loader).is_empty()) {
            (Some(_), _) => {
                hint.fix("package the library that has it: is it a compileOnly or excluded dependency?")
            }
            (None, false) => {
                hint.fix(format!("if R8 removed it as unused, add the rule: -keep class {name}"))
            }
            (None, true) => hint,
        }
    }
}
