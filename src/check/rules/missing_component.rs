//! `missing-component`.

use super::{Explanation, Rule, missing_class};
use crate::Error;
use crate::check::Basis;
use crate::check::analysis::Analysis;
use crate::check::entries::{Named, Role};
use crate::check::graph::Node;
use crate::check::guards::Errors;
use crate::check::passes;
use crate::check::program::Release;
use crate::check::suspect::{Blame, Problem, Suspect, Trigger};
use crate::dex::instruction::Op;
use crate::explain::names;
use crate::java::{AccessFlags, Descriptor, DescriptorBuf, Throwable};
use crate::linker::{Cause, Failure, History, Linker};
use crate::loader::{ClassId, LoaderId};
use crate::manifest::ComponentKind;
use crate::platform::{Levels, install};

pub const EXPLANATION: Explanation = Explanation {
    code: "missing-component",
    title: "A class that is named outside the code cannot be made",
    what: "The manifest, a layout or a `META-INF/services` file names a class that cannot be loaded, is \
        abstract, is of the wrong type, or lacks the constructor that Android calls.",
    why: "Nothing checks these names at build or install time. A missing application or provider crashes \
        every launch; other components crash when they start, and layouts when they are inflated. It is an \
        error for the manifest, and for a layout or service type that reachable code uses; else a warning.",
    example: "A class moves to another package, and a layout still names the old one.",
    fix: "Correct the name, package the class, or keep it and its constructor from the shrinker.",
    subject: "the class",
};

pub fn check(analysis: &Analysis<'_, '_>) -> Result<Vec<Suspect>, Error> {
    let (program, mut suspects) = (analysis.program, Vec::new());
    for named in
        analysis.entries.named.iter().chain(&analysis.resources.named).filter(|it| it.role != Role::MetaData)
    {
        let answers = program.answers(program.levels() & named.when.may, |release, levels| {
            let loaded =
                release.linker.load_class(named.loader, &named.class, &mut History::default()).within(levels);
            match loaded {
                Ok(class) => Ok(comes_too_late(&release.linker, named, class)
                    .or_else(|| cannot_be_made(&release.linker, named, class, levels))),
                Err(failure) => Ok(cannot_be_loaded(analysis, release, named, &failure.within_limits()?)),
            }
        });
        for it in answers {
            let Some(problem): Option<Problem> = it.answer? else { continue };
            let error = problem.error.clone().map(|cause| wrapped(named, cause));
            let problem = softened(named, problem.throws(error), it.levels);
            let trigger = named.resource.map(|resource| Trigger::at(Node::Resource(resource)));
            suspects.push(Suspect {
                trigger,
                ..Suspect::regardless(problem, it.levels, Blame::File(named.place.clone()))
            });
        }
    }
    Ok(suspects)
}

fn cannot_be_loaded<'a>(
    analysis: &Analysis<'_, 'a>,
    release: &Release<'a>,
    named: &Named,
    failure: &Failure,
) -> Option<Problem> {
    let (linker, descriptor) = (&release.linker, DescriptorBuf::from_binary_name(&named.class));
    let name = names::named_class(linker.loaders, named.loader, descriptor.get());
    let opening = format!("The {} is {name}", named.describe());
    let error = failure.throwable().map(|error| Throwable::clone(error));
    let Some(cause) = failure.cause() else {
        let problem = Problem::new(
            Rule::MissingComponent,
            name,
            format!("{opening}, which may not load"),
            "supply the device's libraries with --library",
        );
        return Some(
            problem.doubted(Basis::Unsettled, "it, or a supertype, can only be in a library of the device"),
        );
    };
    let definition = cause.definition().and_then(|class| release.class_no(class));
    if definition.is_some_and(|class| named.waits_for_platform(analysis.program, &analysis.loading, class)) {
        return None;
    }
    let hints = analysis.explainer.explain(linker, cause);
    let suggestion = hints.iter().find(|hint| hint.kind == "did-you-mean");
    let problem = match hints.iter().rfind(|hint| hint.kind != "did-you-mean") {
        Some(hint) if definition.is_some() || hint.kind != "absent" => {
            let fix = hint.fix.as_deref().unwrap_or("package what it needs");
            Problem::new(
                Rule::MissingComponent,
                name,
                format!("{opening}, which does not load: {}", hint.text),
                fix,
            )
        }
        _ => {
            let fix = format!(
                "correct the name, package the class, or keep it from the shrinker\n-keep class {name} {{ <init>(...); }}"
            );
            let what = format!(
                "{opening}, which is in no dex file{}",
                suggestion.map_or(String::new(), |it| format!("; {}", it.text))
            );
            Problem::new(Rule::MissingComponent, name, what.trim_end_matches('?'), fix)
        }
    };
    // It belongs with the other findings that the same missing class or unread file is behind.
    let problem = match cause.root() {
        Cause::Absent { class, loader }
            if definition.is_some() || hints.iter().any(|it| it.kind == "unloaded-dex") =>
        {
            let root = missing_class::problem(analysis, linker, (*loader, class.get()), failure);
            Problem { cause: root.cause, ..problem.at_most(root.ceiling) }
        }
        _ => problem,
    };
    Some(problem.throws(error))
}

