//! `loader-conflict`.

use foldhash::HashSet;
use rayon::prelude::*;

use super::{Explanation, Rule};
use crate::check::Basis;
use crate::check::analysis::Analysis;
use crate::check::guards::{Guard, Handlers, When};
use crate::check::program::{ClassNo, MethodNo, Program, Release};
use crate::check::suspect::{Blame, Problem, Suspect};
use crate::explain::{Location, names};
use crate::interpreter::broken_constraint;
use crate::java::{Descriptor, DescriptorBuf};
use crate::linker::{History, Linker, MemberName, Reference, Target};
use crate::loader::{ClassId, LoaderId};
use crate::platform::{DALVIK, Levels};

pub const EXPLANATION: Explanation = Explanation {
    code: "loader-conflict",
    title: "One name is two classes, and they meet",
    what: "Two loaders each define a class of one name, and code on one side calls, overrides or accesses a \
        member on the other whose signature holds that name.",
    why: "A class is its name and its defining loader, so the two are unrelated types. An override throws \
        `LinkageError` when its class is initialized; a value that crosses over throws `ClassCastException` \
        or `VerifyError`. Copies that never meet are not reported.",
    example: "A delegate-last plugin packages its own `Event`, and implements the host's \
        `Listener.on(Event)`.",
    fix: "Compile the plugin against the shared class without packaging it (`compileOnly`), or make its \
        loader ask the host first for that package.",
    subject: "the class",
};

pub fn check(analysis: &Analysis<'_, '_>) -> Vec<Suspect> {
    let program = analysis.program;
    let mut suspects = assertions(program);
    if program.units.iter().all(|unit| unit.loader.id == program.units[0].loader.id) {
        return suspects;
    }
    let twice = defined_twice(analysis);
    let check_class = |class| {
        let levels = analysis.loading.levels(class);
        let uses = program
            .methods(class)
            .filter(|_| !twice.is_empty())
            .flat_map(|it| uses(analysis, it, levels, &twice));
        overrides(program, class, levels).chain(uses).collect::<Vec<_>>()
    };
    suspects.par_extend(program.par_classes().flat_map_iter(check_class));
    suspects
}

/// The names of which more than one definition loads.
fn defined_twice<'a>(analysis: &Analysis<'_, 'a>) -> HashSet<Descriptor<'a>> {
    let (program, mut seen) = (analysis.program, HashSet::default());
    let loading = program
        .units
        .iter()
        .flat_map(|unit| unit.classes())
        .filter(|&it| !analysis.loading.levels(it).is_empty());
    loading.map(|class| program.descriptor(class)).filter(|&name| !seen.insert(name)).collect()
}

/// What a plugin framework tests for itself.
fn assertions(program: &Program<'_>) -> Vec<Suspect> {
    let (loaders, mut suspects) = (program.loaders(), Vec::new());
    for (loader, assertion) in
        loaders.iter().flat_map(|it| it.spec.assertions.iter().map(move |assertion| (it, assertion)))
    {
        let descriptor = DescriptorBuf::from_binary_name(&assertion.class);
        let answers = program.answers(program.levels(), |release, levels| {
            let found = release.linker.try_class(loader.id, descriptor.get()).within(levels).ok()?;
            release.class_no(found).filter(|&class| program.loader_of(class) != assertion.defined_by)
        });
        for (class, levels) in answers.filter_map(|it| Some((it.answer?, it.levels))) {
            let (name, owner, path) =
                (&assertion.class, loaders[assertion.defined_by].name(), program.unit(class).path());
            let what =
                format!("{name} comes from {path}, not from loader {owner}: {}", assertion.consequence);
            let problem = Problem::new(
                Rule::LoaderConflict,
                name,
                what,
                format!("leave it out of {path} (compileOnly)"),
            );
            suspects.push(Suspect::regardless(problem, levels, Blame::Class(class)));
        }
    }
    suspects
}

