//! Where a class is, when no loader on the way has it.

use std::sync::OnceLock;

use foldhash::HashSet;

use super::{Explainer, Hint, Location, names, search_order};
use crate::boot::table::{self, Tier};
use crate::boot::{self, StandIn};
use crate::dex::DexFile;
use crate::input::DropReason;
use crate::java::{Descriptor, DescriptorBuf};
use crate::linker::Linker;
use crate::loader::{ClassLoaders, LoaderId, LookupSource, Unloaded};

/// The names defined in each dex file that Android does not load, read at the first miss.
#[derive(Default)]
pub(super) struct UnloadedCode(OnceLock<Vec<HashSet<DescriptorBuf>>>);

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

    fn in_unloaded_code(&self, code: &UnloadedCode) -> Vec<Hint> {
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
    fn in_unloaded_apks(&self) -> Option<Hint> {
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

    fn in_unreadable_files(&self, code: &UnloadedCode) -> Vec<Hint> {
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

    fn in_other_loaders(&self) -> Vec<Hint> {
        let loaders = self.linker.loaders;
        let holders: Vec<_> = (loaders.iter())
            .filter_map(|loader| {
                loaders.definitions(loader.id, self.descriptor).find(|&class| self.linker.is_present(class))
            })
            .collect();
        if holders.is_empty() {
            return Vec::new();
        }
        let searched = search_order(loaders, self.loader, Some(&self.dex_name));
        let asked = loaders[self.loader].name();
        let unseen = holders.into_iter().filter(|&class| !searched.contains(&loaders.loader_of(class)));
        unseen
            .map(|class| {
                let holder = &loaders[loaders.loader_of(class)];
                let place = format!(
                    "{} is in {}, in loader {}",
                    self.name,
                    Location::of(loaders, class),
                    holder.name()
                );
                self.hidden_by_rule(&place, holder.id, &searched).unwrap_or_else(|| {
                    let text = format!("{place}, {}", relation(loaders, self.loader, holder.id));
                    Hint::new("other-loader", text).fix(format!(
                        "load it through {} (--from {0}), or move it to a loader that {asked} asks",
                        holder.name()
                    ))
                })
            })
            .collect()
    }

    /// A custom step that would have led to `holder`, had it applied or been reached.
    fn hidden_by_rule(&self, place: &str, holder: LoaderId, searched: &[LoaderId]) -> Option<Hint> {
        let (loaders, package) = (self.linker.loaders, crate::java::names::package(&self.dex_name));
        let on_the_way = search_order(loaders, self.loader, None);
        let mut customs = [self.loader]
            .into_iter()
            .chain(searched.iter().copied())
            .chain(on_the_way)
            .map(|id| &loaders[id]);
        customs.find_map(|loader| {
            let steps = loader.spec.lookup.as_ref()?.iter().enumerate();
            let leads_there = |from| match from {
                LookupSource::Own => loader.id == holder,
                LookupSource::Loader(id) => search_order(loaders, id, Some(&self.dex_name)).contains(&holder),
            };
            let stop = steps.clone().find(|(_, step)| step.is_final && step.applies_to(&self.dex_name));
            // Of a preset's steps, those with advice are the ones that the user can change.
            let leading = steps.filter(|(_, step)| leads_there(step.from));
            let (position, step) = leading.min_by_key(|(_, step)| step.advice.is_none())?;
            let own_advice = |advice| Some(advice).filter(|_| loader.spec.preset.is_none());
            let name = loader.name();
            if let Some((stop, _)) = stop.filter(|&(stop, _)| stop < position) {
                let text = format!(
                    "{place}, but step {} of {name}'s lookup matches it first, and is final",
                    stop + 1
                );
                let advice = own_advice("narrow that step's match, or put the class where that step looks");
                return Some(
                    Hint::new("hidden-by-rule", text)
                        .fix(advice.unwrap_or("put the class where that step looks")),
                );
            }
            let patterns: Vec<_> = step.patterns.iter().flatten().map(ToString::to_string).collect();
            let scope = if patterns.is_empty() {
                "no name".to_owned()
            } else {
                format!("only {}", patterns.join(", "))
            };
            let advice =
                step.advice.as_deref().or(own_advice("add \"package:{package}\" to that step's match"));
            let text = format!(
                "{place}, but step {} of {name}'s lookup, which leads there, matches {scope}",
                position + 1
            );
            let fix =
                advice.map(|advice| advice.replace("{class}", &self.dex_name).replace("{package}", package));
            Some(Hint { fix, ..Hint::new("hidden-by-rule", text) })
        })
    }

    fn on_the_platform(&self) -> Option<Hint> {
        let (name, api, index) = (&self.name, self.linker.api(), table::find(self.descriptor)?);
        let (outline, on_boot_path) = (table::class(index), table::on_boot_path(index));
        if self.linker.loaders.is_jvm() {
            return Some(Hint::new(
                "android-only",
                format!("{name} is a class of Android, and this is a desktop JVM"),
            ));
        }
        if let Tier::Library(library) = table::tier(index)
            && api.has(outline.levels())
            && !api.has(on_boot_path)
        {
            let once = on_boot_path
                .iter()
                .next_back()
                .map(|last| format!("; it was on the boot class path up to API {last}"));
            let text = format!(
                "{name} is in the platform's library {library}, which this loader lacks{}",
                once.unwrap_or_default()
            );
            let fix = format!(
                "add <uses-library android:name=\"{library}\" android:required=\"false\"/> to <application>"
            );
            return Some(Hint::new("uses-library", text).fix(fix));
        }
        Some(match outline.since() {
            since if since > api.level() => Hint::new_api(name, since, outline.is_since_approximate()),
            _ if api.has(on_boot_path) => {
                Hint::new("other-boot", format!("devices of API {api} have {name}, but --boot does not"))
            }
            _ => match outline.levels().iter().next_back() {
                Some(last) => {
                    Hint::new("removed-api", format!("{name} is on the platform only up to API {last}"))
                }
                None => Hint::new("removed-api", format!("{name} left the platform before API {api}")),
            },
        })
    }

    fn removed_by_r8(&self) -> Option<Hint> {
        let mappings = names::visible_mappings(self.linker.loaders, self.loader);
        let mapping = mappings.into_iter().find(|mapping| mapping.was_removed(&self.name))?;
        let text = format!("{} says that R8 inlined {} or merged it away", mapping.path(), self.name);
        Some(Hint::new("removed-by-r8", text).fix(format!("add the rule: -keep class {}", self.name)))
    }

    /// Others of the JDK's packages, such as those under `javax`, also come as libraries.
    fn is_in_jdk_only_package(&self) -> bool {
        ["java.", "jdk.", "sun."].iter().any(|root| self.dex_name.starts_with(root))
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
        if !loaders.is_jvm()
            && self.is_in_jdk_only_package()
            && boot::jvm_stand_in(self.descriptor) == StandIn::Unknown
        {
            return Hint::new(
                "desktop-java",
                format!("{name} is in a package of desktop Java, and Android does not have it"),
            )
            .fix("use an Android build of the library, or keep this code from running on Android");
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

impl UnloadedCode {
    fn get<'s>(
        &'s self,
        loaders: &'s ClassLoaders,
    ) -> impl Iterator<Item = (&'s Unloaded, &'s HashSet<DescriptorBuf>)> {
        let unloaded = || loaders.iter().flat_map(|loader| &loader.path_list.unloaded);
        let defined = |unloaded: &Unloaded| {
            let files =
                unloaded.dropped.iter().flat_map(|dropped| unloaded.input.unchecked_dex_files(dropped));
            // Nothing has checked these files: a name may run on for megabytes.
            let is_name =
                |descriptor: &Descriptor<'_>| descriptor.0.len() <= crate::limits::classes::SUGGESTED_NAME;
            files
                .flat_map(|dex| {
                    dex.class_defs()
                        .map(|it| it.descriptor())
                        .take_while(is_name)
                        .map(Descriptor::to_buf)
                        .collect::<Vec<_>>()
                })
                .collect()
        };
        unloaded().zip(self.0.get_or_init(|| unloaded().map(defined).collect()))
    }
}

/// What `other` is to `loader`, which never asks it.
fn relation(loaders: &ClassLoaders, loader: LoaderId, other: LoaderId) -> String {
    let descends = |from: LoaderId, to| {
        std::iter::successors(loaders[from].parent(), |&id: &LoaderId| loaders[id].parent())
            .any(|id| id == to)
    };
    let name = loaders[loader].name();
    if descends(other, loader) {
        format!("a child of {name}; a loader never asks its children")
    } else if loaders[other].parent() == loaders[loader].parent() {
        format!("a sibling of {name}; siblings do not see each other")
    } else {
        format!("which {name} never asks")
    }
}
