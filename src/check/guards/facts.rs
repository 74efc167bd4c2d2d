//! Carries guards between methods: what each helper returns, and what each flag holds.
//!
//! Only the few methods that look at the device are followed, and then, round by round, those that use
//! what they return or store. A round knows only what earlier ones found, so each is sound by itself
//! and none depends on threads.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::flow::Walk;
use super::value::{Truth, Value};
use super::{Flow, Guard, Handlers, Intrinsics, LibraryCall, When};
use crate::check::graph::{ClassCode, Clues, Hierarchy};
use crate::check::loading::Loading;
use crate::check::program::{FieldNo, MethodNo, Program};
use crate::dex::EncodedValue;
use crate::java::{DescriptorBuf, Mutf8};
use crate::limits::check::GUARD_ROUNDS;
use crate::linker::MemberName;
use crate::loader::LoaderId;
use crate::platform::Levels;

/// The flow of each method in which something may be guarded.
#[derive(Default)]
pub struct Guards<'a> {
    pub flows: BTreeMap<MethodNo, Flow<'a>>,
}

/// What the rounds so far have found.
pub(super) struct Facts<'p, 'a> {
    pub program: &'p Program<'a>,
    pub loading: &'p Loading,
    pub hierarchy: &'p Hierarchy,
    /// By unit.
    pub intrinsics: &'p [Intrinsics],
    /// The instructions that fail on some release, and whose method catches that.
    pub caught_faults: HashSet<(MethodNo, u32)>,
    pub methods: HashMap<MethodNo, Summary<'a>>,
    pub fields: HashMap<FieldNo, Value<'a>>,
}

/// What a caller can count on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Summary<'a> {
    pub result: Value<'a>,
    /// Where it returns at all.
    pub completes: Levels,
    /// Whether it has to be followed anew for each call.
    pub tests_arguments: bool,
    /// Its call that loads the library which an argument names.
    pub library_call: Option<LibraryCall<'a>>,
}

