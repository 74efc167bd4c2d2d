//! `missing-class`.

use super::{Explanation, Rule, new_api};
use crate::boot::table::{self, Tier};
use crate::check::Basis;
use crate::check::analysis::Analysis;
use crate::check::entries::apps;
use crate::check::suspect::Problem;
use crate::explain::{Hint, names};

use crate::java::names::package;
use crate::java::{Descriptor, Throwable};
use crate::linker::{Failure, Linker};
use crate::loader::LoaderId;

pub const EXPLANATION: Explanation = Explanation {
    code: "missing-class",
    title: "A class is nowhere",
    what: "A supertype, or a class that an instruction uses, is in no loader that the code can see. A class \
        that only a signature or an annotation names is not reported, since Android never loads it.",
    why: "The instruction throws `NoClassDefFoundError` when it first runs. A class whose supertype is \
        missing cannot be loaded at all, and the exception then names that class rather than the supertype. \
        The usual causes are a `compileOnly` or excluded dependency, a `-dontwarn` rule, a host that was \
        shrunk without its test APK or plugin in view, and a platform library that needs `<uses-library>`.",
    example: "An app that targets API 28 calls `org.apache.http.impl.client.DefaultHttpClient` without \
        declaring `org.apache.http.legacy`.",
    fix: "Package the dependency, keep the class in the host, or declare the library. If the class is \
        optional, catch `NoClassDefFoundError` around its use.",
    subject: "the class: `com.Foo`",
};

/// The packages under which a device may have classes that no table lists.
const PLATFORM_PACKAGES: [&str; 4] = ["android.", "com.android.", "dalvik.", "libcore."];

/// What it means that `loader` has no class of this name.
pub fn problem<'a>(
    analysis: &Analysis<'_, 'a>,
    linker: &Linker<'a>,
    (loader, class): (LoaderId, Descriptor<'_>),
    failure: &Failure,
) -> Problem {
    let (class, error) = (class.element(), failure.throwable().map(|error| Throwable::clone(error)));
    let name = names::named_class(linker.loaders, loader, class);
    if let Failure::CannotTell(why) = failure {
        let problem = Problem::new(Rule::MissingClass, &name, format!("{name} is not in the app"), USUAL_FIX);
        return problem.doubted(Basis::Unsettled, why);
    }
    let hint = analysis.explainer.absent(linker, loader, class, false).into_iter().next();
    if let Some(problem) =
        new_api::of_class(linker, class).filter(|_| hint.as_ref().is_some_and(|it| it.kind == "new-api"))
    {
        return problem.throws(error);
    }
    let problem = match hint {
        Some(hint) if !matches!(hint.kind, "absent" | "desktop-java") => explained(class, name, hint),
        _ => absent(analysis, linker, loader, name),
    };
    problem.throws(error)
}

const USUAL_FIX: &str = "package the library that has it; if it is optional, catch NoClassDefFoundError";

/// For a class that is somewhere, out of the loader's reach.
fn explained(class: Descriptor<'_>, name: String, hint: Hint) -> Problem {
    let tier = table::find(class).map(table::tier);
    if let (Some(Tier::Library(library)), "uses-library") = (tier, hint.kind) {
        let fix = format!(
            "declare it in <application>\n<uses-library android:name=\"{library}\" android:required=\"false\"/>"
        );
        let title = format!("The platform's library {library} is used, but not declared");
        return Problem::new(Rule::MissingClass, name, hint.text, fix).caused_by(title);
    }
    let title =
        hint.text.split_once(" is in ").map(|(_, place)| format!("Classes that are used are in {place}"));
    let problem = Problem::explained(Rule::MissingClass, name, Some(hint), USUAL_FIX);
    let problem = match title {
        Some(title) => problem.caused_by(title),
        None => problem,
    };
    match tier {
        Some(Tier::Hidden) => {
            problem.doubted(Basis::Unsettled, "it is not in the SDK, so its dates are uncertain")
        }
        _ => problem,
    }
}

/// For a class that is nowhere.
fn absent(analysis: &Analysis<'_, '_>, linker: &Linker<'_>, loader: LoaderId, name: String) -> Problem {
    let what = format!("{name} is neither in the app nor on the platform");
    let has_siblings = analysis.has_package(&name);
    if has_siblings {
        let fix = match super::host_of(linker.loaders, loader) {
            Some(host) => format!(
                "package the version of its library that has it, or keep it when {host} is shrunk\n-keep class {name} {{ *; }}"
            ),
            None => "package the version of its library that has it, or correct the rule that removed it"
                .to_owned(),
        };
        return Problem::new(Rule::MissingClass, name, what, fix);
    }

    let title = format!(
        "Classes under {} are neither in the app nor on the platform",
        if is_java(&name) { package(&name) } else { analysis.absent_package(&name) }
    );
    let fix = if is_java(&name) {
        "avoid the code that needs it, or package a replacement: Android has only part of the JDK"
    } else {
        USUAL_FIX
    };
    let doubt = doubt_about(linker, loader, &name);
    let problem = Problem::new(Rule::MissingClass, &name, what, fix).caused_by(title);
    match doubt {
        Some(why) => problem.doubted(Basis::Unsettled, &why),
        None => problem,
    }
}

/// Where a device may find a class of a package that the app has nothing of.
fn doubt_about(linker: &Linker<'_>, loader: LoaderId, name: &str) -> Option<String> {
    let loaders = linker.loaders;
    let vendor = |name: &'_ str| name.split('.').take(2).map(str::to_owned).collect::<Vec<_>>();
    let mut optional = loaders.iter().flat_map(|loader| &loader.path_list.optional_libraries);
    if let Some(library) = optional.find(|library| vendor(library) == vendor(name)) {
        return Some(format!("some devices may have it in the optional library {library}"));
    }
    let is_bundled =
        ["android.support.", "android.arch.", "android.databinding."].iter().any(|it| name.starts_with(it));
    if !is_bundled && !loaders.is_jvm() && PLATFORM_PACKAGES.iter().any(|prefix| name.starts_with(prefix)) {
        return Some("it may be a hidden class, which the boot table does not list".to_owned());
    }
    let own: Vec<_> = apps(loaders).map(|(_, app)| &app.manifest().package).collect();
    let manifests = loaders[loader].spec.apps.iter().map(|app| app.manifest());
    let mut targets =
        manifests.flat_map(|manifest| &manifest.components).filter_map(|it| it.target_package.as_ref());
    let target = targets.find(|target| !own.contains(target) && !is_java(name))?;
    Some(format!("it may be in {target}, which this APK instruments; check that with --test"))
}

pub fn is_java(name: &str) -> bool {
    ["java.", "javax.", "jdk.", "sun.", "com.sun."].iter().any(|prefix| name.starts_with(prefix))
}
