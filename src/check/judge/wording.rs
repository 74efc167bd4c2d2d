//! Turns decided cases into findings.

use std::sync::Arc;

use rayon::prelude::*;

use super::versions::Versions;
use super::{Case, source};
use crate::Error;
use crate::check::entries::Entries;
use crate::check::graph::Trace;
use crate::check::program::Program;
use crate::check::suspect::Blame;
use crate::check::{EntryPath, Finding, Frame};

/// Enough that no two findings of any app share one.
const FINGERPRINT_DIGITS: usize = 16;

pub(super) fn findings(
    program: &Program<'_>,
    entries: &Entries,
    mut cases: Vec<Case>,
) -> Result<Vec<Finding>, Error> {
    // A method often fails on one class many times over, and only its worst case needs words.
    let method_of =
        |case: &Case| if let Blame::Method(method, _) = case.suspect.blame { Some(method) } else { None };
    cases.par_sort_by(|a, b| {
        let key = |it| (method_of(it), &it.suspect.problem.subject, it.basis());
        key(a).cmp(&key(b))
    });
    cases.dedup_by(|lesser, kept| {
        let is_same = method_of(kept).is_some()
            && method_of(kept) == method_of(lesser)
            && Arc::ptr_eq(&kept.suspect.problem, &lesser.suspect.problem)
            && (lesser.levels - kept.levels).is_empty();
        // With a mapping, one method of the dex may be several of the source.
        is_same
            && method_of(kept)
                .is_some_and(|it| program.unit(program.class_of(it)).loader.spec.mapping.is_none())
    });
    let versions = Versions::read(program.loaders())?;
    Ok(cases.into_par_iter().map(|case| finding(program, entries, &versions, case)).collect())
}

fn finding(program: &Program<'_>, entries: &Entries, versions: &Versions, case: Case) -> Finding {
    let (problem, basis) = (&*case.suspect.problem, case.basis());
    let owned_by =
        |class| (program.unit(class).path().to_owned(), program.unit(class).loader.name().to_owned());
    let ((app, loader), class, method, file, line) = match case.suspect.blame {
        Blame::Class(class) => {
            let name = source::class_name(program, class);
            let file = source::file_name(program, class, &name);
            (owned_by(class), Some(name), None, file, None)
        }
        Blame::Method(method, pc) => {
            let frame = source::frames(program, method, pc).pop();
            let split = |it: Frame| (Some(it.class), Some(it.method), it.file, it.line);
            let (class, name, file, line) = frame.map(split).unwrap_or_default();
            (owned_by(program.class_of(method)), class, name, file, line)
        }
        Blame::File(ref place) => {
            ((place.app.clone(), place.loader.clone()), None, None, place.entry.clone(), place.line)
        }
    };
    let abi = problem.abi.map(|abi| abi.name());
    let identity =
        [Some(problem.rule.code()), class.as_deref(), method.as_deref(), Some(&problem.subject), abi];
    Finding {
        rule: problem.rule,
        severity: basis.severity(),
        basis,
        fingerprint: fingerprint(identity),
        versions: versions.of([&problem.subject].into_iter().chain(&class).map(String::as_str)),
        path: case.trace.and_then(|trace| path(program, entries, trace, &case.suspect.blame)),
        subject: problem.subject.clone(),
        error: problem.error.clone(),
        levels: case.levels,
        abi: problem.abi,
        message: problem.message.clone(),
        cause: problem.cause.clone(),
        nearest: problem.nearest.clone(),
        fix: problem.fix.clone(),
        class,
        method,
        file,
        line,
        app,
        loader,
    }
}

fn fingerprint(identity: [Option<&str>; 5]) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in identity {
        hasher.update(part.unwrap_or_default().as_bytes()).update(b"\0");
    }
    hasher.finalize().to_hex()[..FINGERPRINT_DIGITS].to_owned()
}

fn path(program: &Program<'_>, entries: &Entries, mut trace: Trace, blame: &Blame) -> Option<EntryPath> {
    let entry = entries.origins[trace.origin? as usize].clone();
    if let (Some(last), &Blame::Method(method, pc)) = (trace.frames.last_mut(), blame)
        && last.0 == method
    {
        last.1 = pc;
    }
    let frames = trace.frames.iter().flat_map(|&(method, pc)| source::frames(program, method, pc));
    Some(EntryPath { entry, frames: frames.collect() })
}
