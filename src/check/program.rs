//! The code of one pass, numbered so that a class or member is the same on every release.
//!
//! A linker's ids depend on its loaders, which differ between releases by the platform's libraries.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::passes::{self, Pass};
use crate::Error;
use crate::boot::table;
use crate::dex::{ClassDef, ClassDefIdx, CodeItem, DexFile, EncodedMethod};
use crate::java::{AccessFlags, Descriptor};
use crate::linker::{self, DexCache, Linker, MemberName, Method};
use crate::loader::{ClassId, ClassLoader, ClassLoaders, ClassSource, Element, LoaderId};
use crate::platform::{Api, Levels};

macro_rules! numbers {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

numbers! {
    /// A class definition in a dex file outside the boot class path.
    ClassNo,
    /// A method that such a class declares.
    MethodNo,
    /// A field that such a class declares.
    FieldNo,
}

/// One dex file in one loader.
pub struct Unit<'a> {
    pub index: usize,
    pub dex: &'a DexFile,
    pub loader: &'a ClassLoader,
    pub element: &'a Element,
    source: &'a ClassSource,
    first_class: u32,
}

impl<'a> Unit<'a> {
    /// The file, as the user named it.
    pub fn path(&self) -> &'a str {
        passes::named_path(&self.element.path)
    }

    /// `app.apk`, `app.apk!classes2.dex`.
    pub fn location(&self) -> &'a str {
        self.source.opened_dex().map_or("", |opened| &opened.location)
    }

    pub fn classes(&self) -> impl Iterator<Item = ClassNo> + use<> {
        (self.first_class..self.first_class + self.dex.class_defs().len() as u32).map(ClassNo)
    }
}

pub struct Program<'a> {
    pub pass: &'a Pass,
    pub units: Vec<Unit<'a>>,
    /// By class, with one more for the end.
    first_members: Vec<(MethodNo, FieldNo)>,
    /// By method.
    methods: Vec<(ClassNo, EncodedMethod)>,
    /// By API level.
    releases: Vec<OnceLock<Release<'a>>>,
}

/// One release's view of the program.
pub struct Release<'a> {
    pub linker: Linker<'a>,
    /// By unit.
    sources: Vec<&'a ClassSource>,
    /// By source: its first class, if it is a unit.
    first_classes: Vec<Option<u32>>,
}

/// What some releases have in common.
pub struct Answered<'p, 'a, T> {
    pub answer: T,
    /// The newest of them, whose ids the answer holds.
    pub release: &'p Release<'a>,
    pub levels: Levels,
}

impl<'a> Program<'a> {
    pub fn new(pass: &'a Pass) -> Self {
        let loaders = &pass.processes[0].loaders;
        let (mut units, mut first_class) = (Vec::new(), 0);
        for (source, dex) in passes::code_of(loaders).filter_map(|source| Some((source, source.dex()?))) {
            let (loader, element) = (&loaders[source.loader], loaders.element_of(source));
            units.push(Unit { index: units.len(), dex, loader, element, source, first_class });
            first_class += dex.class_defs().len() as u32;
        }
        let (mut first_members, mut methods, mut fields) = (Vec::new(), Vec::new(), 0u32);
        for (class, class_def) in (0..).zip(units.iter().flat_map(|unit| unit.dex.class_defs())) {
            first_members.push((MethodNo(methods.len() as u32), FieldNo(fields)));
            let data = class_def.data();
            methods.extend(data.methods().map(|method| (ClassNo(class), method)));
            fields += data.static_fields + data.instance_fields;
        }
        first_members.push((MethodNo(methods.len() as u32), FieldNo(fields)));
        let releases = (0..=Api::NEWEST.level()).map(|_| OnceLock::new()).collect();
        Self { pass, units, first_members, methods, releases }
    }

    /// Refuses code whose findings could dwarf it, naming the first such file.
    pub fn check_expansion(&self) -> Result<(), Error> {
        let refusal =
            self.units.par_iter().find_map_first(|unit| unit.dex.check_expansion(unit.location()).err());
        refusal.map_or(Ok(()), Err)
    }

    /// The releases that are being checked.
    pub fn levels(&self) -> Levels {
        self.pass.levels
    }

    /// `levels`, and all that are not being checked: guards are followed over those too, to tell code
    /// that runs only on other releases from code that nothing calls.
    pub fn or_unchecked(&self, levels: Levels) -> Levels {
        levels | !self.levels()
    }

