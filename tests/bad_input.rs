//! Inputs built to cost time or memory, or to be taken for something other than text.
//!
//! Each must get a right answer or a clear refusal from every command that it concerns.

mod common;

use std::fs;

use common::dex::{Class, INTERFACE, class, dex, with_checksum};
use common::{Scratch, root};

const OUR_LIMIT: &str = "a limit of dexload";

/// The commands that only list what a file holds. `APP` stands for it.
const LISTING: [&str; 6] = [
    "elements APP",
    "classes APP",
    "loaders APP",
    "dexopt APP",
    "find-resource APP a.txt",
    "find-library APP a",
];

/// The commands that load `p.C0`.
const LOADING: [&str; 3] = ["find-class APP p.C0", "cast APP p.C0 java.lang.Object", "resolve APP p.C0"];

/// The commands that verify it too.
const VERIFYING: [&str; 4] = ["verify APP p.C0", "init APP p.C0", "verify APP", "check APP"];

const EVERY_COMMAND: &[&[&str]] = &[&LISTING, &LOADING, &VERIFYING];

const RETURN_VOID: u16 = 0x000e;

#[track_caller]
fn each_says(scratch: &Scratch, app: &str, commands: &[&[&str]], status: i32, pieces: &[&str]) {
    for command in commands.concat() {
        println!("{command}");
        scratch.run(&command.replace("APP", app)).says(status, pieces);
    }
}

fn read(scratch: &Scratch, name: &str) -> Vec<u8> {
    fs::read(scratch.path().join(name)).unwrap()
}

fn zipped(entries: &[(&str, &[u8])]) -> Vec<u8> {
    read(&Scratch::new().zip("a.zip", entries), "a.zip")
}

/// An archive of one entry, whose two headers both claim another inflated size.
fn claiming(size: u32, mut zip: Vec<u8>) -> Vec<u8> {
    let central = memchr::memmem::rfind(&zip, b"PK\x01\x02").unwrap();
    for field in [22, central + 24] {
        zip[field..field + 4].copy_from_slice(&size.to_le_bytes());
    }
    zip
}

/// The classes, in as many dex files as it takes to keep each one's types below 65,536.
fn multidex(classes: &[Class]) -> Scratch {
    let name = |at: usize| if at == 0 { "classes.dex".into() } else { format!("classes{}.dex", at + 1) };
    let files: Vec<_> = classes.chunks(25_000).enumerate().map(|(at, part)| (name(at), dex(part))).collect();
    Scratch::new().zip("app.apk", &Vec::from_iter(files.iter().map(|(name, bytes)| (&**name, &**bytes))))
}

#[test]
fn an_inflate_bomb_is_refused_before_it_is_inflated() {
    let zeros = vec![0; 65 << 20];
    let scratch = Scratch::new().zip("app.apk", &[("classes.dex", &zeros)]);
    each_says(&scratch, "app.apk", EVERY_COMMAND, 2, &["classes.dex inflates more than 100-fold", OUR_LIMIT]);
}

#[test]
fn a_false_size_is_never_allocated() {
    let apk = zipped(&[("classes.dex", &dex(&[class("p.C0")]))]);
    let scratch = Scratch::new()
        .file("huge.apk", claiming(u32::MAX - 1, apk.clone()))
        .file("small.apk", claiming(120, apk))
        .file("manifest.apk", claiming(1 << 30, zipped(&[("AndroidManifest.xml", &[0; 100])])));
    // A device drops these two.
    each_says(&scratch, "huge.apk", &[&LOADING, &VERIFYING], 1, &["smaller than its headers say"]);
    each_says(&scratch, "small.apk", &[&LOADING, &VERIFYING], 1, &["small.apk"]);
    each_says(&scratch, "manifest.apk", EVERY_COMMAND, 2, &["AndroidManifest.xml is too large", OUR_LIMIT]);
}

#[test]
fn a_false_count_drops_the_file_as_on_a_device() {
    // The sizes of the string, type, method and class tables.
    for field in [0x38, 0x40, 0x58, 0x60] {
        let mut file = dex(&[class("p.C0")]);
        file[field..field + 4].fill(0xff);
        let scratch = Scratch::new().file("app.dex", with_checksum(file));
        each_says(&scratch, "app.dex", &[&LOADING, &VERIFYING], 1, &["app.dex"]);
    }
    let mut apk = zipped(&[("classes.dex", &dex(&[class("p.C0")]))]);
    let end = apk.len() - 22;
    apk[end + 8..end + 12].fill(0xfe);
    each_says(&Scratch::new().file("app.apk", apk), "app.apk", &[&LOADING, &VERIFYING], 1, &["app.apk"]);
}

