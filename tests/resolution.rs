//! Resolution, where no recorded case shows the rule.

mod common;

use common::{Scratch, dexload, root};

const APP: &str = "testdata/linking/app.dex";

/// The error's message for the one reference in `method`, or else the class that it resolves to.
fn outcome(arguments: &str, method: &str) -> String {
    let records = dexload(&format!("resolve {arguments} --format json")).records();
    let name = format!("{method}(");
    let record = records.iter().find(|it| it["method"].as_str().unwrap().starts_with(&name)).unwrap();
    let text = record["error"]["message"].as_str().or(record["target"]["class"].as_str()).unwrap();
    text.split(" (declaration of").next().unwrap().to_owned()
}

fn probe(method: &str, api: u32) -> String {
    outcome(&format!("{APP} p.Probe --api {api}"), method)
}

#[test]
fn a_class_with_soft_failures_words_a_missing_field_without_its_scope() {
    assert!(outcome(&format!("{APP} p.Sound --api 30"), "read").starts_with("No static field gone"));
    assert!(probe("read", 30).starts_with("No field gone"));
}

#[test]
fn new_instance_checks_access_first_from_26() {
    assert_eq!(probe("create", 25), "lib.Secret");
    assert_eq!(probe("create", 26), "Illegal class access: 'p.Probe' attempting to access 'lib.Secret'");
}

#[test]
fn a_virtual_call_passes_over_a_private_method_until_26() {
    assert_eq!(probe("pastPrivate", 26), "lib.Base");
    assert_eq!(probe("pastPrivate", 27), "Method 'void lib.Sub.hidden()' is inaccessible to class 'p.Probe'");
}

#[test]
fn an_interfaces_method_beats_a_static_one_that_is_not_inherited() {
    assert_eq!(probe("pastStatic", 34), "lib.Api");
}

#[test]
fn a_class_named_as_an_interface_has_its_own_message_from_24() {
    assert!(probe("asInterface", 23).ends_with("type interface but instead was found to be of type virtual"));
    assert_eq!(probe("asInterface", 24), "Found class lib.Base, but interface was expected");
}

#[test]
fn invoke_super_on_a_stranger_blames_the_interface_that_it_names() {
    assert!(
        probe("superOfStranger", 30)
            .starts_with("Class 'p.Probe' does not implement interface 'lib.WiderApi'")
    );
    assert!(probe("superOfStranger", 34).starts_with("No super method helper()V in class Llib/Api;"));
}

#[test]
fn hidden_api_is_denied_by_list_release_and_target_sdk() {
    let denied = |api: u32, target: u32| {
        let loaders =
            format!("target-sdk = {target}\nloader = [{{ name = \"app\", dex-path = [\"app.dex\"] }}]");
        let read = |name| std::fs::read(root("testdata/linking").join(name)).unwrap();
        let scratch = Scratch::new().file("a.toml", loaders).file("app.dex", read("app.dex"));
        let line =
            format!("resolve a.toml p.UsesHiddenApi --boot boot.dex --api {api} --failures --format json");
        let records = scratch.file("boot.dex", read("boot.dex")).run(&line).records();
        assert!(records.iter().all(|record| record["hints"][0]["kind"] == "hidden-api"));
        let methods = records.iter().map(|it| it["method"].as_str().unwrap().split('(').next().unwrap());
        methods.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(denied(30, 28), "blocked throughSdkInterface withoutInterface");
    assert_eq!(denied(34, 28), "blocked withoutInterface");
    assert_eq!(denied(34, 29), "blocked untilPie withoutInterface");
}

#[test]
fn a_missing_member_names_the_sdk_class_searched_and_marks_the_parameter() {
    let nearest = "nearest: android.app.Activity.startActivityForResult(Landroid/content/Intent;I)V\n";
    let marks = format!("{nearest}{}^ other parameters", " ".repeat(9 + nearest.find("I)V").unwrap()));
    dexload(&format!("resolve {APP} p.Probe --failures"))
        .says(1, &["has no such member, nor has android.app.Activity in the SDK of API 36", &marks]);
}

#[test]
fn a_survey_of_failures_leaves_out_the_clean_classes() {
    let run = dexload(&format!("resolve {APP} lib.Base p.Sound p.Screen --failures"));
    run.says(
        1,
        &["p.Sound: 1 reference, 1 failing", "3 classes checked, 1 with a failing or unknown reference"],
    );
    assert!(!run.stdout.contains("p.Screen"));
}

#[test]
fn a_platform_class_is_not_taken_to_inherit_a_constructor() {
    dexload(&format!("resolve {APP} p.Probe --failures")).says(
        1,
        &["java.lang.Math.<init>()V\n         why: the SDK has this constructor only in a superclass"],
    );
}