/// On Dalvik the application is made before anything can install the other dex files.
fn comes_too_late(linker: &Linker<'_>, named: &Named, id: ClassId) -> Option<Problem> {
    let path = &linker.loaders.element_of(linker.loaders.source_of(id)?).path;
    (named.role == Role::Component(ComponentKind::Application) && passes::named_path(path) != path).then(
        || {
            let name = names::class(linker.loaders, id);
            let what = format!(
                "The application {name} is in {path}, which Dalvik has not loaded when it makes that"
            );
            Problem::new(Rule::MissingComponent, name, what, "keep it in classes.dex (multiDexKeepProguard)")
                .throws(Some(Throwable::new(Throwable::CLASS_NOT_FOUND, named.class.clone())))
        },
    )
}

/// Whether the app has an AppComponentFactory that does more than pass each request on.
fn has_own_factory(linker: &Linker<'_>, loader: LoaderId, levels: &mut Levels) -> bool {
    let components = linker.loaders[loader].spec.apps.iter().flat_map(|app| &app.manifest().components);
    let mut factories = components.filter(|component| component.kind == ComponentKind::AppComponentFactory);
    let makes_objects = |method| {
        let mut instructions = linker.code(method).into_iter().flat_map(|code| code.instructions());
        instructions.any(|it| matches!(it.op(), Op::NewInstance | Op::InstanceGet(_) | Op::StaticGet(_)))
    };
    levels.observe(linker.api(), install::APP_COMPONENT_FACTORY)
        && factories.any(|factory| {
            let class =
                linker.try_class(loader, DescriptorBuf::from_binary_name(&factory.class).get()).result;
            class.is_ok_and(|class| linker.methods(class).any(makes_objects))
        })
}

fn cannot_be_made(linker: &Linker<'_>, named: &Named, id: ClassId, levels: &mut Levels) -> Option<Problem> {
    let (class, name) = (linker.class(id), names::class(linker.loaders, id));
    if !class.lists_members() || matches!(named.role, Role::Plugin(_)) {
        return None;
    }
    let constructor = linker.declared_method(id, named.constructor(), levels);
    let base =
        base_class(named).and_then(|base| linker.try_class(named.loader, base.get()).within(levels).ok());
    let base = base.filter(|&base| linker.is_assignable(base, id, levels) == Some(false));
    let parameters = if named.role == Role::View { "Context, AttributeSet" } else { "" };
    let (why, fix, thrown) = match (constructor, base) {
        _ if class.flags.intersects(AccessFlags::ABSTRACT | AccessFlags::INTERFACE) => {
            ("is abstract".to_owned(), "name a concrete class".to_owned(), "java.lang.InstantiationException")
        }
        (None, _) => (
            format!("has no constructor that takes ({parameters})"),
            format!("add one, or keep it from the shrinker\n-keep class {name} {{ <init>(...); }}"),
            if named.role == Role::View {
                "java.lang.NoSuchMethodException"
            } else {
                "java.lang.InstantiationException"
            },
        ),
        (Some(constructor), _) if !constructor.flags.is_public() => (
            "has no public constructor".to_owned(),
            "make the constructor public".to_owned(),
            "java.lang.IllegalAccessException",
        ),
        // LayoutInflater alone makes its constructor accessible.
        _ if !class.flags.is_public() && named.role != Role::View => (
            "is not public".to_owned(),
            "make the class public".to_owned(),
            "java.lang.IllegalAccessException",
        ),
        (_, Some(base)) => {
            let base = names::class(linker.loaders, base);
            (format!("is no {base}"), format!("name a subtype of {base}"), Throwable::CLASS_CAST)
        }
        _ => return None,
    };
    let problem = Problem::new(
        Rule::MissingComponent,
        &name,
        format!("The {} is {name}, which {why}", named.describe()),
        fix,
    );
    let problem = problem.throws(Some(Throwable::new(thrown, named.class.clone())));
    let is_platforms =
        || linker.superclasses(id).any(|it| linker.class(it).descriptor == "Landroid/app/Fragment;");
    let may_have_factory = match named.role {
        Role::Fragment => !is_platforms(),
        Role::Component(_) => has_own_factory(linker, named.loader, levels),
        _ => false,
    };
    Some(match constructor.is_none() && may_have_factory {
        true => problem.doubted(Basis::Conditional, "a factory of the app's may make it another way"),
        false => problem,
    })
}