#[test]
fn a_bundle_in_a_bundle_is_not_opened() {
    let base = zipped(&[("base.apk", &fs::read(root("testdata/demo/app.apk")).unwrap())]);
    for name in ["inner.apks", "base.apk"] {
        let nested = (0..20).fold(base.clone(), |inner, _| zipped(&[(name, &inner)]));
        let scratch = Scratch::new().file("app.apks", nested);
        each_says(&scratch, "app.apks", EVERY_COMMAND, 2, &["a bundle inside a bundle"]);
    }
}

#[test]
fn a_hierarchy_100_000_deep_is_refused() {
    let link = |at: usize| class(&format!("p.C{at}")).extends(&format!("p.C{}", at + 1));
    let scratch = multidex(&Vec::from_iter((0..100_000).map(link).chain([class("p.C100000")])));
    each_says(&scratch, "app.apk", &[&LOADING, &VERIFYING], 2, &["hierarchy", OUR_LIMIT]);
}

#[test]
fn stacked_diamonds_are_walked_once_and_too_many_interfaces_are_refused() {
    let diamonds = |layers: usize, width: usize| {
        let name = |layer: usize, at: usize| format!("p.I{layer}x{at}");
        let below = |layer| Vec::from_iter((0..width).filter(|_| layer < layers).map(|at| name(layer, at)));
        let interface = |at: usize| {
            let declared = class(&name(at / width, at % width)).flags(INTERFACE).method("run", 0x401);
            Class { interfaces: below(at / width + 1), ..declared }
        };
        let top = Class { interfaces: below(0), ..class("p.C0").flags(0x401) };
        multidex(&Vec::from_iter((0..layers * width).rev().map(interface).chain([top])))
    };
    // 4^60 paths lead to the top.
    each_says(&diamonds(60, 4), "app.apk", &[&LOADING, &VERIFYING], 0, &[]);
    each_says(&diamonds(1, 20_000), "app.apk", &[&LOADING, &VERIFYING], 2, &["interfaces", OUR_LIMIT]);
}

#[test]
fn what_is_within_the_limits_for_one_class_is_refused_for_thousands() {
    let heirs = |model: Class| (0..4000).map(move |at| Class { name: format!("p.C{at}"), ..model.clone() });
    let names = Vec::from_iter((0..16_000).map(|at| format!("p.I{at}")));
    let wide = Class { interfaces: names.clone(), ..class("p.Wide").flags(INTERFACE) };
    let interfaces = names.iter().map(|name| class(name).flags(INTERFACE)).chain([wide]);
    let classes = Vec::from_iter(interfaces.chain(heirs(class("").implements("p.Wide"))));
    let long_cause = Vec::from_iter(heirs(class("").extends(&"x".repeat(40_000))));
    for scratch in [multidex(&classes), multidex(&long_cause)] {
        assert_ne!(scratch.run("find-class app.apk p.C0").status, 2);
        scratch.run("verify app.apk").says(2, &["too many classes", OUR_LIMIT]);
    }
}

#[test]
fn millions_of_methods_without_a_body_are_not_listed() {
    let wide = (0..2000).fold(class("p.Wide").flags(INTERFACE), |it, at| it.method(&format!("m{at}"), 0x401));
    let heirs = (0..2000).map(|at| class(&format!("p.C{at}")).implements("p.Wide"));
    let scratch = multidex(&Vec::from_iter([wide].into_iter().chain(heirs)));
    scratch.run("check app.apk --api 34").says(2, &["inherit thousands of methods", OUR_LIMIT]);
}

#[test]
fn a_service_file_of_millions_of_lines_is_refused() {
    let (code, providers) = (dex(&[class("p.C0")]), b"a\n".repeat(2_000_000));
    let scratch =
        Scratch::new().zip("app.apk", &[("classes.dex", &code), ("META-INF/services/p.C0", &providers)]);
    scratch.run("check app.apk").says(2, &["name too many classes", OUR_LIMIT]);
}

#[test]
fn a_long_name_in_thousands_of_instructions_is_not_spelled_out() {
    // `const-class v0`, of the type that sorts first.
    let code = [[0x001c, 0].repeat(2000), vec![RETURN_VOID]].concat();
    let classes = [class(&format!("A{}", "x".repeat(100_000))), class("p.C0").initializer(1, &code)];
    let scratch = Scratch::new().dex("app.dex", &classes);
    scratch.run("verify app.dex").says(0, &[]);
    each_says(&scratch, "app.dex", &[&["resolve APP p.C0", "check APP"]], 2, &["spelled out", OUR_LIMIT]);
}

