//! `stale-profile`.

use super::{Explanation, Rule};
use crate::Error;
use crate::check::Basis;
use crate::check::program::Program;
use crate::check::suspect::{Blame, Problem, Suspect};
use crate::platform::dexopt;
use crate::profile::{self, STALE_FIX};

pub const EXPLANATION: Explanation = Explanation {
    code: "stale-profile",
    title: "The baseline profile does not match the dex",
    what: "An entry of the packaged baseline profile has the checksum of another dex file than the one that \
        is shipped. It is never an error.",
    why: "Android ignores that entry without a word, so the code is not compiled at installation and the app \
        starts slower. Any step that changes a dex after the profile was compiled causes it.",
    example: "A hardening tool rewrites `classes.dex` after the build.",
    fix: "Compile the profile again from the final dex files (`profgen bin`), or move the rewriting step \
        before it.",
    subject: "the dex entry",
};

pub fn check(program: &Program<'_>) -> Result<Vec<Suspect>, Error> {
    let (loaders, levels, mut suspects) =
        (program.loaders(), program.levels() & dexopt::PROFILES, Vec::new());
    for loader in loaders.declared().iter().filter(|_| !levels.is_empty()) {
        for element in &loader.path_list.elements {
            let archive = element.input.as_ref().and_then(|input| input.archive());
            let Some(packaged) = archive.map(profile::packaged).transpose()?.flatten() else { continue };
            let opened = || loaders.sources_in(element).iter().filter_map(|source| source.opened_dex());
            let stale: Vec<(&str, String)> = match &packaged.profile {
                Err(error) => vec![(packaged.entry, error.to_string())],
                Ok(profile) => (profile.dex_files.iter())
                    .filter_map(|part| {
                        let dex = opened().find(|it| it.entry.as_deref() == Some(part.entry()));
                        Some((part.entry(), part.mismatch(dex.map(|it| (&it.dex, it.location_checksum)))?))
                    })
                    .collect(),
            };
            for (entry, why) in stale {
                let what = format!("Android ignores the baseline profile for {entry}: {why}");
                let problem = Problem::new(Rule::StaleProfile, entry, what, STALE_FIX).at_most(Basis::Silent);
                let problem = problem.caused_by(format!("The baseline profile of {} is stale", element.path));
                let blame = Blame::file(loaders, loader.id, &element.path, Some(packaged.entry));
                suspects.push(Suspect::regardless(problem, levels, blame));
            }
        }
    }
    Ok(suspects)
}
