//! `new-api`.

use super::{Explanation, Rule};
use crate::boot::table::{self, Tier};
use crate::check::Basis;
use crate::check::suspect::Problem;
use crate::java::Descriptor;
use crate::linker::Linker;

pub const EXPLANATION: Explanation = Explanation {
    code: "new-api",
    title: "Platform API is used on releases that lack it",
    what: "Code uses a platform class, method or field that exists only from a later level on. The finding \
        lists the levels at which the instruction can run without it. `SDK_INT` tests count wherever they \
        are: in the method, in its callers, in a helper or a static flag, or around the creation of the \
        object. So does a callback that only newer releases call.",
    why: "Older devices throw `NoClassDefFoundError`, `NoSuchMethodError` or `NoSuchFieldError`. Lint sees \
        only your own source; this rule sees every library, and what the compiler made of it.",
    example: "With `compileSdk` 35, Kotlin's `list.removeFirst()` binds to `java.util.List.removeFirst`, \
        which devices before API 35 lack.",
    fix: "Put the use behind `if (Build.VERSION.SDK_INT >= N)`, use a compatibility library or core library \
        desugaring, or raise `minSdk`.",
    subject: "the class, method or field",
};

/// For a class that the linker's release lacks, if a later one has it.
pub fn of_class(linker: &Linker<'_>, class: Descriptor<'_>) -> Option<Problem> {
    let index = table::find(class)?;
    let outline = table::class(index);
    let is_new = !linker.api().has(outline.levels()) && outline.since() > linker.api().level();
    let mut problem =
        is_new.then(|| problem(class.binary_name(), outline.since(), table::tier(index) == Tier::Hidden))?;
    if let Some(first) = outline.levels().iter().next().filter(|first| first.level() < outline.since()) {
        problem.message += &format!(" Devices have it from API {first}, outside the SDK.");
    }
    Some(problem)
}

pub fn problem(subject: String, since: u32, is_hidden: bool) -> Problem {
    let what = format!("{subject} was added in API {since}");
    let fix = format!(
        "raise minSdk to {since}, or use it only inside\nif (Build.VERSION.SDK_INT >= {since}) {{ … }}"
    );
    let problem = Problem::new(Rule::NewApi, subject, what, fix);
    match is_hidden {
        true => problem.doubted(Basis::Unsettled, "older releases may have it too, outside the SDK"),
        false => problem,
    }
}
