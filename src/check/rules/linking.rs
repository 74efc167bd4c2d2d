//! Hands each failure of the linker to the rule that it belongs to.

use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::members::Missing;
use super::{Rule, illegal_access, incompatible_change, ineffective_patch, missing_class};
use crate::check::Basis;
use crate::check::analysis::Analysis;
use crate::check::graph::Fault;
use crate::check::loading::{self, Loss, LossReason};
use crate::check::program::{ClassNo, Program};
use crate::check::suspect::{Problem, Suspect};
use crate::dex::instruction::{InvokeKind, Op};
use crate::dex::{CodeItem, TypeIdx};
use crate::explain::names;
use crate::java::Throwable;
use crate::linker::{
    Cause, Failure, History, LinkFault, Linker, Miss, Reference, ReferenceFault, Unresolved,
};
use crate::platform::Levels;

const VERSION_SKEW: &str = "package the version of the class that was compiled against";

/// Instructions that share one of these share a problem.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    /// In one unit.
    Class(usize, TypeIdx, Use),
    Reference(ClassNo, Reference),
}

pub fn of_instructions(analysis: &Analysis<'_, '_>) -> Vec<Suspect> {
    let program = analysis.program;
    let mut groups: IndexMap<(Key, Levels), Vec<&Fault>, foldhash::fast::RandomState> = IndexMap::default();
    for fault in analysis.faults() {
        let class = program.class_of(fault.method);
        let of_class = |absent| Key::Class(program.unit(class).index, absent, use_of(program, fault));
        groups
            .entry((fault.absent.map_or(Key::Reference(class, fault.reference), of_class), fault.levels))
            .or_default()
            .push(fault);
    }
    let suspects = |faults: Vec<&Fault>| {
        let problem = of_instruction(analysis, faults[0]).map(Arc::new);
        let at = |fault: &Fault| {
            Some(Suspect::at_site(problem.clone()?, fault.levels, (fault.method, fault.pc, fault.guard)))
        };
        faults.into_iter().filter_map(at).collect::<Vec<_>>()
    };
    Vec::from_iter(groups.into_values()).into_par_iter().flat_map_iter(suspects).collect()
}

/// How an instruction comes to need a class.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Use {
    Direct,
    /// It uses a member of an object of the class, so something else has failed first, or it is null.
    Member,
    /// It casts what was stored or passed in, which code does once it has found that not to be null.
    Cast,
}

fn use_of(program: &Program<'_>, fault: &Fault) -> Use {
    let is_cast_of_held = |code: CodeItem<'_>| {
        let cast = Some(code.instruction(fault.pc)).filter(|it| it.op() == Op::CheckCast)?;
        let before = code.instructions().take_while(|it| it.pc < fault.pc);
        let source = before.filter(|it| it.opcode.writes_a && it.a() == cast.a()).last();
        Some(source.is_none_or(|it| matches!(it.op(), Op::InstanceGet(_) | Op::StaticGet(_) | Op::Move(_))))
    };
    match fault.reference {
        Reference::Field { is_static: false, .. }
        | Reference::Method { kind: InvokeKind::Virtual | InvokeKind::Interface, .. } => Use::Member,
        Reference::Class(_) if program.code(fault.method).and_then(is_cast_of_held) == Some(true) => {
            Use::Cast
        }
        _ => Use::Direct,
    }
}

fn of_instruction(analysis: &Analysis<'_, '_>, fault: &Fault) -> Option<Problem> {
    let (program, release) = (analysis.program, analysis.program.oldest_of(fault.levels));
    let (linker, referrer) = (&release.linker, program.handle(release, fault.method));
    let (cache, reference) = (linker.dex_cache(referrer.class)?, fault.reference);
    let unresolved = cache.resolve(referrer.class, reference).result.err()?;
    let failure = cache.failure(referrer, reference, unresolved, &mut History::default());
    if let Unresolved::Class(index) = unresolved {
        let problem =
            missing_class::problem(analysis, linker, (cache.loader, cache.dex.descriptor(index)), &failure);
        return Some(match (use_of(program, fault), problem.rule) {
            (Use::Member, _) | (Use::Cast, Rule::NewApi) => problem.doubted(
                Basis::Conditional,
                "this code is given an object of it, so it may run only where there is one",
            ),
            _ => problem,
        });
    }
    let class = cache.class(reference.named_class(cache.dex)?).result.ok()?;
    let missing = reference.named_member(cache.dex).map(|member| Missing {
        analysis,
        release,
        referrer,
        class,
        member,
        failure: &failure,
    });
    let problem = match unresolved {
        Unresolved::Fault(ReferenceFault::PreVerified(class)) => {
            ineffective_patch::of_pre_verified(linker, class)
        }
        Unresolved::Fault(ReferenceFault::NoSuchMember { .. })
        | Unresolved::UnlistedMember(_)
        | Unresolved::Class(_) => missing?.diagnose(),
        Unresolved::Fault(fault) => {
            let member =
                missing.as_ref().map_or_else(|| names::class(linker.loaders, class), Missing::subject);
            let (rule, subject) = (incompatible_change::of_reference(linker, fault, &member)
                .map(|it| (Rule::IncompatibleChange, it)))
            .or_else(|| Some((Rule::IllegalAccess, illegal_access::of_reference(linker, fault, &member)?)))
            .unwrap_or((Rule::AbstractMethod, member));
            // What a later release made public or concrete, an app may rely on from there.
            missing
                .and_then(|it| it.opened_later(reference, &subject))
                .unwrap_or_else(|| explained(analysis, linker, rule, subject, &failure))
        }
    };
    Some(problem.throws(thrown(&failure)))
}

