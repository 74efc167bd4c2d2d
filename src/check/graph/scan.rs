//! Reads every instruction once: what it leads to, and on which releases it does not resolve.

use foldhash::HashMap;

use super::code::{Buffers, NO_PC};
use super::{ClassCode, Fault, Node};
use crate::Error;
use crate::check::entries::Resources;
use crate::check::guards::{Flow, Guard, Guards, Handlers, Intrinsic, Intrinsics, When};
use crate::check::loading::{self, Loading};
use crate::check::program::{ClassNo, MethodNo, Program, Release};
use crate::dex::instruction::{Instruction, InvokeKind, Op};
use crate::dex::{CallSiteIdx, CodeItem, DexFile, EncodedValue, TypeIdx};
use crate::linker::{Answer, DexCache, Failure, History, Reference, Target, Unresolved};
use crate::loader::ClassId;
use crate::platform::{Api, Levels};

/// Scans classes, one after another.
pub struct Scanner<'s, 'a> {
    program: &'s Program<'a>,
    loading: &'s Loading,
    intrinsics: &'s [Intrinsics],
    resources: &'s Resources,
    guards: &'s Guards<'a>,
    /// What is behind each class that did not load, by unit and release.
    misses: HashMap<(usize, TypeIdx, Api), Miss>,
    out: Buffers,
}

#[derive(Clone, Copy)]
enum Miss {
    Absent,
    /// It is there, and this definition keeps it from linking.
    Broken(ClassNo),
    /// It is there, and has a finding of its own.
    Reported,
}

/// The class that is being scanned, on the newest release that loads it.
struct Here<'s, 'a> {
    class: ClassNo,
    id: ClassId,
    unit: usize,
    release: &'s Release<'a>,
    cache: DexCache<'s, 'a>,
    levels: Levels,
}

/// One instruction.
#[derive(Clone, Copy)]
struct Site {
    method: MethodNo,
    instruction: Instruction,
    guard: Guard,
}

impl<'s, 'a> Scanner<'s, 'a> {
    pub fn new(
        (program, loading, resources): (&'s Program<'a>, &'s Loading, &'s Resources),
        intrinsics: &'s [Intrinsics],
        guards: &'s Guards<'a>,
    ) -> Self {
        Self {
            program,
            loading,
            intrinsics,
            resources,
            guards,
            misses: HashMap::default(),
            out: Buffers::default(),
        }
    }

    pub fn scan(&mut self, class: ClassNo) -> Result<ClassCode, Error> {
        let (program, levels) = (self.program, self.loading.levels(class));
        let here = program.newest_of(levels).and_then(|release| {
            let (id, unit) = (program.id(release, class), program.unit(class).index);
            Some(Here { class, id, unit, release, cache: release.linker.dex_cache(id)?, levels })
        });
        for method in program.methods(class) {
            self.link_to_class(method, class);
            if let Some(here) = &here
                && let Some(code) = program.encoded(method).code(here.cache.dex)
            {
                self.scan_method(here, method, code, self.guards.flows.get(&method))?;
            }
            self.out.end_method();
        }
        Ok(self.out.take(program.methods(class).next().map_or(0, |first| first.0)))
    }

    /// A static method runs only once its class is initialized. This one edge saves each call from having it.
    fn link_to_class(&mut self, method: MethodNo, class: ClassNo) {
        let flags = self.program.flags(method);
        if flags.is_static() && !flags.is_constructor() && self.always_loads(class) {
            self.out.edge(self.program.slot(Node::Init(class)), NO_PC, Guard::NONE);
        }
    }

    /// A class that does not is needed by its users, and not by its own methods, which cannot run without it.
    fn always_loads(&self, class: ClassNo) -> bool {
        self.loading.levels(class) == self.program.levels()
    }

    fn scan_method(
        &mut self,
        here: &Here<'s, 'a>,
        method: MethodNo,
        code: CodeItem<'a>,
        flow: Option<&Flow<'a>>,
    ) -> Result<(), Error> {
        let dex = here.cache.dex;
        let mut handlers = (code.tries().len() > 0).then(|| Handlers::new(dex, code));
        if handlers
            .as_ref()
            .is_some_and(|it| code.all_handlers().any(|handler| it.taken_by(handler).is_about_linking()))
        {
            self.out.probing.push(method);
        }
        let loads = When::on(self.program.or_unchecked(here.levels));
        for instruction in code.instructions() {
            let (reference, resource) =
                (Reference::of(instruction, dex), self.resources.used_by(here.unit, &code, instruction));
            if reference.is_none() && resource.is_none() {
                continue;
            }
            let when = flow.map_or(loads, |flow| flow.when(instruction.pc) & loads);
            let caught = handlers.as_mut().map_or(Guard::NONE.caught, |it| it.caught_at(instruction.pc));
            let site = Site { method, instruction, guard: Guard { when, caught } };
            if let Some(resource) = resource {
                self.edge(site, Node::Resource(resource), Levels::ALL);
            }
            if let Some(reference) = reference {
                self.resolve(here, site, reference)?;
            }
            if instruction.op() == Op::InvokeCustom {
                handles_of(dex, instruction).try_for_each(|reference| self.resolve(here, site, reference))?;
            }
        }
        Ok(())
    }

    #[inline]
    fn resolve(&mut self, here: &Here<'s, 'a>, site: Site, reference: Reference) -> Result<(), Error> {
        let program = self.program;
        let Answer { result, levels } = here.cache.resolve(here.id, reference);
        let (holds, rest) = (levels & here.levels, here.levels - levels);
        self.record(here, site, reference, (result, here.release, holds))?;
        let answers = program.answers(rest, |release, levels| {
            let id = program.id(release, here.class);
            release.linker.dex_cache(id).map(|cache| cache.resolve(id, reference).within(levels))
        });
        for it in answers {
            it.answer
                .map(|result| self.record(here, site, reference, (result, it.release, it.levels)))
                .transpose()?;
        }
        Ok(())
    }

