//! Whether a named class or method is in the profile.

use serde::Serialize;

use super::Dexopt;
use super::coverage::entry_of;
use crate::Error;
use crate::explain::{Location, names};
use crate::linker::ClassId;
use crate::platform::Api;
use crate::profile::{DexProfile, Hotness};
use crate::runtime::Runtime;

/// What the profile says of a class, or of its methods of one name.
#[derive(Clone, Debug, Serialize)]
pub struct ProfiledRecord<'a> {
    /// The release that is emulated.
    pub api: Api,
    /// What was asked for.
    pub name: String,
    /// The class's binary name, in the source.
    pub class: String,
    /// The method that was asked for, if one was: `run` or `run(I)V`.
    pub method: Option<String>,
    /// Where the definition is that the asked loader uses.
    #[serde(flatten)]
    pub location: Location<'a>,
    /// For a class, whether the profile lists it; for a method, whether any overload is hot.
    pub profiled: bool,
    /// Why no profile applies, if none does.
    pub reason: Option<String>,
    /// The methods that were asked for, or all of the class's that have code.
    pub methods: Vec<ProfiledMethod>,
}

/// What the profile says of one method.
#[derive(Clone, Debug, Serialize)]
pub struct ProfiledMethod {
    /// `run(I)V`, in the source.
    pub method: String,
    /// Whether it is compiled ahead of time.
    pub hot: bool,
    /// Whether it runs during start-up.
    pub startup: bool,
    /// Whether it runs afterwards.
    pub post_startup: bool,
}

/// The ways to read a name, as a class and maybe a method. `a.b.c` can be either.
fn readings(typed: &str) -> Vec<(&str, Option<&str>)> {
    if let Some((class, method)) = ["->", "#", "::"].iter().find_map(|mark| typed.split_once(mark)) {
        return vec![(class, Some(method))];
    }
    let head = typed.split('(').next().unwrap_or(typed);
    let as_method = head.rfind('.').map(|dot| (&typed[..dot], Some(&typed[dot + 1..])));
    (head == typed).then_some((typed, None)).into_iter().chain(as_method).collect()
}

impl<'a> Dexopt<'a> {
    /// Looks up each of `com.Foo`, `com.Foo.run`, `com.Foo.run(I)V` or `Lcom/Foo;->run(I)V`.
    ///
    /// A name that the asked loader cannot load is an [`Error::Usage`].
    pub fn look_up(&self, names: &[String]) -> Vec<Result<ProfiledRecord<'a>, Error>> {
        let mut runtime = Runtime::new(self.app);
        names.iter().map(|name| self.profiled(&mut runtime, name.trim())).collect()
    }

    fn profiled(&self, runtime: &mut Runtime<'a>, typed: &str) -> Result<ProfiledRecord<'a>, Error> {
        let found = readings(typed).into_iter().find_map(|(class, method)| {
            let name = runtime.class_name(runtime.asked, class);
            Some((runtime.load_class(runtime.asked, &name).ok()?, name.source, method))
        });
        let unknown = || Error::Usage(format!("`{typed}` names no class that loads; find-class says why"));
        let (id, class, wanted) = found.ok_or_else(unknown)?;
        let (linker, part) = (&runtime.linker, self.part_for(id));
        let methods = linker.methods(id).filter_map(|method| {
            let name = names::method(linker, method);
            let is_wanted = wanted.map_or(linker.code(method).is_some(), |wanted| {
                name.strip_prefix(wanted).is_some_and(|rest| wanted.contains('(') || rest.starts_with('('))
            });
            let hotness =
                part.as_ref().ok().zip(linker.method_index(method)).map(|(part, index)| part.hotness(index));
            let [hot, startup, post_startup] = [Hotness::HOT, Hotness::STARTUP, Hotness::POST_STARTUP]
                .map(|flag| hotness.is_some_and(|hotness| hotness.contains(flag)));
            is_wanted.then_some(ProfiledMethod { method: name, hot, startup, post_startup })
        });
        let methods: Vec<_> = methods.collect();
        let profiled = match (wanted, &part, linker.class(id).class_def()) {
            (Some(wanted), ..) if methods.is_empty() => {
                return Err(Error::Usage(format!("{class} declares no method `{wanted}`")));
            }
            (None, Ok(part), Some(definition)) => part.has_class(definition.class()),
            _ => methods.iter().any(|method| method.hot),
        };
        let (name, location) = (typed.to_owned(), Location::of(linker.loaders, id));
        Ok(ProfiledRecord {
            api: linker.api(),
            name,
            class,
            method: wanted.map(str::to_owned),
            location,
            profiled,
            reason: part.err(),
            methods,
        })
    }

    /// The part of a profile that is about the dex file of `class`, or why there is none.
    fn part_for(&self, class: ClassId) -> Result<&DexProfile, String> {
        let source = self.app.loaders.source_of(class);
        let subject = source.and_then(|source| {
            let mut subjects = self.subjects.iter();
            let subject = subjects.find(|it| it.loader.id == source.loader && it.index == source.element)?;
            Some((subject, source.opened_dex()?))
        });
        let (subject, opened) = subject.ok_or("it is not part of the app's own code")?;
        let (_, profile) =
            subject.profile.as_ref().ok_or_else(|| format!("{} has no profile", opened.path))?;
        let profile = profile.as_ref().map_err(|error| format!("the profile is ignored, as {error}"))?;
        let entry = entry_of(opened);
        let parts = profile.dex_files.iter().filter(|part| part.entry() == entry);
        let part = parts.min_by_key(|part| part.checksum != opened.location_checksum);
        let part = part.ok_or_else(|| format!("the profile says nothing of {entry}"))?;
        part.mismatch(Some((&opened.dex, opened.location_checksum))).map_or(Ok(part), Err)
    }
}
