//! Loading and linking on the releases that no recorded case covers.

mod common;

use common::dex::{FINAL, INTERFACE, NATIVE, PUBLIC, class};
use common::{Scratch, dexload, dexload_in, root};
use serde_json::{Value, json};

fn error(scratch: &Scratch, line: &str, api: u32) -> Value {
    scratch.run(&format!("find-class {line} --api {api} --format json")).records().pop().unwrap()["error"]
        .take()
}

#[test]
fn a_missing_superclass_is_reported_as_each_release_reports_it() {
    let scratch = Scratch::new().dex("a.dex", &[class("p.A").extends("p.Gone")]);
    assert_eq!(error(&scratch, "a.dex p.A", 19)["suppressed"], json!([]));
    let suppressed = |api, index: usize| error(&scratch, "a.dex p.A", api)["suppressed"][index].take();
    assert_eq!(suppressed(23, 0)["message"], "p.A");
    assert_eq!(suppressed(23, 1)["type"], "java.lang.ClassNotFoundException");
    assert_eq!(suppressed(24, 0)["message"], "Failed resolution of: Lp/Gone;");
    assert!(
        suppressed(28, 0)["cause"]["message"].as_str().unwrap().starts_with("Didn't find class \"p.Gone\"")
    );
    assert_eq!(suppressed(29, 0)["cause"]["message"], "p.Gone");
}

#[test]
fn only_dalvik_goes_on_to_a_good_copy_in_a_later_element() {
    let scratch =
        Scratch::new().dex("bad.dex", &[class("p.A").extends("p.Gone")]).dex("good.dex", &[class("p.A")]);
    scratch.run("find-class bad.dex:good.dex p.A --api 19").says(0, &["loads from good.dex"]);
    scratch.run("find-class bad.dex:good.dex p.A --api 21").says(1, &[]);
}

#[test]
fn a_parents_link_error_is_passed_over_until_29() {
    let loaders = r#"loader = [{ name = "host", dex-path = ["host.dex"] }, { name = "app", dex-path = ["app.dex"], parent = "host" }]"#;
    let scratch = (Scratch::new().file("loaders.toml", loaders))
        .dex("host.dex", &[class("p.A").extends("java.lang.Runnable")])
        .dex("app.dex", &[class("p.A")]);
    scratch.run("find-class loaders.toml p.A --api 28").says(0, &["loads from app.dex"]);
    scratch.run("find-class loaders.toml p.A --api 29").says(1, &["IncompatibleClassChangeError"]);
}

#[test]
fn a_final_superclass_throws_what_each_release_throws() {
    let scratch =
        Scratch::new().dex("a.dex", &[class("p.Base").flags(PUBLIC | FINAL), class("p.A").extends("p.Base")]);
    assert_eq!(error(&scratch, "a.dex p.A", 19)["message"], "superclass is final");
    assert_eq!(error(&scratch, "a.dex p.A", 27)["type"], "java.lang.IncompatibleClassChangeError");
    assert_eq!(error(&scratch, "a.dex p.A", 28)["type"], "java.lang.VerifyError");
}

#[test]
fn an_inherited_protected_method_cannot_implement_an_interface_before_34() {
    let api = class("p.I").flags(INTERFACE).method("finalize", 0x401);
    let scratch = Scratch::new().dex(
        "a.dex",
        &[
            api,
            class("p.A").implements("p.I"),
            class("p.B").implements("p.I").method("finalize", PUBLIC | NATIVE),
        ],
    );
    scratch
        .run("find-class a.dex p.A --api 33")
        .says(1, &["'void java.lang.Object.finalize()' implementing interface method"]);
    scratch.run("find-class a.dex p.B --api 33").says(0, &[]);
    scratch.run("find-class a.dex p.A --api 34").says(0, &[]);
}

