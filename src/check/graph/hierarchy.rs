//! What the class hierarchy implies: which methods answer a call, and which the platform calls.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use smallvec::SmallVec;

use super::{Link, Node};
use crate::Error;
use crate::boot::BootClassPath;
use crate::check::loading::{Loading, LossReason};
use crate::check::program::{ClassNo, MethodNo, Program, Release};
use crate::java::AccessFlags;
use crate::limits::check::{INHERITED_METHODS, INHERITED_PER_METHOD};
use crate::linker::{Class, Method, ReferenceFault};
use crate::loader::{ClassId, LoaderId};
use crate::platform::{Api, Levels};

#[derive(Default)]
pub struct Hierarchy {
    pub links: Vec<Link>,
    /// The methods that override one of the platform's, with the releases that have that one.
    pub callbacks: Vec<(MethodNo, Levels)>,
    pub unimplemented: Vec<Unimplemented>,
    /// By method.
    overridden: Vec<bool>,
}

/// A method that a concrete class has no usable body for.
pub struct Unimplemented {
    pub class: ClassNo,
    pub method: Method,
    pub fault: ReferenceFault,
    /// The release whose ids `method` and `fault` hold.
    pub api: Api,
    pub levels: Levels,
}

impl Hierarchy {
    pub fn new(program: &Program<'_>, loading: &Loading) -> Result<Self, Error> {
        let (work, allowed) =
            (AtomicUsize::new(0), INHERITED_METHODS + INHERITED_PER_METHOD * program.method_count());
        let is_allowed = || work.load(Relaxed) <= allowed;
        let add = |mut part: Self, class| {
            if let Some(release) = program.newest_of(loading.levels(class)).filter(|_| is_allowed()) {
                let (id, levels) = (program.id(release, class), loading.levels(class));
                let linked = release.linker.class(id);
                let mut subject =
                    Subject { program, release, class, id, linked, levels, work: 0, found: &mut part };
                subject.examine();
                if subject.work > 0 {
                    work.fetch_add(subject.work, Relaxed);
                }
            }
            part
        };
        let mut all = Self { overridden: vec![false; program.method_count()], ..Self::default() };
        for part in program.par_classes().fold(Self::default, add).collect::<Vec<_>>() {
            all.links.extend(part.links);
            all.callbacks.extend(part.callbacks);
            all.unimplemented.extend(part.unimplemented);
        }
        if !is_allowed() {
            return Err(Error::Limit("too many classes inherit thousands of methods each".into()));
        }
        for link in &all.links {
            if let Node::Call(method) = program.node(link.from) {
                all.overridden[method.index()] = true;
            }
        }
        for loss in &loading.losses {
            if let LossReason::Broken(culprit) = loss.reason {
                all.links.push(Link::new(program, Node::Init(loss.class), Node::Init(culprit), loss.levels));
            }
        }
        all.links.retain(|link| link.from != link.to);
        Ok(all)
    }

    pub fn is_overridden(&self, method: MethodNo) -> bool {
        self.overridden[method.index()]
    }
}

/// One class, on the newest release that loads it.
struct Subject<'s, 'a> {
    program: &'s Program<'a>,
    release: &'s Release<'a>,
    class: ClassNo,
    id: ClassId,
    linked: &'s Class<'a>,
    levels: Levels,
    /// Towards [`INHERITED_METHODS`].
    work: usize,
    found: &'s mut Hierarchy,
}

impl Subject<'_, '_> {
    fn examine(&mut self) {
        self.link_supertypes();
        if self.linked.is_interface() {
            return;
        }
        let (linker, superclass) = (&self.release.linker, self.linked.superclass);
        let inherited = superclass.map_or(0, |superclass| linker.class(superclass).interfaces.len());
        let (inherited, added) = self.linked.interfaces.split_at(inherited.min(self.linked.interfaces.len()));
        for method in linker.methods(self.id).filter(|method| !method.flags.is_direct()) {
            self.link_override(method, inherited);
        }
        for method in added.iter().flat_map(|&it| linker.methods(it)).filter(|it| !it.flags.is_direct()) {
            let answer = self.dispatch(method).and_then(|it| self.program.method_no(self.release, it));
            if let Some(answer) = answer {
                self.link_call(method, answer);
            }
        }
        if self.is_concrete(self.id) {
            self.check_inherited();
        }
    }

    fn link(&mut self, from: Node, to: Node) {
        self.found.links.push(Link::new(self.program, from, to, self.program.or_unchecked(self.levels)));
    }

    fn link_supertypes(&mut self) {
        let (program, release, class) = (self.program, self.release, self.class);
        for &supertype in self.linked.superclass.iter().chain(&self.linked.direct_interfaces) {
            let Some(supertype_no) = release.class_no(supertype) else { continue };
            self.link(Node::Made(class), Node::Made(supertype_no));
            let has_default = || release.linker.has_default_methods(supertype);
            if !self.linked.is_interface() && (Some(supertype) == self.linked.superclass || has_default()) {
                self.link(Node::Init(class), Node::Init(supertype_no));
            }
        }
        let is_initializer =
            |&method: &MethodNo| program.flags(method).is_static() && program.name(method).name == "<clinit>";
        // Direct methods are sorted by name, and few names come before this one.
        if let Some(initializer) = program.methods(class).find(is_initializer) {
            self.link(Node::Init(class), Node::Run(initializer));
        }
    }

