//! A compiler-made outline is not to blame for what it holds: each of its callers is.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::check::graph::{ClassCode, Node};
use crate::check::program::{MethodNo, Program};
use crate::check::suspect::{Blame, Suspect, Trigger};
use crate::java::AccessFlags;
use crate::limits::check::OUTLINE_DEPTH;

/// Replaces each suspect in an outline by one at each call of it. One that nothing calls stays.
pub fn blame_callers(program: &Program<'_>, code: &[ClassCode], mut suspects: Vec<Suspect>) -> Vec<Suspect> {
    for _ in 0..OUTLINE_DEPTH {
        let mut calls: HashMap<MethodNo, Vec<_>> = suspects
            .iter()
            .filter_map(site_of)
            .filter(|it| is_outline(program, it.0))
            .map(|it| (it.0, Vec::new()))
            .collect();
        if calls.is_empty() {
            break;
        }
        let is_wanted = |callee| calls.contains_key(&callee);
        let found: Vec<_> =
            code.par_iter().flat_map_iter(|class| class.calls_of(program, is_wanted)).collect();
        if found.is_empty() {
            break;
        }
        for (caller, outline, pc, guard) in found {
            calls.entry(outline).or_default().push((caller, pc, guard));
        }
        let mut moved = Vec::new();
        suspects.retain(|suspect| {
            let Some((callers, trigger)) = site_of(suspect).and_then(|it| Some((calls.get(&it.0)?, it.1)))
            else {
                return true;
            };
            let at_call = |&(caller, pc, guard)| {
                Suspect::at_site(
                    suspect.problem.clone(),
                    suspect.levels,
                    (caller, pc, trigger.guard.within(guard)),
                )
            };
            moved.extend(callers.iter().map(at_call));
            callers.is_empty()
        });
        suspects.extend(moved);
    }
    suspects
}

fn site_of(suspect: &Suspect) -> Option<(MethodNo, Trigger)> {
    match (&suspect.blame, suspect.trigger?) {
        (&Blame::Method(method, Some(_)), trigger) if trigger.node == Node::Run(method) => {
            Some((method, trigger))
        }
        _ => None,
    }
}

/// D8 and R8 make outlines static, in a class of their own; one that was merged into another class
/// keeps its `bridge` flag, or is marked in the mapping. Accessors for private members are the same to a user.
fn is_outline(program: &Program<'_>, method: MethodNo) -> bool {
    let (flags, class) = (program.flags(method), program.class_of(method));
    if !flags.is_static() || flags.is_constructor() {
        return false;
    }
    let is_marked = || {
        let (name, mapping) = (program.name(method), program.unit(class).loader.spec.mapping.as_ref()?);
        let owner = program.descriptor(class).binary_name();
        Some(mapping.source_method(&owner, &name.name.to_str(), &name.signature.to_string())?.is_outline)
    };
    let is_in_made_class = program.class_def(class).flags().contains(AccessFlags::SYNTHETIC);
    let is_named_so = || memchr::memmem::find(program.descriptor(class).0, b"Outline").is_some();
    flags.contains(AccessFlags::SYNTHETIC | AccessFlags::BRIDGE)
        || is_in_made_class && (flags.contains(AccessFlags::SYNTHETIC) || is_named_so())
        || is_marked() == Some(true)
}
