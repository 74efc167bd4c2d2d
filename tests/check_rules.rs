//! What `check` finds and how it grades it, beyond the conformance cases.

mod common;

use std::collections::BTreeMap;

use common::{dexload, root};
use serde_json::{Value, json};

fn findings(arguments: &str) -> Vec<Value> {
    dexload(&format!("check {arguments} --notes --format json")).records()
}

#[track_caller]
fn only<'a>(findings: &'a [Value], key: &str, prefix: &str) -> &'a Value {
    let has_prefix = |finding: &&Value| finding[key].as_str().is_some_and(|text| text.starts_with(prefix));
    let found: Vec<_> = findings.iter().filter(has_prefix).collect();
    assert_eq!(found.len(), 1, "{key} {prefix}: {found:#?}");
    found[0]
}

/// The severity that a method's name starts with.
fn severity_in(name: &str) -> Option<&'static str> {
    let starts =
        |severity: &&str| name.strip_prefix(*severity).is_some_and(|it| it.starts_with(char::is_uppercase));
    ["error", "warning", "note"].into_iter().find(starts)
}

#[test]
fn each_method_gets_the_severity_that_its_name_starts_with() {
    let findings = findings("testdata/check/app.apk");
    let mut wrong = Vec::new();
    for class in ["Levels", "Handlers", "Main"] {
        let source =
            std::fs::read_to_string(root(&format!("testdata/check/src/app/com/example/{class}.java")))
                .unwrap();
        let words = source.split(|it: char| !it.is_alphanumeric());
        let expected: BTreeMap<_, _> = words.filter_map(|name| Some((name, severity_in(name)?))).collect();
        assert!(!expected.is_empty());
        for (name, severity) in expected {
            let is_here = |finding: &&Value| {
                finding["class"].as_str().is_some_and(|it| it.contains(class))
                    && finding["method"].as_str().is_some_and(|it| it.starts_with(&format!("{name}(")))
            };
            let found: Vec<_> = findings.iter().filter(is_here).map(|finding| &finding["severity"]).collect();
            if found != [severity] {
                wrong.push(format!("{class}.{name}: {found:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_finding_has_only_the_levels_that_get_past_the_guard() {
    let findings = findings("testdata/check/app.apk");
    for method in ["errorSwitchDefault", "errorPredicateWithLowArgument"] {
        assert_eq!(only(&findings, "method", method)["api"], json!([25]));
    }
}

#[test]
fn one_release_gives_the_errors_that_the_range_has_for_it() {
    let errors = |arguments: &str, api: u32| -> Vec<Value> {
        let is_error =
            |it: &Value| it["severity"] == "error" && it["api"].as_array().unwrap().contains(&json!(api));
        findings(arguments).into_iter().filter(is_error).map(|it| it["fingerprint"].clone()).collect()
    };
    for api in [24, 25, 26, 36] {
        assert_eq!(
            errors(&format!("testdata/check/app.apk --api {api}"), api),
            errors("testdata/check/app.apk", api)
        );
    }
}

#[test]
fn a_finding_says_where_it_is_how_it_is_reached_and_what_was_packaged() {
    let findings = findings("testdata/check/app.apk");
    let finding = only(&findings, "method", "errorSynchronized");
    assert_eq!(finding["file"], "com/example/Handlers.java");
    let source = std::fs::read_to_string(root("testdata/check/src/app/com/example/Handlers.java")).unwrap();
    let line = source.lines().nth(finding["line"].as_u64().unwrap() as usize - 1);
    assert_eq!(line.map(str::trim), Some("Tracer.begin();"));
    assert_eq!(finding["path"]["entry"], "activity in AndroidManifest.xml");
    let frames: Vec<_> =
        finding["path"]["frames"].as_array().unwrap().iter().map(|it| &it["method"]).collect();
    assert_eq!(frames, ["onCreate(Landroid/os/Bundle;)V", "run()V", "errorSynchronized()V"]);
    assert_eq!(finding["versions"][0]["version"], "1.2.3");
}

#[test]
fn a_named_class_is_an_error_if_android_will_try_to_make_it() {
    let findings = findings("testdata/check/app.apk");
    for (class, severity, reason) in [
        ("com.example.Main$Hidden", "error", "no public constructor"),
        ("com.example.Main$Task", "error", "is no android.app.Service"),
        ("com.example.Main$Bare", "error", "no constructor"),
        ("com.absent.Included", "error", "in no dex"),
        ("com.absent.Unused", "warning", "in no dex"),
        ("com.absent.Provider", "warning", "in no dex"),
        ("com.example.Disabled", "warning", "disabled"),
    ] {
        let finding = only(&findings, "subject", class);
        assert_eq!(
            (&finding["rule"], &finding["severity"]),
            (&json!("missing-component"), &json!(severity)),
            "{class}"
        );
        assert!(finding["message"].as_str().unwrap().contains(reason), "{finding}");
    }
}

#[test]
fn two_classes_of_one_name_fail_in_an_override_and_may_in_a_call() {
    let findings = findings("testdata/check/conflict.toml");
    let conflicts: Vec<_> = findings.into_iter().filter(|it| it["rule"] == "loader-conflict").collect();
    let (by_override, by_call) = (only(&conflicts, "method", "on("), only(&conflicts, "method", "send("));
    assert_eq!(
        (&by_override["severity"], &by_override["subject"]),
        (&json!("error"), &json!("com.shared.Event"))
    );
    assert_eq!(by_override["error"]["type"], "java.lang.LinkageError");
    assert_eq!(by_call["severity"], "warning");
}

#[test]
fn a_patch_for_a_preloaded_class_has_no_effect() {
    let findings = findings("testdata/check/preloaded.toml");
    let finding = only(&findings, "rule", "ineffective-patch");
    assert_eq!((&finding["subject"], &finding["severity"]), (&json!("com.Foo"), &json!("warning")));
}

#[test]
fn a_host_must_keep_what_its_plugin_calls_reads_and_overrides() {
    let run = dexload("check testdata/check/conflict.toml --keep-rules");
    run.says(
        0,
        &["class com.host.Host", "int count;", "<init>();", "void on(com.shared.Event);", "void post("],
    );
    assert!(!run.stdout.contains("unused") && !run.stdout.contains("com.plugin"), "{}", run.stdout);
}

#[test]
fn a_method_without_a_body_counts_where_an_object_that_lacks_it_is_made() {
    let findings = findings("testdata/check/app.apk");
    for (class, severity) in [("Inherited", "error"), ("Unmade", "warning"), ("Filled", "note")] {
        let finding = only(&findings, "class", &format!("com.example.Gaps${class}"));
        assert_eq!(
            (&finding["subject"], &finding["severity"]),
            (&json!("com.Listener.onIdle()V"), &json!(severity))
        );
    }
}
