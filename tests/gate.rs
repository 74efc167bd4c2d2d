//! `dexload check` as a gate: exit statuses, ignores, baselines and the formats for CI.

mod common;

use std::fs;

use common::{Run, dexload, dexload_in, root};
use quick_xml::events::Event;
use serde_json::Value;
use tempfile::TempDir;

const NEW_API: &str = "conformance/check/new-api-list-remove-first/app.apk";

/// A folder with apps that have one finding each, a truncated one, and the version 1 files.
struct Scene(TempDir);

impl Scene {
    fn new() -> Self {
        let scene = Self(TempDir::new().unwrap());
        for (name, source) in [
            ("error.apk", NEW_API),
            ("warning.apk", "conformance/check/optional-dependency-unreachable/app.apk"),
            ("note.apk", "conformance/check/guard-greater-or-equal/app.apk"),
            ("skew.apk", "conformance/check/skew-missing-method/app.apk"),
            ("config-v1.toml", "gate/config-v1.toml"),
            ("baseline-v1.toml", "gate/baseline-v1.toml"),
        ] {
            scene.write(name, fs::read(root("testdata").join(source)).unwrap());
        }
        scene.write("cut.apk", &fs::read(root("testdata").join(NEW_API)).unwrap()[..500]);
        scene
    }

    fn check(&self, arguments: &str) -> Run {
        dexload_in(self.0.path(), &format!("check {arguments}"))
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, content)).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

#[test]
fn the_threshold_decides_the_exit_status() {
    let scene = Scene::new();
    for (arguments, status, printed) in [
        ("error.apk", 1, 1),
        ("error.apk --api 35-", 0, 0),
        ("warning.apk", 0, 1),
        ("warning.apk --fail-on warning", 1, 1),
        ("note.apk --fail-on warning", 0, 0),
        ("note.apk --notes", 0, 1),
        ("note.apk --fail-on note", 1, 1),
        ("note.apk error.apk warning.apk", 1, 2),
        ("absent.apk error.apk", 2, 1),
        ("error.apk --api 30-24", 2, 0),
    ] {
        let run = scene.check(&format!("{arguments} --format json"));
        assert_eq!((run.status, run.records().len()), (status, printed), "{arguments}");
    }
}

#[test]
fn a_batch_ends_with_the_apps_that_did_not_pass() {
    let report = Scene::new().check("error.apk absent.apk note.apk").stdout;
    assert!(
        report.ends_with("1 of 3 apps passed\n     fails: error.apk\n unchecked: absent.apk\n"),
        "{report}"
    );
}

#[test]
fn splits_go_with_their_base() {
    let case = root("testdata/conformance/check/provider-only-in-split/app.apks");
    let (scene, mut bundle) = (Scene::new(), zip::ZipArchive::new(fs::File::open(case).unwrap()).unwrap());
    bundle.extract(scene.0.path()).unwrap();
    let statuses =
        ["split_survey.apk base.apk", "base.apk", "split_survey.apk"].map(|it| scene.check(it).status);
    assert_eq!(statuses, [0, 1, 2]);
}

#[test]
fn nothing_lets_a_corrupt_apk_pass() {
    let scene = Scene::new();
    assert_eq!(scene.check("cut.apk --ignore-rule unloaded-dex").status, 1);
    assert_eq!(scene.check("note.apk --test cut.apk --ignore-rule unloaded-dex").status, 1);
    let before = scene.read("baseline-v1.toml");
    assert_eq!(scene.check("cut.apk --write-baseline baseline-v1.toml").status, 2);
    assert_eq!(scene.read("baseline-v1.toml"), before);
}

#[test]
fn the_report_says_what_happens_where_and_what_to_do() {
    let report = Scene::new().check("error.apk").stdout;
    for part in [
        "error[new-api]",
        "throws: java.lang.NoSuchMethodError",
        "on: API 24-34",
        "in: com.example.app.Backlog.next(",
        "via: com.example.app.Main.onCreate(",
        "fix: ",
        "error.apk: fails, with 1 error and no warnings",
    ] {
        assert!(report.contains(part), "{part}\n{report}");
    }
}

#[test]
fn ignores_accept_findings_and_unused_ones_are_named() {
    let run = Scene::new().check("error.apk --ignore-package com/example/ --ignore-rule missing-jni");
    assert_eq!(run.status, 0);
    assert!(run.stdout.contains("1 finding: ignored by package com.example"), "{}", run.stdout);
    assert_eq!(run.stderr, "warning: no finding matches the ignore of rule missing-jni\n");
}

