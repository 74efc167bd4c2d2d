//! Reads every instruction once: what it leads to, and on which releases it does not resolve.

use foldhash::{HashMap, HashSet};

use super::{Node, Slot, Step};
use crate::Error;
use crate::check::entries::Resources;
use crate::check::guards::{Flow, Guard, Guards, Handlers, Intrinsic, Intrinsics, When};
use crate::check::loading::{self, Loading};
use crate::check::program::{ClassNo, FieldNo, MethodNo, Program, Release};
use crate::dex::instruction::{Instruction, InvokeKind, Op, Slot as FieldKind};
use crate::dex::{CallSiteIdx, CodeItem, DexFile, EncodedValue, TypeIdx};
use crate::linker::{Answer, DexCache, Failure, History, Reference, Target, Unresolved};
use crate::loader::ClassId;
use crate::platform::{Api, Levels};

/// The pc of an edge that no instruction takes.
const NO_PC: u32 = u32::MAX;

/// What one class's code does.
#[derive(Default)]
pub struct ClassCode {
    first_method: u32,
    edges: Box<[Edge]>,
    /// For each method, where its edges end.
    ends: Box<[u32]>,
    guards: Box<[Guard]>,
    reads: Box<[(MethodNo, FieldNo)]>,
    pub writes: Box<[(MethodNo, FieldNo)]>,
    /// The static booleans that it reads.
    pub switches: Box<[FieldNo]>,
    /// The methods that look at the device.
    pub probing: Box<[MethodNo]>,
    pub faults: Box<[Fault]>,
}

#[derive(Clone, Copy)]
struct Edge {
    to: Slot,
    pc: u32,
    /// Counts from 1; 0 is no guard.
    guard: u32,
}

/// An instruction that does not resolve on some releases.
#[derive(Clone, Copy)]
pub struct Fault {
    pub method: MethodNo,
    pub pc: u32,
    pub guard: Guard,
    pub reference: Reference,
    /// The class that is absent, if that is the fault.
    pub absent: Option<TypeIdx>,
    pub levels: Levels,
}

impl ClassCode {
    #[inline]
    pub(super) fn steps(&self, position: u32) -> impl Iterator<Item = Step> {
        let end = |position: Option<u32>| {
            position.and_then(|it| self.ends.get(it as usize)).map_or(0, |&end| end as usize)
        };
        self.edges[end(position.checked_sub(1))..end(Some(position))].iter().map(|edge| Step {
            to: edge.to,
            pc: (edge.pc != NO_PC).then_some(edge.pc),
            guard: edge.guard.checked_sub(1).map_or(Guard::NONE, |index| self.guards[index as usize]),
        })
    }

    /// Its calls of `methods`: the caller, the callee, the pc and the guard of each.
    pub fn calls_of<'s>(
        &'s self,
        program: &'s Program<'_>,
        is_wanted: impl Fn(MethodNo) -> bool + Copy + 's,
    ) -> impl Iterator<Item = (MethodNo, MethodNo, u32, Guard)> + 's {
        (0..self.ends.len() as u32).flat_map(move |position| {
            self.steps(position).filter_map(move |step| match program.node(step.to) {
                Node::Run(callee) | Node::Call(callee) if is_wanted(callee) => {
                    Some((MethodNo(self.first_method + position), callee, step.pc?, step.guard))
                }
                _ => None,
            })
        })
    }

    /// Its methods that call one of `methods` or read one of `fields`.
    pub fn users(
        &self,
        program: &Program<'_>,
        methods: &HashSet<MethodNo>,
        fields: &HashSet<FieldNo>,
    ) -> Vec<MethodNo> {
        let readers = self.reads.iter().filter(|read| fields.contains(&read.1)).map(|read| read.0);
        self.calls_of(program, |callee| methods.contains(&callee)).map(|call| call.0).chain(readers).collect()
    }
}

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