    /// A call of the nearest method above reaches this one, and that method has the calls of those above it.
    fn link_override(&mut self, method: Method, inherited_interfaces: &[ClassId]) {
        let (release, linker) = (self.release, &self.release.linker);
        let Some(own) = self.program.method_no(release, method) else { return };
        let overridden_in = |class| {
            let found =
                linker.redeclared(class, method, &mut { Levels::ALL }).filter(|it| !it.flags.is_direct());
            found.and_then(|found| self.program.method_no(release, found))
        };
        if let Some(nearest) = linker
            .superclasses(self.id)
            .skip(1)
            .take_while(|&it| release.class_no(it).is_some())
            .find_map(overridden_in)
        {
            return self.link(Node::Call(nearest), Node::Call(own));
        }
        let declared: SmallVec<[MethodNo; 4]> =
            inherited_interfaces.iter().copied().filter_map(overridden_in).collect();
        declared.into_iter().for_each(|called| self.link(Node::Call(called), Node::Call(own)));
        let levels = self.callback_levels(method);
        self.found.callbacks.extend((!levels.is_empty()).then_some((own, levels)));
    }

    /// The releases on which a supertype of the platform has such a method, and so may call this one.
    fn callback_levels(&self, method: Method) -> Levels {
        let linker = &self.release.linker;
        let mut supertypes = linker.superclasses(self.id).chain(self.linked.interfaces.iter().copied());
        // A device's own jars have no dates.
        let is_in_boot_dex = |class| {
            let linked = linker.class(class);
            linked.loader == LoaderId::BOOT
                && linked.class_def().is_some()
                && linker.redeclared(class, method, &mut { Levels::ALL }).is_some()
        };
        match matches!(linker.loaders.boot, BootClassPath::DexFiles(_)) && supertypes.any(is_in_boot_dex) {
            true => Levels::ALL,
            false => linker.levels_of_member(self.id, linker.method_name(method)),
        }
    }

    fn link_call(&mut self, called: Method, answer: MethodNo) {
        match self.program.method_no(self.release, called) {
            Some(called) => self.link(Node::Call(called), Node::Call(answer)),
            None => self.found.callbacks.push((answer, self.callback_levels(called))),
        }
    }

    fn is_concrete(&self, class: ClassId) -> bool {
        !self.release.linker.class(class).flags.intersects(AccessFlags::ABSTRACT | AccessFlags::INTERFACE)
    }

    /// What the abstract classes just above leave to this one. A concrete one has answered for itself.
    fn check_inherited(&mut self) {
        let linker = &self.release.linker;
        let is_open = |&class: &ClassId| class == self.id || !self.is_concrete(class);
        let open: SmallVec<[ClassId; 8]> = linker.superclasses(self.id).take_while(is_open).collect();
        let count = |class: Option<ClassId>| class.map_or(0, |class| linker.class(class).interfaces.len());
        let settled = count(open.last().and_then(|&top| linker.class(top).superclass));
        let interfaces =
            self.linked.interfaces.get(settled..count(self.linked.superclass)).unwrap_or_default();
        for method in open.iter().chain(interfaces).flat_map(|&class| linker.methods(class)) {
            if !method.flags.is_direct() && (method.flags.is_abstract() || self.has_varying_flags(method)) {
                self.dispatch(method);
            }
        }
    }

    fn has_varying_flags(&self, method: Method) -> bool {
        let linker = &self.release.linker;
        linker.method_outline(method).is_some_and(|it| !(self.levels - it.flags(linker.api()).1).is_empty())
    }

    /// The body that a call runs on the newest release. Notes the releases that have none.
    fn dispatch(&mut self, method: Method) -> Option<Method> {
        let (program, linker) = (self.program, &self.release.linker);
        let newest = linker.dispatch(self.id, method);
        self.work +=
            if newest.result.is_ok() || !self.is_concrete(self.id) { 1 } else { INHERITED_PER_METHOD };
        let is_own = newest.result.is_ok_and(|body| body.class == self.id);
        let is_settled = newest.result.is_ok()
            && (self.levels - newest.levels).is_empty()
            && !self.has_varying_flags(method);
        if is_own || is_settled || !self.is_concrete(self.id) {
            return match newest.result {
                Err(ReferenceFault::AbstractMethod { method, .. }) => Some(method),
                other => other.ok(),
            };
        }
        let (declaring, name, class) = (linker.class(method.class), linker.method_name(method), self.class);
        let answers = program.answers(self.levels, |release, levels| {
            let (linker, receiver) = (&release.linker, program.id(release, class));
            let declaring = linker.try_class(self.linked.loader, declaring.descriptor).within(levels).ok()?;
            let method = linker.declared_method(declaring, name, levels)?;
            Some((method, linker.dispatch(receiver, method).within(levels).err()?))
        });
        for it in answers {
            let (api, levels) = (it.release.linker.api(), it.levels);
            let unimplemented = |(method, fault)| Unimplemented { class, method, fault, api, levels };
            self.found.unimplemented.extend(it.answer.map(unimplemented));
        }
        newest.result.ok()
    }
}