    /// The loaders of the newest release.
    pub fn loaders(&self) -> &'a ClassLoaders {
        &self.pass.processes[0].loaders
    }

    /// A release that is not being checked gets the loaders of the newest that is.
    pub fn release(&self, api: Api) -> &Release<'a> {
        self.releases[api.level() as usize].get_or_init(|| {
            let process = self.pass.processes.iter().find(|process| api.has(process.levels));
            let loaders = process.map_or(self.loaders(), |process| &process.loaders);
            let sources: Vec<_> = passes::code_of(loaders).collect();
            let mut first_classes = vec![None; loaders.sources().len()];
            for (source, unit) in sources.iter().zip(&self.units) {
                first_classes[source.id.index()] = Some(unit.first_class);
            }
            Release { linker: Linker::at(loaders, api), sources, first_classes }
        })
    }

    /// Gives up what the linkers of these releases have worked out, for the caller to free.
    pub fn take_releases(&mut self, levels: Levels) -> Vec<Release<'a>> {
        levels.iter().filter_map(|api| self.releases[api.level() as usize].take()).collect()
    }

    pub fn take_older_releases(&mut self) -> Vec<Release<'a>> {
        self.take_releases(!Levels::since(self.loaders().device.api.level()))
    }

    pub fn newest_of(&self, levels: Levels) -> Option<&Release<'a>> {
        Some(self.release(levels.iter().next_back()?))
    }

    /// The release whose words a finding has.
    pub fn oldest_of(&self, levels: Levels) -> &Release<'a> {
        self.release(levels.iter().next().unwrap_or_default())
    }

    /// Asks as few releases as it takes to cover `levels`. `ask` narrows the set that it is given to
    /// where its answer holds.
    pub fn answers<'p, T>(
        &'p self,
        mut levels: Levels,
        mut ask: impl FnMut(&'p Release<'a>, &mut Levels) -> T,
    ) -> impl Iterator<Item = Answered<'p, 'a, T>> {
        std::iter::from_fn(move || {
            let (release, mut holds) = (self.newest_of(Some(levels).filter(|it| !it.is_empty())?)?, levels);
            let answer = ask(release, &mut holds);
            holds |= Levels::only(release.linker.api());
            levels = levels - holds;
            Some(Answered { answer, release, levels: holds })
        })
    }

    pub fn class_count(&self) -> usize {
        self.first_members.len() - 1
    }

    pub fn method_count(&self) -> usize {
        self.methods.len()
    }

    pub fn field_count(&self) -> usize {
        self.first_members[self.class_count()].1.index()
    }

    pub fn par_classes(&self) -> impl IndexedParallelIterator<Item = ClassNo> + use<> {
        (0..self.class_count() as u32).into_par_iter().map(ClassNo)
    }

    pub fn unit(&self, class: ClassNo) -> &Unit<'a> {
        &self.units[self.units.partition_point(|unit| unit.first_class <= class.0) - 1]
    }

    pub fn class_def(&self, class: ClassNo) -> ClassDef<'a> {
        let unit = self.unit(class);
        unit.dex.class_def(ClassDefIdx(class.0 - unit.first_class))
    }

    pub fn descriptor(&self, class: ClassNo) -> Descriptor<'a> {
        self.class_def(class).descriptor()
    }

    pub fn loader_of(&self, class: ClassNo) -> LoaderId {
        self.unit(class).loader.id
    }

    /// Direct methods, then virtual ones.
    pub fn methods(&self, class: ClassNo) -> impl Iterator<Item = MethodNo> + use<> {
        self.method_range(class).map(MethodNo)
    }

    fn method_range(&self, class: ClassNo) -> Range<u32> {
        self.first_members[class.index()].0.0..self.first_members[class.index() + 1].0.0
    }

    pub fn class_of(&self, method: MethodNo) -> ClassNo {
        self.methods[method.index()].0
    }

    /// Its place among its class's methods.
    pub fn position(&self, method: MethodNo) -> u32 {
        method.0 - self.method_range(self.class_of(method)).start
    }

    pub fn encoded(&self, method: MethodNo) -> EncodedMethod {
        self.methods[method.index()].1
    }

    pub fn flags(&self, method: MethodNo) -> AccessFlags {
        self.encoded(method).flags
    }

    pub fn code(&self, method: MethodNo) -> Option<CodeItem<'a>> {
        self.encoded(method).code(self.unit(self.class_of(method)).dex)
    }

    pub fn name(&self, method: MethodNo) -> MemberName<'a> {
        MemberName::of_method(self.unit(self.class_of(method)).dex, self.encoded(method).index)
    }

    pub fn declared_method(&self, class: ClassNo, name: MemberName<'_>) -> Option<MethodNo> {
        self.methods(class).find(|&method| self.name(method).matches(name))
    }

    /// The class that declares a field, and the field's place in it.
    pub fn field_place(&self, field: FieldNo) -> (ClassNo, usize) {
        let class = self.first_members.partition_point(|first| first.1 <= field) - 1;
        (ClassNo(class as u32), field.index() - self.first_members[class].1.index())
    }

    pub fn is_static(&self, field: FieldNo) -> bool {
        let (class, position) = self.field_place(field);
        position < self.class_def(class).data().static_fields as usize
    }

    /// The linker's name for a class.
    pub fn id(&self, release: &Release<'a>, class: ClassNo) -> ClassId {
        let unit = self.unit(class);
        release.sources[unit.index].class_id(class.0 - unit.first_class)
    }

    pub fn handle(&self, release: &Release<'a>, method: MethodNo) -> Method {
        let class = self.id(release, self.class_of(method));
        Method { class, position: self.position(method), flags: self.flags(method) }
    }

    pub fn dex_cache<'r>(&self, release: &'r Release<'a>, class: ClassNo) -> Option<DexCache<'r, 'a>> {
        release.linker.dex_cache(self.id(release, class))
    }

    /// `None` for a method of the platform.
    pub fn method_no(&self, release: &Release<'a>, method: Method) -> Option<MethodNo> {
        Some(MethodNo(self.first_members[release.class_no(method.class)?.index()].0.0 + method.position))
    }

    /// `None` for a field of the platform.
    pub fn field_no(&self, release: &Release<'a>, field: linker::Field) -> Option<FieldNo> {
        Some(FieldNo(self.first_members[release.class_no(field.class)?.index()].1.0 + field.position))
    }
}

impl Release<'_> {
    /// `None` for an array, or a class of the platform.
    #[inline]
    pub fn class_no(&self, class: ClassId) -> Option<ClassNo> {
        let source = self.linker.loaders.source_of(class).filter(|_| !class.is_array())?;
        Some(ClassNo(self.first_classes[source.id.index()]? + source.index_of(class)))
    }
}

impl Program<'_> {
    /// Whether D8 made the class to stand for one of the platform's, on the releases that lack it.
    pub fn is_stub(&self, class: ClassNo) -> bool {
        let class_def = self.class_def(class);
        class_def.flags().contains(AccessFlags::SYNTHETIC) && table::find(class_def.descriptor()).is_some()
    }
}