#[derive(Default)]
struct Buffers {
    edges: Vec<Edge>,
    ends: Vec<u32>,
    guards: Vec<Guard>,
    reads: Vec<(MethodNo, FieldNo)>,
    writes: Vec<(MethodNo, FieldNo)>,
    switches: Vec<FieldNo>,
    probing: Vec<MethodNo>,
    faults: Vec<Fault>,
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
            let start = self.out.edges.len();
            self.link_to_class(method, class, levels);
            if let Some(here) = &here
                && let Some(code) = program.encoded(method).code(here.cache.dex)
            {
                self.scan_method(here, method, code, self.guards.flows.get(&method))?;
            }
            self.out.end_method(start);
        }
        Ok(self.out.take(program.methods(class).next().map_or(0, |first| first.0)))
    }

    /// A static method or a constructor runs only once its class is initialized.
    fn link_to_class(&mut self, method: MethodNo, class: ClassNo, levels: Levels) {
        let flags = self.program.flags(method);
        if flags.is_static() != flags.is_constructor() {
            // A constructor that nothing calls stands for a class that nothing makes, loadable or not.
            let levels = if flags.is_static() { self.program.or_unchecked(levels) } else { Levels::ALL };
            self.out.edge(self.program.slot(Node::Init(class)), NO_PC, Guard::only(When::on(levels)));
        }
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
                (release.class_no(class).map(Node::Made), None)
            }
            (Reference::Method { index, kind }, Target::Method(method)) => {
                let is_dispatched = matches!(kind, InvokeKind::Virtual | InvokeKind::Interface);
                let node = if is_dispatched { Node::Call } else { Node::Run };
                (program.method_no(release, method).map(node), intrinsics.method(index))
            }
            (Reference::Field { index, is_static, is_write }, Target::Field(field)) => {
                if let Some(field) = program.field_no(release, field) {
                    self.out.field(site, field, is_write);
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

impl Buffers {
    fn edge(&mut self, to: Slot, pc: u32, guard: Guard) {
        if guard != Guard::NONE && self.guards.last() != Some(&guard) {
            self.guards.push(guard);
        }
        self.edges.push(Edge {
            to,
            pc,
            guard: if guard == Guard::NONE { 0 } else { self.guards.len() as u32 },
        });
    }

    fn field(&mut self, site: Site, field: FieldNo, is_write: bool) {
        let op = site.instruction.op();
        // Instance numbers are by far the most common fields, and make no guards.
        if matches!(op, Op::InstanceGet(kind) | Op::InstancePut(kind) if !matches!(kind, FieldKind::Boolean | FieldKind::Object))
        {
            return;
        }
        let uses = if is_write { &mut self.writes } else { &mut self.reads };
        uses.push((site.method, field));
        self.switches.extend((op == Op::StaticGet(FieldKind::Boolean)).then_some(field));
    }

    /// Keeps the first of the method's edges with each target and guard.
    fn end_method(&mut self, start: usize) {
        self.edges[start..].sort_unstable_by_key(|edge| (edge.to, edge.guard, edge.pc));
        let mut kept = start;
        for index in start..self.edges.len() {
            let edge = self.edges[index];
            let is_covered =
                |last: &Edge| last.to == edge.to && (last.guard == edge.guard || last.guard == 0);
            if !self.edges[start..kept].last().is_some_and(is_covered) {
                self.edges[kept] = edge;
                kept += 1;
            }
        }
        self.edges.truncate(kept);
        self.ends.push(kept as u32);
    }

    fn take(&mut self, first_method: u32) -> ClassCode {
        fn distinct<T: Ord>(list: &mut Vec<T>) -> Box<[T]> {
            list.sort_unstable();
            list.dedup();
            list.drain(..).collect()
        }
        ClassCode {
            first_method,
            edges: self.edges.drain(..).collect(),
            ends: self.ends.drain(..).collect(),
            guards: self.guards.drain(..).collect(),
            faults: self.faults.drain(..).collect(),
            reads: distinct(&mut self.reads),
            writes: distinct(&mut self.writes),
            switches: distinct(&mut self.switches),
            probing: distinct(&mut self.probing),
        }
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
