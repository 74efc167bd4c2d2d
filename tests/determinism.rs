//! No command's output depends on the number of threads, or on the cache.

mod common;

use std::path::{Path, PathBuf};

use common::dex::{class, dex};
use common::{Scratch, root};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::Value;

const DEMO: [&str; 12] = [
    "find-class app.apk com.Foo com.Fo com.example.demo.Orphan --trace",
    "elements app.apk --patch patch.dex",
    "classes app.apk",
    "loaders app.apk",
    "cast app.apk com.Foo java.io.Serializable",
    "find-resource app.apk config/demo.properties --all",
    "find-library ../conformance/native/page-16k-prebuilt-dependency/app.apk",
    "resolve app.apk com.example.demo.MainActivity",
    "verify app.apk",
    "init app.apk com.example.demo.Config com.Foo",
    "dexopt ../conformance/dexopt/profile-stale-for-second-dex/app.apk",
    "check app.apk --notes --full",
];

/// Runs a command on one thread, on several, and then with an empty cache and a full one.
fn assert_always_the_same(directory: &Path, arguments: &[String]) {
    let cache = Scratch::new();
    let run = |threads: &str, cache: Option<&Path>| {
        let mut command = common::command(directory);
        command.args(arguments).env("RAYON_NUM_THREADS", threads);
        let run = common::run(command.envs(cache.map(|cache| ("DEXLOAD_CACHE_DIR", cache))), b"");
        (run.status, run.stdout, run.stderr)
    };
    let (alone, cache) = (run("1", None), Some(cache.path()));
    assert!(matches!(alone.0, 0 | 1 | 3), "{arguments:?} in {}: {alone:?}", directory.display());
    for (threads, cache) in [("8", None), ("3", cache), ("2", cache)] {
        assert_eq!(run(threads, cache), alone, "{arguments:?} in {}, {threads} threads", directory.display());
    }
}

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(String::from).collect()
}

#[test]
fn every_command_on_the_demo_app() {
    for line in DEMO {
        for options in ["--api 21", "--format json"] {
            assert_always_the_same(&root("testdata/demo"), &words(&format!("{line} {options}")));
        }
    }
}

/// Small inputs are done before a second thread wakes.
#[test]
fn an_app_large_enough_to_be_shared_out() {
    let member = |file: usize, at: usize| {
        let class = class(&format!("p.C{}", file * 900 + at));
        match at % 50 {
            0 => class.extends(&format!("p.Absent{}", at % 3)),
            // `return v0`, in a method that returns nothing.
            1 => class.initializer(1, &[0x000f]),
            _ => class.extends(&format!("p.C{}", at / 2)).initializer(0, &[0x000e]),
        }
    };
    let files = [0, 1, 2].map(|file| dex(&Vec::from_iter((0..1000).map(|at| member(file, at)))));
    let entries = [("classes.dex", &*files[0]), ("classes2.dex", &files[1]), ("classes3.dex", &files[2])];
    let scratch = Scratch::new().zip("app.apk", &entries);
    for line in
        ["classes app.apk", "verify app.apk", "verify app.apk --format json", "check app.apk --format json"]
    {
        assert_always_the_same(scratch.path(), &words(line));
    }
}

/// Each conformance query at each of its releases, with the folder to run it in.
fn queries(suite: &Path) -> Vec<(PathBuf, Vec<String>)> {
    let mut queries = Vec::new();
    for case in folders(suite) {
        let expect: Value =
            serde_json::from_slice(&std::fs::read(case.join("expect.json")).unwrap()).unwrap();
        for query in expect["queries"].as_array().unwrap() {
            let arguments: Vec<String> = serde_json::from_value(query["args"].clone()).unwrap();
            let levels = query["expect"].as_object().unwrap().keys();
            queries.extend(
                levels.map(|api| (case.clone(), [&arguments[..], &["--api".into(), api.clone()]].concat())),
            );
        }
    }
    queries
}

fn folders(parent: &Path) -> Vec<PathBuf> {
    let entries = parent.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut folders = Vec::from_iter(entries.filter(|path| path.is_dir()));
    folders.sort();
    folders
}

#[test]
fn a_sample_of_each_conformance_suite() {
    let config =
        Config { cases: 6, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    for suite in folders(&root("testdata/conformance")) {
        let sample = (select(queries(&suite)), prop_oneof!["text", "json"]);
        let compare = |((case, mut arguments), format): ((PathBuf, Vec<String>), String)| {
            arguments.extend(["--format".into(), format]);
            assert_always_the_same(&case, &arguments);
            Ok(())
        };
        TestRunner::new(config.clone()).run(&sample, compare).unwrap();
    }
}
