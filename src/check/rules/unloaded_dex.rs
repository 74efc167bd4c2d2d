//! `unloaded-dex`.

use super::{Explanation, Rule};
use crate::check::Basis;
use crate::check::passes::{Process, extracted_path};
use crate::check::program::Program;
use crate::check::suspect::{Blame, Problem, Suspect};
use crate::input::DropReason;
use crate::loader::{ClassLoader, Unloaded};

pub const EXPLANATION: Explanation = Explanation {
    code: "unloaded-dex",
    title: "Android does not load a dex file",
    what: "Android cannot open an element of a dex path, or never reaches one of its `classesN.dex` entries. \
        An element that merely has no code is not reported.",
    why: "Android drops such a file without failing, so the first sign is a `ClassNotFoundException` for a \
        class that is plainly in the APK. It reads `classes.dex`, `classes2.dex` and so on, and stops at \
        the first number that is absent. An element that cannot be opened is an error. A dex that is not \
        reached is a warning, and each use of its classes is a finding of its own.",
    example: "A repackaging step leaves `classes.dex` and `classes3.dex`. Nothing in `classes3.dex` is ever \
        found.",
    fix: "Rebuild the file, number the dex files without gaps, or dex them with a `--min-api` no higher than \
        the oldest release that you support.",
    subject: "the path, or the entry",
};

pub fn check(program: &Program<'_>) -> Vec<Suspect> {
    let mut suspects = Vec::new();
    for Process { levels, loaders } in &program.pass.processes {
        for loader in loaders.declared() {
            for unloaded in loader.path_list.unloaded.iter().filter(|it| is_a_loss(loader, it)) {
                let blame = Blame::file(loaders, loader.id, unloaded.input.path(), entry_of(unloaded));
                suspects.push(Suspect::regardless(problem(unloaded), *levels, blame));
            }
            if let Some((error, file)) = loader.construction_error.as_ref().zip(loader.spec.files().next())
                && loader.spec.writable
            {
                let what = format!("Android refuses to load {}, which the app could write to", file.path());
                let problem =
                    Problem::new(Rule::UnloadedDex, file.path(), what, "call File.setReadOnly() on it first");
                let blame = Blame::file(loaders, loader.id, file.path(), None);
                suspects.push(Suspect::regardless(problem.throws(Some((**error).clone())), *levels, blame));
            }
        }
    }
    suspects
}

fn entry_of(unloaded: &Unloaded) -> Option<&str> {
    unloaded.dropped.as_ref()?.entry.as_deref()
}

fn is_a_loss(loader: &ClassLoader, unloaded: &Unloaded) -> bool {
    let is_installed_later = entry_of(unloaded).is_some_and(|entry| {
        let path = extracted_path(unloaded.input.path(), entry);
        loader.path_list.elements.iter().any(|element| element.path == path)
    });
    let is_consequence =
        unloaded.dropped.as_ref().is_some_and(|it| matches!(it.reason, DropReason::AfterBadDex { .. }));
    !unloaded.is_deliberate() && !is_installed_later && !is_consequence
}

fn problem(unloaded: &Unloaded) -> Problem {
    // If none of a file opens, the element is the subject, whichever entry was at fault.
    let entry = entry_of(unloaded).filter(|&entry| unloaded.error.is_none() || entry != "classes.dex");
    let what = format!("Android does not load {}: {}", unloaded.name(), unloaded.reason());
    Problem::new(Rule::UnloadedDex, entry.unwrap_or(unloaded.input.path()), what, unloaded.fix())
        .throws(unloaded.error.as_deref().filter(|_| unloaded.is_refusal()).cloned())
        .at_most(if unloaded.is_refusal() { Basis::Certain } else { Basis::Silent })
}