#[test]
fn a_cycle_on_which_art_hangs_says_so() {
    let scratch = Scratch::new().dex(
        "a.dex",
        &[
            class("p.A").extends("p.B"),
            class("p.B").extends("p.A"),
            class("p.I").flags(INTERFACE).implements("p.I"),
        ],
    );
    scratch.run("find-class a.dex p.A").says(1, &["ClassCircularityError: p.A", "ART hangs"]);
    scratch.run("find-class a.dex p.I --api 34").says(1, &["ART hangs"]);
    scratch.run("find-class a.dex p.I --api 35").says(1, &["Class p.I implements itself"]);
}

#[test]
fn a_writable_dex_is_refused_from_34_for_targets_from_34() {
    let loaders = |target| {
        format!(
            "target-sdk = {target}\nloader = [{{ name = \"p\", dex-path = [\"a.dex\"], writable = true }}]"
        )
    };
    let scratch = Scratch::new()
        .dex("a.dex", &[class("p.A")])
        .file("new.toml", loaders(34))
        .file("old.toml", loaders(33));
    scratch
        .run("find-class new.toml p.A --api 34")
        .says(1, &["SecurityException: Writable dex file 'a.dex' is not allowed.", "setReadOnly"]);
    scratch.run("find-class new.toml p.A --api 33").says(0, &[]);
    scratch.run("find-class old.toml p.A --api 34").says(0, &[]);
}

#[test]
fn dalvik_refuses_a_patched_class_to_a_pre_verified_one() {
    let scratch = (Scratch::new()
        .dex("fix.dex", &[class("p.Base")])
        .dex("other.dex", &[class("p.Far").flags(INTERFACE)]))
    .dex(
        "app.dex",
        &[
            class("p.Base"),
            class("p.A").extends("p.Base"),
            class("p.B").extends("p.Base").implements("p.Far"),
        ],
    );
    scratch
        .run("find-class fix.dex:app.dex:other.dex p.A --api 19")
        .says(1, &["Class ref in pre-verified class"]);
    scratch.run("find-class fix.dex:app.dex:other.dex p.B --api 19").says(0, &[]);
    scratch.run("find-class fix.dex:app.dex:other.dex p.A --api 21").says(0, &[]);
    let case = root("testdata/demo");
    dexload_in(&case, "resolve patch.dex:app.apk com.example.demo.Config --api 19")
        .says(1, &["pre-verified with its own dex's copy of com.Foo"]);
    dexload_in(&case, "resolve app.apk com.example.demo.Config --api 19").says(0, &[]);
}

#[test]
fn loaders_that_ask_one_another_overflow_the_stack() {
    let loaders = r#"loader = [
      { name = "a", lookup = [{ from = "boot" }, { from = "b" }] },
      { name = "b", lookup = [{ from = "a" }] },
    ]"#;
    let scratch = Scratch::new().file("loaders.toml", loaders);
    scratch.run("find-class loaders.toml p.A --from a").says(1, &["StackOverflowError", "a -> b -> a"]);
    scratch.run("find-class loaders.toml java.lang.String --from b").says(0, &[]);
}

#[test]
fn a_record_links_only_if_its_annotation_is_sound() {
    let find = |class: &str| dexload(&format!("find-class testdata/linking/app.dex {class} --api 34"));
    find("p.GoodRecord").says(0, &[]);
    find("p.UntypedRecord").says(1, &["ClassFormatError: componentTypes element is required"]);
    find("p.MistypedRecord").says(1, &["Expect 0x18 type but got 0x17 at the index 0 and depth 1"]);
}

#[test]
fn a_debuggable_app_keeps_javas_own_miss_as_the_cause() {
    let case = root("testdata/conformance/native/versioned-file-name-is-not-installed");
    let cause = |apk: &str| {
        let scratch = (Scratch::new().file("app.apk", std::fs::read(case.join(apk)).unwrap()))
            .dex("fix.dex", &[class("p.A").extends("p.Gone")]);
        error(&scratch, "app.apk p.A --patch fix.dex", 34)["suppressed"][0]["cause"]["message"].take()
    };
    assert_eq!(cause("app.apk"), "p.Gone");
    assert!(cause("debug.apk").as_str().unwrap().starts_with("Didn't find class \"p.Gone\""));
}
