//! On which releases each definition is the one that its loader ends up with.

use rayon::prelude::*;

use super::program::{ClassNo, Program, Release};
use crate::Error;
use crate::linker::{Failure, History};
use crate::loader::ClassId;
use crate::platform::{Api, Levels};

pub struct Loading {
    /// By class: where a lookup from its own loader ends at it, and it links.
    loads: Vec<Levels>,
    /// In the order of the classes.
    pub losses: Vec<Loss>,
}

/// A definition that does not load on some releases.
pub struct Loss {
    pub class: ClassNo,
    pub levels: Levels,
    /// The release whose ids `reason` holds.
    pub api: Api,
    pub reason: LossReason,
}

#[derive(Clone, Copy)]
pub enum LossReason {
    /// The lookup ends at this other definition.
    Shadowed(ClassId),
    /// It does not link, because of this definition: itself, or a supertype.
    Broken(ClassNo),
    /// A supertype is in a library that only the device has, if anywhere.
    Unknown,
}

impl Loading {
    pub fn new(program: &Program<'_>) -> Result<Self, Error> {
        let outcomes: Vec<_> =
            program.par_classes().map(|class| load(program, class)).collect::<Result<_, _>>()?;
        let loads = outcomes.iter().map(|outcome| outcome.0).collect();
        Ok(Self { loads, losses: outcomes.into_iter().flat_map(|outcome| outcome.1).collect() })
    }

    pub fn levels(&self, class: ClassNo) -> Levels {
        self.loads[class.index()]
    }
}

/// Looks the class's name up from its own loader, in a process that has just started.
pub fn look_up<'a>(
    program: &Program<'a>,
    release: &Release<'a>,
    class: ClassNo,
    levels: &mut Levels,
) -> Result<ClassId, Failure> {
    let (loader, descriptor) = (program.loader_of(class), program.descriptor(class));
    release.linker.resolve_class(loader, descriptor, &mut History::default()).within(levels)
}

/// The innermost definition in a failure's chain of supertypes, which is the one at fault.
pub fn culprit(release: &Release<'_>, failure: &Failure) -> Option<ClassNo> {
    failure.cause()?.chain().filter_map(|cause| release.class_no(cause.definition()?)).last()
}

fn load(program: &Program<'_>, class: ClassNo) -> Result<(Levels, Vec<Loss>), Error> {
    let (mut loads, mut losses) = (Levels::NONE, Vec::new());
    for it in program.answers(program.levels(), |release, levels| look_up(program, release, class, levels)) {
        let own = program.id(it.release, class);
        let reason = match it.answer {
            Ok(found) if found == own => {
                loads |= it.levels;
                None
            }
            Ok(winner) => Some(LossReason::Shadowed(winner)),
            Err(failure) => match failure.within_limits()? {
                Failure::CannotTell(_) => Some(LossReason::Unknown),
                failure => match failure.cause().and_then(|cause| cause.definition()) {
                    Some(found) if found == own => culprit(it.release, &failure).map(LossReason::Broken),
                    found => found.map(LossReason::Shadowed),
                },
            },
        };
        let (levels, api) = (it.levels, it.release.linker.api());
        losses.extend(reason.map(|reason| Loss { class, levels, api, reason }));
    }
    Ok((loads, losses))
}