/// The definitions that do not link through a fault of their own. Their subtypes lead to them.
pub fn of_definitions(analysis: &Analysis<'_, '_>) -> Vec<Suspect> {
    let suspect = |loss: &Loss| {
        let problem = match loss.reason {
            LossReason::Broken(culprit) if culprit == loss.class => of_definition(analysis, loss),
            LossReason::Unknown => of_unknown_supertype(analysis, loss),
            _ => None,
        };
        Some(Suspect::in_class(problem?, loss.levels, loss.class))
    };
    analysis.loading.losses.par_iter().filter_map(suspect).collect()
}

fn of_definition(analysis: &Analysis<'_, '_>, loss: &Loss) -> Option<Problem> {
    let (program, release) = (analysis.program, analysis.program.oldest_of(loss.levels));
    let linker = &release.linker;
    let failure = loading::look_up(program, release, loss.class, &mut { Levels::ALL }).err()?;
    let own_name = || names::class(linker.loaders, program.id(release, loss.class));
    let problem = match *failure.cause()?.root() {
        Cause::Absent { ref class, loader } => {
            let problem = missing_class::problem(analysis, linker, (loader, class.get()), &failure);
            Problem {
                message: format!(
                    "{} It is a supertype of {}, which therefore cannot be loaded.",
                    problem.message,
                    own_name()
                ),
                ..problem
            }
        }
        Cause::Link { fault: LinkFault::PreVerified(class), .. } => {
            ineffective_patch::of_pre_verified(linker, class)
        }
        Cause::Link { fault, .. } => match illegal_access::of_definition(linker, fault) {
            Some(subject) => explained(analysis, linker, Rule::IllegalAccess, subject, &failure),
            None => {
                let subject = incompatible_change::of_definition(linker, fault).unwrap_or_else(own_name);
                explained(analysis, linker, Rule::IncompatibleChange, subject, &failure)
            }
        },
        _ => explained(analysis, linker, Rule::MissingClass, own_name(), &failure),
    };
    Some(problem.throws(thrown(&failure)))
}

fn of_unknown_supertype(analysis: &Analysis<'_, '_>, loss: &Loss) -> Option<Problem> {
    let (linker, class_def) =
        (&analysis.program.release(loss.api).linker, analysis.program.class_def(loss.class));
    let loader = analysis.program.loader_of(loss.class);
    let mut supertypes = class_def
        .superclass()
        .into_iter()
        .chain(class_def.interfaces().iter())
        .map(|it| class_def.dex.descriptor(it));
    let unknown = supertypes.find(|&supertype| {
        linker.try_class(loader, supertype).result == Err(Miss::CannotTell)
            && linker.loaders.definitions(loader, supertype).next().is_none()
    })?;
    let failure = linker.resolve_class(loader, unknown, &mut History::default()).result.err()?;
    Some(missing_class::problem(analysis, linker, (loader, unknown), &failure))
}

fn explained<'a>(
    analysis: &Analysis<'_, 'a>,
    linker: &Linker<'a>,
    rule: Rule,
    subject: String,
    failure: &Failure,
) -> Problem {
    let hint = failure.cause().and_then(|cause| analysis.explainer.explain(linker, cause).pop());
    Problem::explained(rule, subject, hint, VERSION_SKEW)
}

fn thrown(failure: &Failure) -> Option<Throwable> {
    failure.throwable().map(|error| Throwable::clone(error))
}