#[test]
fn an_initializer_that_never_ends_is_stopped_and_the_batch_goes_on() {
    // A `nop`, and a `goto` back to it.
    let scratch = Scratch::new().dex("app.dex", &[class("p.C0").initializer(0, &[0, 0xff28]), class("p.D")]);
    let run = scratch.run("init app.dex p.C0 p.D --format json");
    let records = run.says(2, &["still running", OUR_LIMIT]).records();
    assert_eq!((records[0]["ok"].as_bool(), records[1]["ok"].as_bool()), (None, Some(true)));
    scratch.run("check app.dex").says(0, &[]);
}

#[test]
fn values_nested_100_000_deep_are_refused() {
    // An array of one array, and so on, down to a null.
    let values = [&[1][..], &[0x1c, 1].repeat(100_000), &[0x1e]].concat();
    let scratch = Scratch::new().dex("app.dex", &[Class { static_values: Some(values), ..class("p.C0") }]);
    each_says(&scratch, "app.dex", EVERY_COMMAND, 2, &["nested more than 256 deep", OUR_LIMIT]);
}

#[test]
fn a_method_that_makes_the_verifier_quadratic_is_refused() {
    // Every `if-eqz v0` leads to the last instruction, and merges all 65,535 registers into it.
    let branches = (1..=5000).rev().flat_map(|left| [0x0038, 2 * left]);
    let code = Vec::from_iter([0x0012].into_iter().chain(branches).chain([RETURN_VOID]));
    let scratch = Scratch::new().dex("app.dex", &[class("p.C0").initializer(u16::MAX, &code)]);
    each_says(&scratch, "app.dex", &[&VERIFYING], 2, &["p.C0.<clinit>()", "steps", OUR_LIMIT]);
}

#[test]
fn thousands_of_loaders_are_refused_and_so_is_a_long_chain_of_fewer() {
    let chain = |length: usize| {
        let parent = |at: usize| if at == 0 { "boot".into() } else { format!("l{}", at - 1) };
        let loader =
            |at| format!("[[loader]]\nname = 'l{at}'\nparent = '{}'\ndex-path = ['a.dex']\n", parent(at));
        Scratch::new()
            .dex("a.dex", &[class("p.C0")])
            .file("a.toml", String::from_iter((0..length).map(loader)))
    };
    each_says(&chain(5000), "a.toml", EVERY_COMMAND, 2, &["more than 1000 loaders", OUR_LIMIT]);
    each_says(&chain(1000), "a.toml", &[&LOADING, &VERIFYING], 2, &["loaders", OUR_LIMIT]);
}

#[test]
fn no_name_from_an_archive_becomes_a_path() {
    let (apk, code) = (fs::read(root("testdata/demo/app.apk")).unwrap(), dex(&[class("p.C0")]));
    let scratch = Scratch::new()
        .zip(
            "app.apk",
            &[("classes.dex", &code), ("../escaped.dex", &code), ("lib/arm64-v8a/../libescaped.so", b"")],
        )
        .zip("app.apks", &[("../escaped.apk", &apk)]);
    for app in ["app.apk", "app.apks"] {
        for command in EVERY_COMMAND.concat() {
            assert_ne!(
                scratch.run(&format!("{} --cache-dir a/cache", command.replace("APP", app))).status,
                2
            );
        }
    }
    let names = |folder: &str| {
        let entries = scratch.path().join(folder).read_dir().unwrap();
        Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()))
    };
    assert_eq!((names("").len(), names("a")), (3, vec!["cache".to_owned()]));
    assert!(names("a/cache").iter().all(|name| !name.contains("escaped")));
}

#[test]
fn no_name_starts_a_line_that_a_ci_runner_would_obey() {
    let apk = fs::read(root("testdata/demo/app.apk")).unwrap();
    let scratch = Scratch::new().zip("app.apks", &[("a\n::error::b.apk", &apk)]);
    for line in ["elements app.apks -v", "find-resource app.apks ::error::b"] {
        let run = scratch.run(line);
        let printed = run.stderr + &run.stdout;
        assert!(printed.contains(":error::b"), "{printed}");
        assert!(printed.lines().all(|line| !line.trim_start().starts_with("::")), "{printed}");
    }
}
