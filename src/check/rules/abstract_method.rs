//! `abstract-method`.

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Explanation, Rule};
use crate::boot::OutlineMember;
use crate::check::Basis;
use crate::check::analysis::Analysis;
use crate::check::graph::{Node, Unimplemented};
use crate::check::program::ClassNo;
use crate::check::suspect::{Blame, Problem, Suspect, Trigger};
use crate::explain::{names, nearest_member};
use crate::limits::check::INHERITED_GAPS;
use crate::linker::{Definition, Linker, Method, ReferenceFault};
use crate::platform::Api;

pub const EXPLANATION: Explanation = Explanation {
    code: "abstract-method",
    title: "A concrete class leaves an abstract method without a body",
    what: "A class that can be instantiated inherits an abstract method and no body for it, or inherits \
        conflicting default methods.",
    why: "The class loads, and a call of the method throws `AbstractMethodError`. An interface gained a \
        method after its implementation was compiled, or a default method was desugared in one build and \
        not in the other. It is an error if reachable code both makes the class and calls the method.",
    example: "`Listener` gains `onCancel()` in 2.0, and a library compiled against 1.x implements only \
        `onDone()`.",
    fix: "Align the versions, or dex the interface and its implementations together, with the same \
        `--min-api`.",
    subject: "the abstract method",
};

/// A shrinker leaves such gaps on purpose in a class of which only subclasses are made. So a gap counts
/// where the class itself is made, or a subclass that does not fill it.
pub fn check(analysis: &Analysis<'_, '_>) -> Vec<Suspect> {
    let program = analysis.program;
    let gaps = analysis.hierarchy.unimplemented.par_iter();
    let own: Vec<_> = gaps.filter_map(|gap| Some((gap, suspect(analysis, gap)?))).collect();
    let mut by_class: HashMap<ClassNo, Vec<_>> = HashMap::default();
    own.iter().for_each(|it| by_class.entry(it.0.class).or_default().push(it));
    let inherited = |class| {
        let loads = analysis.loading.levels(class);
        let newest = program.newest_of(loads).filter(|_| !own.is_empty());
        let bases = newest.into_iter().flat_map(move |newest| {
            newest.linker.superclasses(program.id(newest, class)).skip(1).map_while(|it| newest.class_no(it))
        });
        let gaps = bases.filter_map(|base| by_class.get(&base)).flatten().take(INHERITED_GAPS);
        gaps.filter_map(move |(gap, suspect)| {
            let release = gap.api.has(loads).then(|| program.release(gap.api))?;
            release.linker.dispatch(program.id(release, class), gap.method).result.err()?;
            let trigger = Some(Trigger { node: Node::New(class), ..suspect.trigger? });
            Some(Suspect { trigger, ..suspect.clone() })
        })
    };
    let inherited: Vec<_> = program.par_classes().flat_map_iter(inherited).collect();
    own.into_iter().map(|(_, suspect)| suspect).chain(inherited).collect()
}

fn suspect(
    analysis: &Analysis<'_, '_>,
    &Unimplemented { class, method, fault, api, levels }: &Unimplemented,
) -> Option<Suspect> {
    let (program, release) = (analysis.program, analysis.program.release(api));
    let (linker, id) = (&release.linker, program.id(release, class));
    let bodiless = if let ReferenceFault::AbstractMethod { method, .. } = fault { method } else { method };
    let (name, subject) = (names::class(linker.loaders, id), names::qualified_method(linker, bodiless));
    let (rule, what, fix) = match fault {
        ReferenceFault::AbstractMethod { .. } => (
            Rule::AbstractMethod,
            format!("{name} has no body for {subject}"),
            "implement it, or package the version of its class or interface that was compiled against",
        ),
        ReferenceFault::ConflictingDefaults(_) => (
            Rule::IncompatibleChange,
            format!("{name} inherits several defaults for {subject}"),
            "override it in the class",
        ),
        ReferenceFault::NonPublicImplementation { .. } => (
            Rule::IllegalAccess,
            format!("{name} implements {subject} with a method that is not public"),
            "make the method public",
        ),
        _ => return None,
    };
    // A hidden class, or the class that a stub stands for, may well have the body.
    let is_partly_known =
        |it| !linker.class(it).lists_members() || release.class_no(it).is_some_and(|it| program.is_stub(it));
    if linker.method_outline(bodiless).is_some_and(|outline| outline.hidden)
        || linker.superclasses(id).any(is_partly_known)
    {
        return None;
    }
    let title = format!("{} is not fully implemented", names::class(linker.loaders, bodiless.class));
    let error =
        linker.call_failure(Method { class: id, ..method }, fault).throwable().map(|it| (**it).clone());
    let nearest = nearest_member(linker, id, linker.method_name(method)).map(|it| it.member);
    let mut problem =
        Problem { nearest, ..Problem::new(rule, subject, what, fix).throws(error).caused_by(title) };
    if is_later_addition(linker, bodiless) {
        problem = problem
            .doubted(Basis::Conditional, "the platform added it later, and calls it only for some uses");
    }
    if is_optional(linker, bodiless) {
        problem = problem
            .doubted(Basis::Conditional, "later releases have a default for it, and few callers need it");
    }
    let trigger =
        Trigger { also: program.method_no(release, method).map(Node::Call), ..Trigger::at(Node::New(class)) };
    Some(Suspect { trigger: Some(trigger), ..Suspect::regardless(problem, levels, Blame::Class(class)) })
}

/// Whether a class of the Java library gave the method a default later, as one that few callers need.
fn is_optional(linker: &Linker<'_>, method: Method) -> bool {
    let has_default = |outline: OutlineMember<'_>| !outline.flags(Api::NEWEST).0.is_abstract();
    linker.class(method.class).descriptor.0.starts_with(b"Ljava/")
        && linker.method_outline(method).is_some_and(has_default)
}

/// Whether a class of the platform had other implementers before it had this method.
fn is_later_addition(linker: &Linker<'_>, method: Method) -> bool {
    matches!(linker.class(method.class).definition, Definition::Outline(it) if it.method(method.position).since > it.since())
}
