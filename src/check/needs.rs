//! What a test APK or a plugin needs from its host, which the host's shrinker must keep.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use indexmap::IndexSet;

use super::passes;
use super::program::{Program, Release, Unit};
use super::rules::missing_class;
use crate::Error;
use crate::boot::table;
use crate::dex::{FieldIdx, MethodIdx, TypeIdx};
use crate::explain::{names, search_order};
use crate::java::Descriptor;
use crate::linker::MemberName;
use crate::loader::{ClassId, LoaderId};
use crate::package::InstalledApp;
use crate::platform::Levels;
use crate::setup::Target;

/// What guest code uses of its host.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HostNeeds {
    /// The files whose code is the guest's: a test APK, a patch, or the elements of a child loader.
    pub guests: Vec<String>,
    /// Sorted by class.
    pub classes: Vec<Need>,
}

/// A class that the host has, or that nothing has, and the members of it that a guest uses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Need {
    /// Its binary name in the source.
    pub class: String,
    /// Sorted, fields first.
    pub members: Vec<NeededMember>,
}

/// A member, with names and types as Java source has them (`int`, `java.lang.String[]`).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum NeededMember {
    Field {
        name: String,
        field_type: String,
    },
    /// A constructor is named `<init>` and returns `void`.
    Method {
        name: String,
        parameters: Vec<String>,
        return_type: String,
    },
}

/// Lists what the guests of `target` need from their hosts, on the device that it was opened for.
///
/// Unlike a check, it goes by the pools: a shrinker must leave alone every name that a guest holds.
pub fn host_needs(target: &Target) -> Result<HostNeeds, Error> {
    let device = target.device();
    let (mut guests, mut needs) = (IndexSet::new(), BTreeMap::new());
    for pass in passes::open(target, &device, Levels::only(device.api))? {
        let program = Program::new(&pass);
        program.check_expansion()?;
        let release = program.release(device.api);
        for unit in program.units.iter().filter(|unit| is_guest(&program, unit)) {
            guests.insert(unit.path().to_owned());
            Guest { program: &program, release, unit, needs: &mut needs }.collect();
        }
    }
    let classes = needs.into_iter().map(|(class, members)| Need { class, members: Vec::from_iter(members) });
    Ok(HostNeeds { guests: guests.into_iter().collect(), classes: classes.collect() })
}

fn is_guest(program: &Program<'_>, unit: &Unit<'_>) -> bool {
    let holds = |app: &InstalledApp| app.apks.iter().any(|apk| apk.path() == unit.path());
    let is_test = matches!(&unit.loader.spec.apps[..], [test, _, ..] if holds(test));
    let asked = search_order(program.loaders(), unit.loader.id, None);
    // The splits of one app are shrunk together.
    let is_host = |other: &Unit<'_>| {
        other.loader.id != unit.loader.id
            && asked.contains(&other.loader.id)
            && !other.loader.spec.apps.iter().any(|app| holds(app))
    };
    is_test || unit.element.is_patch || program.units.iter().any(is_host)
}

/// One dex file of a guest.
struct Guest<'g, 'a> {
    program: &'g Program<'a>,
    release: &'g Release<'a>,
    unit: &'g Unit<'a>,
    needs: &'g mut BTreeMap<String, BTreeSet<NeededMember>>,
}

impl Guest<'_, '_> {
    fn collect(&mut self) {
        let (dex, header) = (self.unit.dex, self.unit.dex.header());
        for index in (0..header.type_ids.size).map(TypeIdx) {
            self.need(dex.descriptor(index).element(), None);
        }
        for index in (0..header.field_ids.size).map(FieldIdx) {
            self.need(dex.descriptor(dex.field_id(index).class), Some(MemberName::of_field(dex, index)));
        }
        for index in (0..header.method_ids.size).map(MethodIdx) {
            self.need(dex.descriptor(dex.method_id(index).class), Some(MemberName::of_method(dex, index)));
        }
    }