#[test]
fn version_1_files_keep_their_meaning() {
    let scene = Scene::new();
    let run = scene.check("error.apk warning.apk --config config-v1.toml --accepted --format json");
    let accepted = |record: &Value| format!("{} {}", record["standing"], record["reason"]);
    assert_eq!(
        Vec::from_iter(run.records().iter().map(accepted)),
        [r#""baselined" "Fixed on the next branch""#, r#""ignored" "Tracing is only in debug builds""#]
    );
    assert_eq!(run.status, 0);
    assert_eq!(
        run.stderr,
        "warning: baseline-v1.toml: no longer occurs: missing-library libgone.so (arm64-v8a)\n"
    );
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let scene = Scene::new();
    let clean = scene.check("error.apk warning.apk --config config-v1.toml");
    for name in ["config-v1.toml", "baseline-v1.toml"] {
        let text = format!("\u{feff}{}", scene.read(name).replace('\n', " \r\n"));
        scene.write(name, Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    }
    let run = scene.check("error.apk warning.apk --config config-v1.toml");
    assert_eq!((run.status, run.stdout, run.stderr), (0, clean.stdout, clean.stderr));
}

#[test]
fn a_baseline_is_sorted_and_outlives_a_renamed_app() {
    let scene = Scene::new();
    assert_eq!(scene.check("error.apk warning.apk --write-baseline a.toml").status, 0);
    assert_eq!(scene.check("warning.apk error.apk note.apk --write-baseline b.toml").status, 0);
    assert_eq!(scene.read("a.toml"), scene.read("b.toml"));
    fs::rename(scene.0.path().join("error.apk"), scene.0.path().join("v2.apk")).unwrap();
    let run = scene.check("v2.apk warning.apk --baseline a.toml --fail-on warning --format json");
    assert_eq!((run.status, &*run.stdout, &*run.stderr), (0, "", ""));
}

#[test]
fn new_levels_bring_a_finding_back() {
    let scene = Scene::new();
    scene.check("error.apk --api 30- --write-baseline a.toml");
    let run = scene.check("error.apk --baseline a.toml");
    assert_eq!(run.status, 1);
    assert!(run.stdout.contains("the baseline accepts only: error on API 30-34"), "{}", run.stdout);
}

#[test]
fn rewriting_keeps_reasons_and_drops_what_is_gone() {
    let scene = Scene::new();
    scene.check("error.apk --write-baseline baseline-v1.toml");
    let text = scene.read("baseline-v1.toml");
    assert!(text.contains("Fixed on the next branch") && !text.contains("libgone"), "{text}");
}

#[test]
fn only_a_baseline_is_overwritten() {
    let scene = Scene::new();
    scene.write("later.toml", "dexload-baseline = 2\n");
    scene.write("merged.toml", scene.read("baseline-v1.toml") + "<<<<<<< HEAD\n");
    for name in ["config-v1.toml", "note.apk", "later.toml", "merged.toml", "."] {
        let content = || fs::read(scene.0.path().join(name)).ok();
        let (before, run) = (content(), scene.check(&format!("error.apk --write-baseline {name}")));
        assert!(run.status == 2 && run.stderr.contains("left as it is"), "{}", run.stderr);
        assert_eq!(content(), before);
    }
}

#[test]
fn sarif_has_one_run_that_points_at_the_sources() {
    let scene = Scene::new();
    scene.write("my app/src/com/example/app/Main.java", "");
    let run = scene.check("warning.apk skew.apk absent.apk --format sarif --sources .");
    let log: Value = serde_json::from_str(&run.stdout).unwrap();
    let [sarif] = &log["runs"].as_array().unwrap()[..] else { panic!("{log}") };
    let result = &sarif["results"][0];
    let rule = &sarif["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!(
        [&result["level"], &result["ruleId"], &rule["id"]],
        ["error", "missing-method", "missing-method"]
    );
    let uri = &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
    assert_eq!(uri, "my%20app/src/com/example/app/Main.java");
    let record = &scene.check("skew.apk --api 30 --format json").records()[0];
    assert_eq!(result["partialFingerprints"]["dexload/v1"], record["fingerprint"]);
    assert_eq!(sarif["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn text_from_inputs_stays_text() {
    let scene = Scene::new();
    let reason = r#"<b a="1">&]]> 100%0A\n::error::x\u001b[2J\uffff"#.replace('"', "\\\"");
    scene.write("c.toml", format!("[[ignore]]\nrule = 'new-api'\nreason = \"{reason}\""));
    let print =
        |format| scene.check(&format!("error.apk --config c.toml --accepted --format {format}")).stdout;
    for format in ["text", "json", "sarif", "github", "junit"] {
        let printed = print(format);
        assert!(printed.contains("::error::x") && !printed.contains('\x1b'), "{printed}");
        assert!(!printed.lines().any(|line| line.trim_start().starts_with("::error")), "{printed}");
    }
    assert!(print("github").contains("100%250A"));
    assert_eq!(
        elements(&print("junit")),
        "testsuites testsuite testcase system-out testcase skipped system-out"
    );
}

#[test]
fn junit_counts_failures_errors_and_what_does_not_fail() {
    let xml = Scene::new().check("error.apk warning.apk absent.apk --format junit").stdout;
    assert!(xml.contains(r#"name="dexload" tests="5" failures="1" errors="1" skipped="1""#), "{xml}");
    assert!(elements(&xml).ends_with("skipped system-out testsuite testcase error"));
}

fn elements(xml: &str) -> String {
    let (mut reader, mut names) = (quick_xml::Reader::from_str(xml), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => names.push(tag.name().as_ref().to_owned()),
            Event::Eof => return names.join(" "),
            _ => {}
        }
    }
}

#[test]
fn keep_rules_name_what_the_host_lost_and_need_a_guest() {
    let run = dexload("check testdata/conformance/check/host-shrank-method/loaders.toml --keep-rules");
    assert_eq!(run.status, 0);
    assert!(
        run.stdout.contains("class com.example.lib.Codec {\n") && run.stdout.contains("    void reset();\n")
    );
    assert_eq!(Scene::new().check("error.apk --keep-rules").status, 2);
}

#[test]
fn the_manual_has_the_rules_as_they_are() {
    let (page, current) = (root("docs/rules.md"), dexload("rules --format markdown").stdout);
    if std::env::var_os("DEXLOAD_REFRESH").is_some() {
        fs::write(&page, &current).unwrap();
    }
    let advice = "docs/rules.md is out of date; run this test with DEXLOAD_REFRESH=1";
    assert!(fs::read_to_string(page).unwrap().lines().eq(current.lines()), "{advice}");
}

#[test]
fn a_rule_is_explained_or_the_choices_are_listed() {
    assert!(dexload("rules NEW_API").stdout.starts_with("new-api: "));
    assert_eq!(dexload("rules --format json").records().len(), dexload::Rule::ALL.len());
    let run = dexload("rules newapi");
    assert!(run.status == 2 && run.stderr.contains("new-api"));
}
