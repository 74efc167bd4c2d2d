//! On random graphs of loaders, a lookup ends where a naive model of delegation says.

mod common;

use std::fmt::Write;

use common::Scratch;
use common::dex::class;
use dexload::{Api, App, Options, Runtime};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

const NAMES: [&str; 5] = ["p.A", "p.B", "p.C", "q.D", "java.util.Date"];

#[derive(Clone, Debug)]
struct Loader {
    is_delegate_last: bool,
    /// Among boot and the earlier loaders.
    parent: Index,
    before: Vec<Index>,
    after: Vec<Index>,
    /// For each element, which of the names it defines.
    elements: Vec<[bool; NAMES.len()]>,
}

fn loader() -> impl Strategy<Value = Loader> {
    let elements = vec(proptest::array::uniform(proptest::bool::weighted(0.3)), 0..3);
    (any::<bool>(), any::<Index>(), vec(any::<Index>(), 0..2), vec(any::<Index>(), 0..2), elements).prop_map(
        |(is_delegate_last, parent, before, after, elements)| Loader {
            is_delegate_last,
            parent,
            before,
            after,
            elements,
        },
    )
}

fn parent(loaders: &[Loader], at: usize) -> Option<usize> {
    loaders[at].parent.index(at + 1).checked_sub(1)
}

fn libraries(choices: &[Index], at: usize) -> impl Iterator<Item = usize> {
    choices.iter().filter(move |_| at > 0).map(move |choice| choice.index(at))
}

/// The defining loader and its element.
fn model(loaders: &[Loader], at: Option<usize>, name: usize) -> Option<(String, Option<usize>)> {
    let Some(at) = at else { return NAMES[name].starts_with("java.").then(|| ("boot".into(), None)) };
    let (loader, ask) = (&loaders[at], |other| model(loaders, other, name));
    let own = || {
        let element = || {
            loader
                .elements
                .iter()
                .position(|defines| defines[name])
                .map(|index| (format!("l{at}"), Some(index)))
        };
        let from = |choices| libraries(choices, at).find_map(|library| ask(Some(library)));
        from(&loader.before).or_else(element).or_else(|| from(&loader.after))
    };
    match loader.is_delegate_last {
        true => ask(None).or_else(own).or_else(|| ask(parent(loaders, at))),
        false => ask(parent(loaders, at)).or_else(own),
    }
}

/// With `is_custom`, the same orders are spelled as lookup steps, which only Java's search runs.
fn write(loaders: &[Loader], is_custom: bool) -> Scratch {
    let (mut scratch, mut toml) = (Scratch::new(), String::new());
    for (at, loader) in loaders.iter().enumerate() {
        let paths: Vec<_> = (0..loader.elements.len()).map(|index| format!("l{at}-{index}.dex")).collect();
        for (path, defines) in paths.iter().zip(&loader.elements) {
            let classes: Vec<_> =
                NAMES.iter().zip(defines).filter(|it| *it.1).map(|it| class(it.0)).collect();
            scratch = scratch.dex(path, &classes);
        }
        let names = |choices| libraries(choices, at).map(|library| format!("l{library}")).collect::<Vec<_>>();
        let parent = parent(loaders, at).map_or("boot".into(), |parent| format!("l{parent}"));
        let order = match (loader.is_delegate_last, is_custom) {
            (true, false) => r#"type = "delegate-last""#,
            (true, true) => r#"lookup = [{ from = "boot" }, { from = "self" }, { from = "parent" }]"#,
            (false, _) => "",
        };
        let (before, after) = (names(&loader.before), names(&loader.after));
        writeln!(toml, "[[loader]]\nname = \"l{at}\"\nparent = \"{parent}\"\ndex-path = {paths:?}\n{order}")
            .unwrap();
        writeln!(toml, "shared-libraries = {before:?}\nshared-libraries-after = {after:?}").unwrap();
    }
    scratch.file("loaders.toml", toml)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_lookup_ends_where_the_model_does(loaders in vec(loader(), 1..6), is_custom: bool, level in 33..=36u32) {
        let scratch = write(&loaders, is_custom);
        let options = Options { api: Some(Api::new(level).unwrap()), ..Options::default() };
        let app = App::open(scratch.path().join("loaders.toml"), &options).unwrap();
        let mut runtime = Runtime::new(&app);
        // Enough rounds that the loaders go from searching their dex files to hashing them.
        for (at, name) in (0..loaders.len()).flat_map(|at| (0..NAMES.len()).map(move |name| (at, name))).cycle().take(300) {
            runtime.ask(&format!("l{at}")).unwrap();
            let location = runtime.find_class(NAMES[name]).unwrap().location;
            let found = location.loader.map(|loader| (loader.to_owned(), location.element));
            prop_assert_eq!(found, model(&loaders, Some(at), name), "{} from l{}", NAMES[name], at);
        }
    }
}
