//! `init`, on the classes of testdata/init.

mod common;

use common::{dexload, root};
use serde_json::{Value, json};

const APP: &str = "testdata/init/app.dex";

fn init(arguments: &str) -> Vec<Value> {
    dexload(&format!("init {APP} {arguments} --format json")).records()
}

#[test]
fn the_models_give_what_a_jdk_gives() {
    let expected = std::fs::read_to_string(root("testdata/init/library.txt")).unwrap();
    let record = &init("--call library.All.main --api 30")[0];
    assert_eq!(
        (&record["ok"], &record["exact"], &record["assumed"]),
        (&json!(true), &json!(true), &Value::Null)
    );
    assert_eq!(
        record["output"].as_str().unwrap().lines().collect::<Vec<_>>(),
        expected.lines().collect::<Vec<_>>()
    );
}

#[test]
fn what_unknown_code_may_change_is_not_reported_and_the_rest_is() {
    let processes = [
        "Branch Shared",
        "Escape",
        "Callback",
        "Caught",
        "Identity",
        "Early Late",
        "MayThrow Registry Reader",
        "Reflected",
        "Printer",
        "Aliases",
        "Constructed",
        "Nested",
        "Chosen",
        "Switching",
    ];
    for classes in processes {
        let names: Vec<_> = classes.split(' ').map(|class| format!("unknown.{class}")).collect();
        for record in init(&names.join(" ")) {
            assert_ne!(record["ok"], false, "{record}");
            for (name, field) in record["fields"].as_object().unwrap() {
                assert_eq!(
                    field.get("value").is_some(),
                    name.starts_with("known"),
                    "{classes}: {name}: {field}"
                );
            }
        }
    }
}

#[test]
fn a_branch_on_an_unknown_cannot_be_told_and_says_where() {
    let run = dexload(&format!("init {APP} life.Clock --format json"));
    let record = &run.records()[0];
    assert_eq!((run.status, &record["ok"], &record["stack"][0]["line"]), (3, &Value::Null, &json!(5)));
    assert!(record["reason"].as_str().unwrap().contains("System.currentTimeMillis"));
    assert_eq!(record["initialized"], json!([]));
}

#[test]
fn an_unknown_call_is_listed_and_unknown_output_is_null() {
    let [escape, printer] = &init("unknown.Escape unknown.Printer --api 29")[..] else { panic!() };
    assert_eq!(escape["ok"], true);
    assert_eq!(escape["assumed"][0]["instruction"], "invoke-virtual java.util.Random.nextBytes([B)V");
    assert_eq!((&printer["output"], &printer["partial_output"]), (&Value::Null, &json!("<unknown>\n")));
    assert_eq!(printer["fields"]["knownAfter"]["value"], 29);
}

#[test]
fn each_budget_stops_its_code_and_the_next_name_is_answered() {
    let cases = [
        ("Loop", "steps"),
        ("Recursion", "deep"),
        ("SelfContaining", "deep"),
        ("Hoard", "allocates"),
        ("Doubling", "allocates"),
    ];
    for (class, reason) in cases {
        let run = dexload(&format!("init {APP} budget.{class} life.Child --format json"));
        let [stopped, next] = &run.says(2, &["a limit of dexload"]).records()[..] else { panic!() };
        assert_eq!(stopped["ok"], Value::Null);
        assert!(stopped["reason"].as_str().unwrap().contains(reason), "{stopped}");
        assert_eq!(next["fields"]["doubled"]["value"], 6);
    }
}

#[test]
fn recursion_that_nothing_can_end_overflows_the_stack_at_an_unknown_depth() {
    let fields = &init("budget.Overflow")[0]["fields"];
    assert_eq!(fields["caught"]["value"], "java.lang.StackOverflowError");
    assert_eq!(fields["depth"].get("value"), None);
}

#[test]
fn a_second_attempt_fails_as_each_release_has_it() {
    let cases = [
        (19, "java.lang.NoClassDefFoundError", json!("life/Broken"), Value::Null),
        (23, "java.lang.NoClassDefFoundError", json!("life.Broken"), Value::Null),
        (24, "java.lang.ExceptionInInitializerError", Value::Null, json!("java.lang.ArithmeticException")),
        (
            26,
            "java.lang.NoClassDefFoundError",
            json!("life.Broken"),
            json!("java.lang.ExceptionInInitializerError"),
        ),
    ];
    for (api, class, message, cause) in cases {
        let error = &init(&format!("life.Broken life.Broken --api {api}"))[1]["error"];
        assert_eq!(
            (&error["type"], &error["message"], &error["cause"]["type"]),
            (&json!(class), &message, &cause),
            "{api}"
        );
    }
}

#[test]
fn a_missing_library_throws_with_its_fix() {
    let record = &init("unknown.Native")[0];
    assert_eq!(record["error"]["type"], "java.lang.UnsatisfiedLinkError");
    assert_eq!(record["hints"][0]["kind"], "library");
}

#[test]
fn method_handles_and_call_sites_are_called() {
    let record = &dexload("init testdata/init/handles.dex Handles --format json").records()[0];
    assert_eq!(record["fields"]["direct"], json!({"type": "J", "prepared": 0, "value": 42, "text": "42"}));
    assert_eq!(record["fields"]["linked"]["value"], 84);
}

#[test]
fn a_call_of_no_such_method_names_those_that_there_are() {
    let run = dexload(&format!("init {APP} --call life.Uses.absent"));
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("it has array, constant, inherited"), "{}", run.stderr);
}

#[test]
fn a_subclass_of_a_failed_class_is_rejected_unless_it_set_off_the_failure() {
    let errors = |names| init(names).iter().map(|record| record["error"]["type"].clone()).collect::<Vec<_>>();
    assert_eq!(errors("life.Broken life.Heir")[1], "java.lang.VerifyError");
    assert_eq!(
        errors("life.Heir life.Heir"),
        ["java.lang.ExceptionInInitializerError", "java.lang.NoClassDefFoundError"]
    );
}
