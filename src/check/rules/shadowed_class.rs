//! `shadowed-class`.

use rayon::prelude::*;

use super::{Explanation, Rule, ineffective_patch};
use crate::check::Basis;
use crate::check::analysis::Analysis;
use crate::check::loading::{Loss, LossReason};
use crate::check::suspect::{Blame, Problem, Suspect};
use crate::dex::instruction::Instruction;
use crate::dex::{ClassDef, ClassDefIdx, CodeItem, DexFile, EncodedValue, TypeIdx};
use crate::explain::{Location, names};

use crate::linker::MemberName;
use crate::loader::{ClassId, ClassLoaders};

pub const EXPLANATION: Explanation = Explanation {
    code: "shadowed-class",
    title: "A definition loses to a different one",
    what: "A class is defined twice with different contents, and lookups end at the other definition: in an \
        earlier dex, a parent loader, a shared library or the platform. Identical copies are not reported.",
    why: "Code that was compiled with the losing copy runs against the winner. Whatever then fails to link \
        has a finding of its own; this one says why, and covers the changes in behaviour that no linker \
        sees.",
    example: "A test APK and its app each package a version of one library. The test's copy wins, for the \
        app's code too.",
    fix: "Package the class once, align the two versions, or relocate one copy to another package.",
    subject: "the class",
};

pub fn check(analysis: &Analysis<'_, '_>) -> Vec<Suspect> {
    let suspect = |loss: &Loss| {
        let LossReason::Shadowed(winner) = loss.reason else { return None };
        Some(Suspect::regardless(problem(analysis, loss, winner)?, loss.levels, Blame::Class(loss.class)))
    };
    analysis.loading.losses.par_iter().filter_map(suspect).collect()
}

fn problem(analysis: &Analysis<'_, '_>, loss: &Loss, winner: ClassId) -> Option<Problem> {
    let (program, release) = (analysis.program, analysis.program.release(loss.api));
    let (loaders, unit, own) =
        (release.linker.loaders, program.unit(loss.class), program.class_def(loss.class));
    let source = loaders.source_of(winner)?;
    let winning = class_def_of(loaders, winner);
    let is_same = || winning.is_some_and(|winning| is_same(own, winning));
    if loaders.element_of(source).is_patch {
        return None;
    }
    if unit.element.is_patch {
        return Some(ineffective_patch::of_loser(
            &release.linker,
            program.id(release, loss.class),
            winner,
            is_same(),
        ));
    }
    if program.is_stub(loss.class) || is_same() {
        return None;
    }
    let name = names::class(loaders, program.id(release, loss.class));
    let what = format!(
        "{name} in {} loses to a different definition in {}",
        unit.location(),
        Location::of(loaders, winner)
    );
    let winners = if winning.is_some() { loaders.element_of(source).path.as_str() } else { "the platform" };
    let fix = match winning {
        Some(_) => "package one version of it, or relocate one copy to another package",
        None => "leave it out of the app, or relocate it to another package if the app needs its own version",
    };
    let title = match unit.path() {
        path if path == winners => format!("{path} has different definitions of the same classes"),
        path => format!("Classes in {path} lose to different ones in {winners}"),
    };
    Some(Problem::new(Rule::ShadowedClass, name, what, fix).caused_by(title).at_most(Basis::Silent))
}

fn class_def_of(loaders: &ClassLoaders, class: ClassId) -> Option<ClassDef<'_>> {
    let source = loaders.source_of(class)?;
    Some(source.dex()?.class_def(ClassDefIdx(source.index_of(class))))
}

/// Whether two definitions say the same, debug information and annotations aside.
fn is_same(a: ClassDef<'_>, b: ClassDef<'_>) -> bool {
    let supertypes = |it: ClassDef<'_>| -> Vec<_> {
        it.superclass()
            .into_iter()
            .chain(it.interfaces().iter())
            .map(|index| it.dex.descriptor(index).to_buf())
            .collect()
    };
    a.flags() == b.flags()
        && supertypes(a) == supertypes(b)
        && all_pairs(a.data().fields(), b.data().fields(), |x, y| {
            x.flags == y.flags
                && MemberName::of_field(a.dex, x.index).matches(MemberName::of_field(b.dex, y.index))
        })
        && all_pairs(a.static_values(), b.static_values(), |x, y| match (x, y) {
            (EncodedValue::String(x), EncodedValue::String(y)) => a.dex.string(x) == b.dex.string(y),
            (EncodedValue::Type(x), EncodedValue::Type(y)) => a.dex.descriptor(x) == b.dex.descriptor(y),
            // As text, so that a NaN is itself.
            _ => x == y || format!("{x:?}") == format!("{y:?}"),
        })
        && all_pairs(a.data().methods(), b.data().methods(), |x, y| {
            x.flags == y.flags
                && MemberName::of_method(a.dex, x.index).matches(MemberName::of_method(b.dex, y.index))
                && all_pairs(x.code(a.dex).into_iter(), y.code(b.dex).into_iter(), |x, y| {
                    is_same_code((a.dex, x), (b.dex, y))
                })
        })
}

fn is_same_code((dex_a, a): (&DexFile, CodeItem<'_>), (dex_b, b): (&DexFile, CodeItem<'_>)) -> bool {
    let is_same_type = |x: TypeIdx, y: TypeIdx| dex_a.descriptor(x) == dex_b.descriptor(y);
    let units = |code: CodeItem<'_>, it: Instruction| {
        code.units.iter().skip(it.pc as usize).take(it.size() as usize).copied().collect::<Vec<_>>()
    };
    // A dex with many strings has wider instructions for some, which moves every offset after them.
    let is_aligned = a.units.len() == b.units.len();
    all_pairs(a.all_handlers(), b.all_handlers(), |x, y| {
        all_pairs(x.catch_type.into_iter(), y.catch_type.into_iter(), is_same_type)
    }) && all_pairs(a.instructions_and_payloads(), b.instructions_and_payloads(), |x, y| {
        x.op() == y.op()
            && match x.opcode.index_kind {
                Some(_) => {
                    x.reference(dex_a) == y.reference(dex_b)
                        && x.unit(0) >> 8 == y.unit(0) >> 8
                        && (x.size() != 3 || !is_aligned || x.unit(2) == y.unit(2))
                }
                None => {
                    units(a, x) == units(b, y)
                        || !is_aligned
                            && (x.opcode.branches
                                || x.payload_kind().is_some()
                                || x.op() == crate::dex::instruction::Op::Switch)
                }
            }
    })
}

fn all_pairs<T>(
    mut a: impl Iterator<Item = T>,
    mut b: impl Iterator<Item = T>,
    is_same: impl Fn(T, T) -> bool,
) -> bool {
    a.all(|x| b.next().is_some_and(|y| is_same(x, y))) && b.next().is_none()
}