    #[inline]
    fn record(
        &mut self,
        here: &Here<'s, 'a>,
        site: Site,
        reference: Reference,
        (result, release, levels): (Result<Target, Unresolved>, &Release<'a>, Levels),
    ) -> Result<(), Error> {
        let absent = match result {
            Ok(target) => {
                self.follow(here, site, reference, (target, release, self.program.or_unchecked(levels)));
                return Ok(());
            }
            Err(Unresolved::Class(index)) => match self.miss(here, release, index)? {
                Miss::Absent => Some(index),
                Miss::Broken(culprit) => {
                    self.edge(site, Node::Init(culprit), levels);
                    return Ok(());
                }
                Miss::Reported => return Ok(()),
            },
            Err(_) => None,
        };
        let fault = Fault {
            method: site.method,
            pc: site.instruction.pc,
            guard: site.guard,
            reference,
            absent,
            levels,
        };
        let is_same = |it: &&mut Fault| {
            (it.method, it.pc, it.reference) == (fault.method, fault.pc, reference)
                && absent.is_some()
                && it.absent == absent
        };
        match self.out.faults.last_mut().filter(is_same) {
            Some(known) => known.levels |= levels,
            None => self.out.faults.push(fault),
        }
        Ok(())
    }

    fn follow(
        &mut self,
        here: &Here<'s, 'a>,
        site: Site,
        reference: Reference,
        (target, release, levels): (Target, &Release<'a>, Levels),
    ) {
        let (program, intrinsics) = (self.program, &self.intrinsics[here.unit]);
        let (node, intrinsic) = match (reference, target) {
            (Reference::NewInstance(_), Target::Class(class)) => {
                let Some(class) = release.class_no(class) else { return };
                self.edge(site, Node::Init(class), levels);
                (Some(Node::New(class)), None)
            }
            (Reference::Method { index, kind }, Target::Method(method)) => {
                let initialized = release
                    .class_no(method.class)
                    .filter(|&it| kind == InvokeKind::Static && it != here.class && !self.always_loads(it));
                initialized.into_iter().for_each(|class| self.edge(site, Node::Init(class), levels));
                let is_dispatched = matches!(kind, InvokeKind::Virtual | InvokeKind::Interface);
                let node = if is_dispatched { Node::Call } else { Node::Run };
                (program.method_no(release, method).map(node), intrinsics.method(index))
            }
            (Reference::Field { index, is_static, is_write }, Target::Field(field)) => {
                if let Some(field_no) = program.field_no(release, field) {
                    self.out.field(site.method, site.instruction.op(), field_no, is_write);
                    if is_static
                        && field.flags.is_final()
                        && program.code(site.method).is_some_and(|code| is_tested(&code, site.instruction))
                    {
                        self.out.probing.push(site.method);
                    }
                }
                let class = release.class_no(field.class).filter(|&class| is_static && class != here.class);
                (class.map(Node::Init), intrinsics.field(index))
            }
            _ => return,
        };
        if let Some(node) = node {
            self.edge(site, node, levels);
        } else if intrinsic.is_some_and(Intrinsic::is_source) {
            self.out.probing.push(site.method);
        }
    }

    fn edge(&mut self, site: Site, to: Node, levels: Levels) {
        let guard = Guard { when: site.guard.when & When::on(levels), ..site.guard };
        self.out.edge(self.program.slot(to), site.instruction.pc, guard);
    }

    fn miss(&mut self, here: &Here<'s, 'a>, release: &Release<'a>, index: TypeIdx) -> Result<Miss, Error> {
        let (linker, key) = (&release.linker, (here.unit, index, release.linker.api()));
        if let Some(&known) = self.misses.get(&key) {
            return Ok(known);
        }
        let (loader, descriptor) = (here.cache.loader, here.cache.dex.descriptor(index));
        let failure = linker.find_class(loader, descriptor, &mut History::default()).result.err();
        let is_defined = || linker.loaders.definitions(loader, descriptor.element()).next().is_some();
        let miss = match failure.map(Failure::within_limits).transpose()? {
            Some(Failure::CannotTell(_)) if is_defined() => Miss::Reported,
            Some(failure) => loading::culprit(release, &failure).map_or(Miss::Absent, Miss::Broken),
            None => Miss::Reported,
        };
        self.misses.insert(key, miss);
        Ok(miss)
    }
}

/// The members that a call site hands to its bootstrap method, such as a lambda's body.
fn handles_of(dex: &DexFile, instruction: Instruction) -> impl Iterator<Item = Reference> {
    let arguments = dex.call_site(CallSiteIdx(instruction.index())).into_iter().flatten().skip(1);
    arguments.filter_map(|argument| match argument {
        EncodedValue::MethodHandle(handle) => Reference::of_handle(dex, handle),
        _ => None,
    })
}

/// Whether what `read` loads is branched on straight away, at most a constant later.
fn is_tested(code: &CodeItem<'_>, read: Instruction) -> bool {
    let next = code.instruction(read.next_pc());
    let (test, has_constant) =
        if next.op() == Op::Const { (code.instruction(next.next_pc()), true) } else { (next, false) };
    match test.op() {
        Op::IfZero(_) | Op::Switch => test.a() == read.a(),
        Op::If(_) => has_constant && test.a() == read.a(),
        _ => false,
    }
}
