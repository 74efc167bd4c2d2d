//! An answer must be the same at every level for which it vouches.

use std::fmt::Debug;
use std::path::Path;

use super::{Answer, ClassId, History, Linker, Reference};
use crate::platform::{Api, Levels};
use crate::{App, Options};

/// Holds the answer of each linker against those of the levels that it claims.
fn assert_levels<T: Debug + PartialEq, E: Debug + PartialEq>(
    linkers: &[&Linker<'_>],
    subject: impl Fn() -> String,
    ask: impl Fn(&Linker<'_>) -> Answer<T, E>,
) {
    let answers: Vec<(Api, _)> = linkers.iter().map(|linker| (linker.api(), ask(linker))).collect();
    for (api, answer) in &answers {
        assert!(api.has(answer.levels), "{} at {api} disowns its own level", subject());
        for (other, theirs) in answers.iter().filter(|(other, _)| other.has(answer.levels)) {
            assert_eq!(answer.result, theirs.result, "{} at {api} claims {other}", subject());
        }
    }
}

fn assert_class(linkers: &[Linker<'_>], class: ClassId) {
    let define = |linker: &Linker<'_>| {
        let Answer { result, levels } = linker.define(class, &mut History::default());
        Answer { result: result.map_err(|failure| failure.miss()), levels }
    };
    let name = || linkers[0].pretty_class(class);
    assert_levels(&Vec::from_iter(linkers), name, define);

    let linking: Vec<_> = linkers.iter().filter(|linker| define(linker).result.is_ok()).collect();
    let Some(cache) = linking.first().and_then(|linker| linker.dex_cache(class)) else { return };
    let bodies = cache.linker.methods(class).filter_map(|method| cache.linker.code(method));
    for reference in bodies.flat_map(|code| code.instructions()).filter_map(|it| Reference::of(it, cache.dex))
    {
        let member = || reference.named_member(cache.dex).map(|member| member.to_string());
        assert_levels(
            &linking,
            || format!("{reference:?} {:?} in {}", member(), name()),
            |linker| linker.dex_cache(class).unwrap().resolve(class, reference),
        );
    }
}

fn assert_app(path: &Path) {
    let app = App::open(path, &Options::default()).unwrap();
    let linkers: Vec<_> = Levels::ALL.iter().map(|api| Linker::at(&app.loaders, api)).collect();
    for source in app.loaders.sources().iter().filter(|source| source.dex().is_some()) {
        source.classes().for_each(|class| assert_class(&linkers, class));
    }
}

#[test]
fn levels_are_never_too_wide() {
    let testdata = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata");
    for app in ["demo/app.apk", "linking/app.dex", "verify/skew.dex"] {
        assert_app(&testdata.join(app));
    }
}

#[test]
#[ignore = "needs real apps, as a list of paths in DEXLOAD_APPS"]
fn levels_are_never_too_wide_in_real_apps() {
    std::env::split_paths(&std::env::var_os("DEXLOAD_APPS").unwrap()).for_each(|app| assert_app(&app));
}
