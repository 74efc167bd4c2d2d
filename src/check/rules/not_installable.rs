//! `not-installable`.

use std::sync::Arc;

use super::{Explanation, Rule};
use crate::check::suspect::{Blame, Place, Problem, Suspect};
use crate::loader::LoaderSpec;
use crate::platform::Levels;

pub const EXPLANATION: Explanation = Explanation {
    code: "not-installable",
    title: "The installer refuses the app",
    what: "The package installer refuses the app, for a reason that no other rule names: no native library \
        suits the device, an APK that claims to have code has none, or the splits do not belong together.",
    why: "The app never starts. The user sees only \"App not installed\".",
    example: "An app ships `lib/armeabi-v7a` alone, and the device runs only 64-bit code: \
        `INSTALL_FAILED_NO_MATCHING_ABIS`.",
    fix: "The finding names the entry or attribute at fault. Ship the ABI or split that is absent, or correct \
        the manifest.",
    subject: "the installer's code",
};

/// Every refusal of the installer. One that a native library is to blame for is a `bad-library`.
pub fn check(loaders: &[LoaderSpec], levels: Levels) -> Vec<Suspect> {
    let (mut suspects, mut seen) = (Vec::new(), foldhash::HashSet::default());
    let apps = loaders.iter().flat_map(|loader| loader.apps.iter().map(move |app| (loader, app)));
    for (loader, app) in apps.filter(|(_, app)| seen.insert(Arc::as_ptr(app))) {
        let place =
            Place { app: app.base().path().to_owned(), loader: loader.name.clone(), entry: None, line: None };
        let blame = Blame::File(Arc::new(place));
        for refusal in &app.refusals {
            let rule = if refusal.subject.is_some() { Rule::BadLibrary } else { Rule::NotInstallable };
            let subject = refusal.subject.as_deref().unwrap_or(refusal.code);
            let what = format!(
                "{} cannot be installed: {}",
                app.base().path(),
                refusal.to_string().trim_end_matches('.')
            );
            suspects.push(Suspect::regardless(
                Problem::new(rule, subject, what, &refusal.fix),
                levels,
                blame.clone(),
            ));
        }
    }
    suspects
}
