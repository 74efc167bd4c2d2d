//! `verify-error`.

use rayon::prelude::*;

use super::{Explanation, Rule};
use crate::Error;
use crate::check::loading::Loading;
use crate::check::program::{ClassNo, Program};
use crate::check::suspect::{Blame, Problem, Suspect};
use crate::explain::names;
use crate::platform::{Api, Levels};
use crate::verifier::{ClassVerifier, Progress, Reason, Rejection};

pub const EXPLANATION: Explanation = Explanation {
    code: "verify-error",
    title: "The verifier rejects a class",
    what: "ART's bytecode verifier finds a hard failure in one of the class's methods.",
    why: "The first use of the class throws `VerifyError`, even if the faulty method never runs. The cause is \
        a bytecode transformer or compiler that emitted bad code, or a class hierarchy that is not the one \
        that the code was compiled against.",
    example: "A method passes a `Cat` where an `Animal` is expected, and in the packaged version `Cat` no \
        longer extends `Animal`.",
    fix: "`dexload verify APP CLASS` shows the instruction. Update or remove the tool that rewrote it, or \
        align the versions of the classes that it names.",
    subject: "the class",
};

const CLASSES_PER_TASK: usize = 16;

/// Verifies every class on the newest release, and then on each older one those whose verdicts do not
/// hold there. That links much of the app again, so each older linker is dropped as the next starts.
pub fn check(program: &mut Program<'_>, loading: &Loading) -> Result<Vec<Suspect>, Error> {
    let mut left: Vec<_> = program.par_classes().map(|class| Progress::new(loading.levels(class))).collect();
    let mut suspects = Vec::new();
    for api in program.levels().iter().rev() {
        if left.iter().any(|class| api.has(class.wanted)) {
            let stale = program.take_older_releases();
            suspects.extend(rayon::join(|| verify_on(program, api, &mut left), || drop(stale)).0?);
        }
    }
    Ok(suspects)
}

fn verify_on(program: &Program<'_>, api: Api, left: &mut [Progress]) -> Result<Vec<Suspect>, Error> {
    let release = program.release(api);
    let verifier = ClassVerifier::new(&release.linker);
    let verify = |class, left: &mut Progress| {
        let verdict = verifier.verify_alone(program.id(release, class), left)?;
        let levels = left.wanted & (verdict.levels | Levels::only(api));
        left.wanted = left.wanted - levels;
        Ok(verdict.rejection.and_then(|rejection| suspect(program, class, &rejection, (api, levels))))
    };
    let classes = (0..).map(ClassNo).zip(left);
    let open: Vec<_> = classes.filter(|(_, left)| api.has(left.wanted)).collect();
    // The classes that need an older release tend to be large, and to stand together.
    open.into_par_iter()
        .with_max_len(CLASSES_PER_TASK)
        .filter_map(|(class, left)| verify(class, left).transpose())
        .collect()
}

/// Its subclasses fail too, and lead to this finding when they are initialized.
fn suspect(
    program: &Program<'_>,
    class: ClassNo,
    rejection: &Rejection,
    (api, levels): (Api, Levels),
) -> Option<Suspect> {
    let linker = &program.release(api).linker;
    let name = names::class(linker.loaders, rejection.class);
    let (why, blame) = match &rejection.reason {
        Reason::Supertype(_) => return None,
        Reason::AbstractAndFinal => ("it is both abstract and final".to_owned(), Blame::Class(class)),
        Reason::Methods(failures) => {
            let failure = failures.first()?;
            let method =
                program.methods(class).find(|&it| program.encoded(it).index == failure.method.index)?;
            let clash = failure
                .clash
                .as_ref()
                .filter(|it| it.held != it.needed)
                .map(|it| format!("v{} holds {}, where {} is needed", it.register, it.held, it.needed));
            (
                clash.unwrap_or_else(|| failure.detail.trim_end_matches('.').to_owned()),
                Blame::Method(method, failure.pc),
            )
        }
    };
    let is_skew =
        rejection.failures().iter().any(|it| it.clash.as_ref().is_some_and(|it| it.is_between_classes));
    let cure = match is_skew {
        true => "package the versions of those classes that it was compiled against",
        false => "update or remove the tool that wrote this code",
    };
    let fix = format!(
        "{cure}; this shows the instruction\ndexload verify APP '{}' --api {api}",
        name.replace('\'', "")
    );
    let problem = Problem::new(Rule::VerifyError, &name, format!("The verifier rejects {name}: {why}"), fix);
    Some(Suspect {
        blame,
        ..Suspect::in_class(problem.throws(Some(rejection.throwable(linker))), levels, class)
    })
}