    fn need(&mut self, class: Descriptor<'_>, member: Option<MemberName<'_>>) {
        let (linker, loader) = (&self.release.linker, self.unit.loader.id);
        if class.internal_name().is_none() {
            return;
        }
        match (linker.try_class(loader, class).result, member) {
            (Ok(id), Some(member)) => {
                self.holders(id, member).into_iter().for_each(|it| self.add_loaded(it, Some(member)))
            }
            (Ok(id), None) if self.is_hosts(id) => self.add_loaded(id, None),
            (Err(_), _) if table::find(class).is_none() && !missing_class::is_java(&class.binary_name()) => {
                match linker.loaders.definitions(loader, class).next().filter(|&own| !self.is_hosts(own)) {
                    None => self.add(class, None, member),
                    // Its own class, which does not link: the member may be one of a supertype that is gone.
                    Some(own) => self.add_to_supertypes(own, member),
                }
            }
            _ => {}
        }
    }

    fn add_to_supertypes(&mut self, own: ClassId, member: Option<MemberName<'_>>) {
        let Some((class, member)) = self.release.class_no(own).zip(member) else { return };
        let class_def = self.program.class_def(class);
        let supertypes = class_def.superclass().into_iter().chain(class_def.interfaces().iter());
        for supertype in supertypes.map(|index| class_def.dex.descriptor(index)) {
            let is_gone = self.release.linker.try_class(self.unit.loader.id, supertype).result.is_err();
            if is_gone && !member.name.0.starts_with(b"<") && table::find(supertype).is_none() {
                self.add(supertype, None, Some(member));
            }
        }
    }

    fn is_hosts(&self, class: ClassId) -> bool {
        let is_foreign =
            |unit: &Unit<'_>| unit.loader.id != self.unit.loader.id || !is_guest(self.program, unit);
        self.release.class_no(class).is_some_and(|class| is_foreign(self.program.unit(class)))
    }

    /// The host's classes that declare a member which is named through `class`, or which it overrides.
    /// If nothing declares it, the host's nearest class is taken to have lost it.
    fn holders(&self, class: ClassId, member: MemberName<'_>) -> Vec<ClassId> {
        let linker = &self.release.linker;
        let declares = |&holder: &ClassId| match member.is_field() {
            true => linker.find_field(holder, member).result.is_ok_and(|field| field.class == holder),
            false => linker.declared_method(holder, member, &mut { Levels::ALL }).is_some(),
        };
        let reach = if member.name.0.starts_with(b"<") { 1 } else { usize::MAX };
        let supertypes =
            || linker.superclasses(class).chain(linker.class(class).interfaces.iter().copied()).take(reach);
        match supertypes().filter(declares).collect::<Vec<_>>() {
            none if none.is_empty() => supertypes().find(|&it| self.is_hosts(it)).into_iter().collect(),
            declaring => declaring.into_iter().filter(|&it| self.is_hosts(it)).collect(),
        }
    }

    fn add_loaded(&mut self, class: ClassId, member: Option<MemberName<'_>>) {
        let loaders = self.release.linker.loaders;
        self.add(loaders.element_descriptor(class), Some(loaders.loader_of(class)), member);
    }

    fn add<'d>(&mut self, class: Descriptor<'d>, defining: Option<LoaderId>, member: Option<MemberName<'d>>) {
        let (loaders, loader) = (self.release.linker.loaders, defining.unwrap_or(self.unit.loader.id));
        let source = |descriptor| names::named_class(loaders, loader, descriptor);
        let needed = member.map(|member| {
            let name = names::member(names::mapping(loaders, loader), class, member);
            NeededMember::new(&name, member, source)
        });
        self.needs.entry(source(class)).or_default().extend(needed);
    }
}

impl NeededMember {
    /// `in_source` is `run(I)V` or `count`, and `source` gives a type's name in the source.
    pub(super) fn new<'d>(
        in_source: &str,
        member: MemberName<'d>,
        source: impl Fn(Descriptor<'d>) -> String,
    ) -> Self {
        let (name, result) =
            (in_source.split('(').next().unwrap_or_default().to_owned(), source(member.signature.result()));
        match member.is_field() {
            true => Self::Field { name, field_type: result },
            false => Self::Method {
                name,
                parameters: member.signature.parameters().map(source).collect(),
                return_type: result,
            },
        }
    }
}

/// As a keep rule lists it: `void run(int);`.
impl fmt::Display for NeededMember {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field { name, field_type } => write!(f, "{field_type} {name};"),
            Self::Method { name, parameters, .. } if name == "<init>" => {
                write!(f, "{name}({});", parameters.join(", "))
            }
            Self::Method { name, parameters, return_type } => {
                write!(f, "{return_type} {name}({});", parameters.join(", "))
            }
        }
    }
}