/// The one place where the runtime itself compares signatures across loaders.
fn overrides<'p>(
    program: &'p Program<'_>,
    class: ClassNo,
    levels: Levels,
) -> impl Iterator<Item = Suspect> + 'p {
    let answers = program.answers(levels, move |release, levels| {
        let linker = &release.linker;
        let id = program.id(release, class);
        *levels &= linker.class(id).interface_levels & DALVIK.alike(linker.api());
        let broken = broken_constraint(linker, id, &mut History::default()).ok()??;
        let (pair, descriptor, throwable) = (broken.pair, broken.descriptor, broken.throwable);
        let loaders = [pair.own, pair.inherited].map(|method| linker.class(method.class).loader);
        let problem = problem(linker, descriptor, loaders, &names::qualified_method(linker, pair.inherited));
        Some((problem.throws(Some(throwable)), program.method_no(release, pair.own)))
    });
    answers.filter_map(move |it| {
        let (problem, own) = it.answer?;
        let blame = own.map_or(Blame::Class(class), |method| Blame::Method(method, None));
        Some(Suspect { blame, ..Suspect::in_class(problem, it.levels, class) })
    })
}

/// The calls and field accesses by which a value of one copy can get to code that means the other.
fn uses(
    analysis: &Analysis<'_, '_>,
    method: MethodNo,
    levels: Levels,
    twice: &HashSet<Descriptor<'_>>,
) -> Vec<Suspect> {
    let (program, class) = (analysis.program, analysis.program.class_of(method));
    let (Some(code), dex, mut suspects) = (program.code(method), program.unit(class).dex, Vec::new()) else {
        return Vec::new();
    };
    for instruction in code.instructions() {
        let Some((reference, member)) =
            Reference::of(instruction, dex).and_then(|it| Some((it, it.named_member(dex)?)))
        else {
            continue;
        };
        for shared in member.signature.types().map(Descriptor::element).filter(|name| twice.contains(name)) {
            let answers = program.answers(levels, |release, levels| {
                crossing(program, release, class, (reference, member, shared), levels)
            });
            for (problem, levels) in answers.filter_map(|it| Some((it.answer?, it.levels))) {
                let when =
                    analysis.guards.flows.get(&method).map_or(When::ALWAYS, |flow| flow.when(instruction.pc));
                let guard = Guard { when, caught: Handlers::new(dex, code).caught_at(instruction.pc) };
                suspects.push(Suspect::at_site(problem.into(), levels, (method, instruction.pc, guard)));
            }
        }
    }
    suspects
}

fn crossing<'a>(
    program: &Program<'a>,
    release: &Release<'a>,
    class: ClassNo,
    (reference, member, shared): (Reference, MemberName<'_>, Descriptor<'_>),
    levels: &mut Levels,
) -> Option<Problem> {
    let (linker, cache) = (&release.linker, program.dex_cache(release, class)?);
    let owner =
        cache.resolve(program.id(release, class), reference).within(levels).ok().and_then(Target::class)?;
    let loaders = [cache.loader, linker.class(owner).loader];
    let [ours, theirs] = loaders.map(|loader| linker.try_class(loader, shared).within(levels).ok());
    if ours? == theirs? {
        return None;
    }
    let member =
        format!("{}.{}", names::class(linker.loaders, owner), names::declared(linker, owner, member));
    let why = "the runtime does not check a call, so it fails only when a value is cast or verified";
    Some(problem(linker, shared, loaders, &member).doubted(Basis::Conditional, why))
}

fn problem(linker: &Linker<'_>, class: Descriptor<'_>, loaders: [LoaderId; 2], member: &str) -> Problem {
    let name = names::named_class(linker.loaders, loaders[0], class.element());
    let place = |class: ClassId| Location::of(linker.loaders, class).to_string();
    let [ours, theirs] = loaders.map(|loader| {
        let found = linker.try_class(loader, class.element()).result.map_or("nowhere".to_owned(), place);
        format!("{found} for loader {}", linker.loaders[loader].name())
    });
    let title = format!("{name} is in {ours}, and in {theirs}");
    let fix = format!(
        "have one loader define it: make it compileOnly for {}, or ask the other loader first for its package",
        linker.loaders[loaders[0]].name()
    );
    Problem::new(Rule::LoaderConflict, &name, format!("{title}; both sides use it in {member}"), fix)
        .caused_by(title)
}
