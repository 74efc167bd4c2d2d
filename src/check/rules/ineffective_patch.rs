//! `ineffective-patch`.

use super::{Explanation, Rule};
use crate::check::Basis;
use crate::check::suspect::Problem;
use crate::explain::{Location, names};
use crate::linker::Linker;
use crate::loader::{ClassId, LoaderId};

pub const EXPLANATION: Explanation = Explanation {
    code: "ineffective-patch",
    title: "A patch does not take effect",
    what: "A class of a patch loses to a class that was already loaded, or to one in a parent loader or the \
        platform; or, on Dalvik, a pre-verified class refers to it.",
    why: "Putting a dex in front of `dexElements` changes only lookups that reach that list. The old code \
        goes on running, silently. On Dalvik the pre-verified caller throws `IllegalAccessError`, which \
        makes the finding an error.",
    example: "A hotfix replaces the `Application` class, which was loaded before the code that installs the \
        fix could run.",
    fix: "Install the patch before the class is loaded, and into the loader that defines it. For Dalvik, \
        patch the callers too, or keep them from being pre-verified.",
    subject: "the class",
};

/// For a patch's class that a lookup does not end at.
pub fn of_loser(linker: &Linker<'_>, loser: ClassId, winner: ClassId, is_same: bool) -> Problem {
    let loaders = linker.loaders;
    let (name, patched, defining) =
        (names::class(loaders, loser), loaders.loader_of(loser), loaders.loader_of(winner));
    let (why, fix) = match defining {
        LoaderId::BOOT => (
            "the platform has it".to_owned(),
            "patch its callers instead: an app cannot replace the platform's classes".to_owned(),
        ),
        _ if linker.preloaded(patched, loaders.element_descriptor(loser)).is_some() => (
            "it was loaded before the patch went in".to_owned(),
            "install the patch earlier, or move the change to a class that loads later".to_owned(),
        ),
        _ => (
            format!(
                "loader {} is asked first, and has it in {}",
                loaders[defining].name(),
                Location::of(loaders, winner)
            ),
            format!("put the patch in front of the dexElements of loader {}", loaders[defining].name()),
        ),
    };
    let problem =
        Problem::new(Rule::IneffectivePatch, &name, format!("The patch's {name} is not used: {why}"), fix);
    problem.at_most(if is_same { Basis::Harmless } else { Basis::Silent })
}

/// For a class that Dalvik refuses to a pre-verified one. Without a patch, it is simply defined twice.
pub fn of_pre_verified(linker: &Linker<'_>, class: ClassId) -> Problem {
    let loaders = linker.loaders;
    let is_patch = loaders.source_of(class).is_some_and(|source| loaders.element_of(source).is_patch);
    let name = names::class(loaders, class);
    let what = format!(
        "{name} now comes from {}, but Dalvik pre-verified its users with the copy in their own dex",
        Location::of(loaders, class)
    );
    let fix = "put its users in the same dex, or keep them from being pre-verified by making each refer to a class in another dex";
    Problem::new(if is_patch { Rule::IneffectivePatch } else { Rule::ShadowedClass }, name, what, fix)
}