impl<'a> Guards<'a> {
    pub fn new(
        (program, loading, hierarchy): (&Program<'a>, &Loading, &Hierarchy),
        intrinsics: &[Intrinsics],
        code: &[ClassCode],
    ) -> Self {
        let faults =
            code.iter().flat_map(|class| &class.faults).filter(|fault| !fault.guard.caught.is_empty());
        let caught_faults: HashSet<_> = faults.map(|fault| (fault.method, fault.pc)).collect();
        let mut dirty: BTreeSet<MethodNo> = clues(code).flat_map(|it| it.probing.iter().copied()).collect();
        dirty.extend(caught_faults.iter().map(|fault| fault.0));
        let (methods, fields) = Default::default();
        let mut facts = Facts { program, loading, hierarchy, intrinsics, caught_faults, methods, fields };
        let mut guards = Self::default();
        let mut flags: HashSet<FieldNo> = clues(code).flat_map(|it| it.switches.iter().copied()).collect();
        for _ in 0..GUARD_ROUNDS {
            let follow = |&method: &MethodNo| Some((method, Walk::new(&facts, method)?.run(&[])));
            let flows: Vec<_> = dirty.par_iter().filter_map(follow).collect();
            let changed_methods = facts.summarize(&flows);
            for (field, value, when) in flows.iter().flat_map(|(_, flow)| flow.writes.values()) {
                let is_telling = value.depends_on_level()
                    || value.is_probed()
                    || when.may != Levels::ALL
                    || when.sure != when.may && program.is_static(*field);
                flags.extend(is_telling.then_some(*field));
            }
            guards.flows.extend(flows);
            let (changed_fields, unfollowed) = guards.settle_flags(&mut facts, &flags, code);
            let methods = by_number(program.method_count(), changed_methods.into_iter().map(MethodNo::index));
            let fields = by_number(program.field_count(), changed_fields.into_iter().map(FieldNo::index));
            let users: Vec<_> =
                code.par_iter().flat_map_iter(|class| class.users(program, &methods, &fields)).collect();
            dirty = users.into_iter().chain(unfollowed).collect();
            if dirty.is_empty() {
                break;
            }
        }
        for flow in guards.flows.values_mut() {
            flow.writes.clear();
            flow.returns.clear();
        }
        guards
    }

    /// Works out each flag whose writers have all been followed. Returns the flags that this changed,
    /// and the writers that are still to be followed.
    fn settle_flags(
        &self,
        facts: &mut Facts<'_, 'a>,
        flags: &HashSet<FieldNo>,
        code: &[ClassCode],
    ) -> (Vec<FieldNo>, Vec<MethodNo>) {
        let mut writers: HashMap<FieldNo, Vec<MethodNo>> =
            flags.iter().map(|&flag| (flag, Vec::new())).collect();
        let is_flag = by_number(facts.program.field_count(), flags.iter().map(|flag| flag.index()));
        let writes =
            code.par_iter().filter_map(|class| class.clues.as_deref()).flat_map_iter(|clues| &clues.writes);
        for &(method, field) in writes.filter(|write| is_flag[write.1.index()]).collect::<Vec<_>>() {
            writers.entry(field).and_modify(|writers| writers.push(method));
        }
        let is_followed = |method: &MethodNo| self.flows.contains_key(method);
        let unfollowed = writers.values().flatten().copied().filter(|method| !is_followed(method)).collect();
        let ready = writers.par_iter().filter(|(_, writers)| writers.iter().all(is_followed));
        let values: Vec<_> =
            ready.map(|(&flag, writers)| (flag, self.flag_value(facts.program, flag, writers))).collect();
        let is_new = |&(flag, value): &(FieldNo, Value<'a>)| {
            facts.fields.insert(flag, value).unwrap_or(Value::Unknown) != value
        };
        (values.into_iter().filter(is_new).map(|(flag, _)| flag).collect(), unfollowed)
    }

    fn flag_value(&self, program: &Program<'a>, flag: FieldNo, writers: &[MethodNo]) -> Value<'a> {
        let (class, position) = program.field_place(flag);
        let class_def = program.class_def(class);
        let Some(field) = class_def.data().fields().nth(position) else { return Value::Unknown };
        let is_static = field.flags.is_static();
        let is_boolean = MemberName::of_field(class_def.dex, field.index).signature.result() == "Z";
        let (mut held, mut initialized) = (Vec::new(), When::NEVER);
        for (&method, flow) in writers.iter().filter_map(|method| self.flows.get_key_value(method)) {
            let flags = program.flags(method);
            let is_initializer =
                program.class_of(method) == class && flags.is_constructor() && flags.is_static() == is_static;
            for (&pc, &(_, value, when)) in flow.writes.iter().filter(|(_, write)| write.0 == flag) {
                if is_initializer {
                    let is_definite = field.flags.is_final() || !can_be_skipped(program, method, pc);
                    initialized = initialized | if is_definite { when } else { when.doubted() };
                }
                // A static switch is set for a reason, and other code may never flip it.
                let is_switch = is_static && is_boolean;
                let value = if is_switch && value.truth() == Truth::EITHER { Value::PROBED } else { value };
                held.push((value, if is_switch && !is_initializer { when.doubted() } else { when }));
            }
        }
        let initial = match class_def.static_values().nth(position).filter(|_| is_static) {
            Some(EncodedValue::Boolean(value)) => Value::Int(value.into()),
            Some(EncodedValue::Int(value)) => Value::Int(value),
            Some(EncodedValue::Null) | None => Value::Int(0),
            Some(_) => Value::Unknown,
        };
        held.push((initial, When { may: !initialized.sure, sure: !initialized.may }));
        shared(held, is_boolean || is_static)
    }
}

impl<'a> Facts<'_, 'a> {
    /// Returns the methods whose callers have something new to learn.
    fn summarize(&mut self, flows: &[(MethodNo, Flow<'a>)]) -> Vec<MethodNo> {
        let mut is_new = |method, flow| {
            let summary = Summary::of(self.program, method, flow);
            self.methods.insert(method, summary).unwrap_or(Summary::PLAIN) != summary
        };
        flows.iter().filter(|(method, flow)| is_new(*method, flow)).map(|(method, _)| *method).collect()
    }

    /// Whether `loader` finds a class of this binary name on every release.
    pub fn always_has(&self, loader: LoaderId, name: Mutf8<'_>) -> bool {
        let descriptor = DescriptorBuf::from_encoded_name(name.0);
        let mut answers = self.program.answers(self.program.levels(), |release, levels| {
            release.linker.try_class(loader, descriptor.get()).within(levels).is_ok()
        });
        answers.all(|it| it.answer)
    }
}

impl<'a> Summary<'a> {
    pub const PLAIN: Self =
        Self { result: Value::Unknown, completes: Levels::ALL, tests_arguments: false, library_call: None };

    pub fn of(program: &Program<'a>, method: MethodNo, flow: &Flow<'a>) -> Self {
        let completes = flow.returns.values().fold(Levels::NONE, |all, (_, when)| all | when.may);
        let is_predicate = program.name(method).signature.result() == "Z";
        let result = match Vec::from_iter(flow.returns.values().copied()) {
            constant if is_predicate && flow.is_constant() => constant[0].0,
            returns => shared(returns, is_predicate),
        };
        let in_helper = flow.library_calls.iter().find(|(_, call)| call.is_in_helper());
        let library_call = in_helper.zip(program.code(method)).map(|((&pc, call), code)| {
            let caught = Handlers::new(program.unit(program.class_of(method)).dex, code).caught_at(pc);
            LibraryCall { guard: call.guard.within(Guard { when: flow.when(pc), caught }), ..*call }
        });
        // A method that never returns is no guard.
        let completes = if completes.is_empty() { Levels::ALL } else { completes };
        Self { result, completes, tests_arguments: flow.tests_arguments, library_call }
    }
}

impl Flow<'_> {
    /// Whether every `return` gives the same number.
    fn is_constant(&self) -> bool {
        let mut values = self.returns.values().map(|returned| returned.0);
        values
            .next()
            .is_some_and(|first| matches!(first, Value::Int(_)) && values.all(|value| value == first))
    }
}

fn by_number(count: usize, members: impl Iterator<Item = usize>) -> Vec<bool> {
    let mut is_member = vec![false; count];
    members.for_each(|number| is_member[number] = true);
    is_member
}

fn clues(code: &[ClassCode]) -> impl Iterator<Item = &Clues> {
    code.iter().filter_map(|class| class.clues.as_deref())
}

/// What other methods may know of a value that is each of `held` at its time.
///
/// Doubt is kept only for switches: if every object that was made after a probe carried it along, each
/// null check would turn the errors behind it into warnings.
fn shared<'a>(mut held: Vec<(Value<'a>, When)>, is_switch: bool) -> Value<'a> {
    held.retain(|(_, when)| !when.may.is_empty());
    if let [(first @ (Value::Sdk(_) | Value::Codename), _), rest @ ..] = &held[..]
        && rest.iter().all(|(value, _)| value == first)
    {
        return *first;
    }
    let truth = held.iter().fold(Truth::NEITHER, |all, (value, when)| all.or_else(value.truth().only(*when)));
    // What no release rules out, reflection or native code may still bring about.
    let truth = truth.map(|when| if when.may.is_empty() { When::PERHAPS } else { when });
    let truth = if is_switch { truth } else { truth.map(|when| When::on(when.may)) };
    if truth == Truth::EITHER { Value::Unknown } else { Value::Truth(truth) }
}

/// Whether a branch or a handler may take control past the instruction at `pc`.
fn can_be_skipped(program: &Program<'_>, method: MethodNo, pc: u32) -> bool {
    program.code(method).is_some_and(|code| {
        let mut before = code.instructions().take_while(|instruction| instruction.pc < pc);
        code.all_handlers().any(|handler| handler.pc > pc)
            || before.any(|it| if it.opcode.branches { it.target() > pc } else { !it.opcode.continues })
    })
}