/// What the class is cast to.
fn base_class(named: &Named) -> Option<DescriptorBuf> {
    let descriptor = match &named.role {
        Role::Component(kind) | Role::InAbsentSplit(kind, _) => match kind {
            ComponentKind::Application => "Landroid/app/Application;",
            ComponentKind::AppComponentFactory => "Landroid/app/AppComponentFactory;",
            ComponentKind::BackupAgent => "Landroid/app/backup/BackupAgent;",
            ComponentKind::Activity | ComponentKind::ActivityAlias => "Landroid/app/Activity;",
            ComponentKind::Service => "Landroid/app/Service;",
            ComponentKind::Receiver => "Landroid/content/BroadcastReceiver;",
            ComponentKind::Provider => "Landroid/content/ContentProvider;",
            ComponentKind::Instrumentation => "Landroid/app/Instrumentation;",
        },
        Role::View => "Landroid/view/View;",
        Role::Provider(service) => return Some(DescriptorBuf::from_binary_name(service)),
        Role::Fragment | Role::MetaData | Role::Plugin(_) => return None,
    };
    Some(Descriptor::of(descriptor).to_buf())
}

/// What whoever makes the class throws in place of `cause`.
fn wrapped(named: &Named, cause: Throwable) -> Throwable {
    let class = &named.class;
    let (thrown, message) = match &named.role {
        Role::Component(ComponentKind::Provider) | Role::InAbsentSplit(ComponentKind::Provider, _) => {
            (Throwable::RUNTIME, format!("Unable to get provider {class}: {cause}"))
        }
        Role::Component(kind) | Role::InAbsentSplit(kind, _) => {
            let kind = if *kind == ComponentKind::ActivityAlias { ComponentKind::Activity } else { *kind };
            (Throwable::RUNTIME, format!("Unable to instantiate {kind} {class}: {cause}"))
        }
        Role::View => (Errors::INFLATE, format!("Error inflating class {class}")),
        Role::Fragment => (Errors::INFLATE, "Error inflating class fragment".to_owned()),
        Role::Provider(service) if cause.is(Throwable::CLASS_NOT_FOUND) => {
            (Errors::SERVICE_CONFIGURATION, format!("{service}: Provider {class} not found"))
        }
        Role::Provider(service) => {
            (Errors::SERVICE_CONFIGURATION, format!("{service}: Provider {class} could not be instantiated"))
        }
        Role::MetaData | Role::Plugin(_) => return cause,
    };
    Throwable::new(thrown, message).caused_by(cause)
}

/// Some components cost nothing by failing, or are not started as things stand.
fn softened(named: &Named, problem: Problem, levels: Levels) -> Problem {
    match &named.role {
        Role::Component(ComponentKind::AppComponentFactory) => {
            problem.throws(None).doubted(Basis::Silent, "Android only logs this, and uses its own factory")
        }
        // Every provider is made when the process starts, wherever its code is.
        Role::InAbsentSplit(kind, split) if *kind != ComponentKind::Provider => problem.doubted(
            Basis::Conditional,
            &format!("it must not be started before the split {split} is installed"),
        ),
        _ if (named.when.sure & levels).is_empty() => {
            problem.doubted(Basis::Conditional, "it is disabled, until code enables it")
        }
        _ => problem,
    }
}
