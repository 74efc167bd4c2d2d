//! What `find-class`, `cast` and `resolve` say beyond yes or no.

mod common;

use common::dex::{FINAL, INTERFACE, NATIVE, PUBLIC, class, dex};
use common::{Scratch, dexload, dexload_in, root};

const FAMILY: &str = r#"
loader = [
  { name = "host", dex-path = ["host.dex"] },
  { name = "left", dex-path = ["left.dex"], parent = "host" },
  { name = "right", dex-path = ["right.dex"], parent = "host" },
]"#;

fn family() -> Scratch {
    let both = class("p.Api").flags(INTERFACE);
    (Scratch::new().file("loaders.toml", FAMILY))
        .dex("host.dex", &[class("p.Host"), class("p.Hidden").flags(0)])
        .dex(
            "left.dex",
            &[both.clone(), class("p.Left").implements("p.Api"), class("p.Sub").extends("p.Hidden")],
        )
        .dex("right.dex", &[both, class("p.Host")])
}

#[test]
fn a_miss_follows_the_hierarchy_to_the_class_that_is_absent() {
    let scratch =
        Scratch::new().dex("a.dex", &[class("p.A").extends("p.B"), class("p.B").implements("q.Gone")]);
    scratch.run("find-class a.dex p.A").says(
        1,
        &["its superclass p.B does not load", "its interface q.Gone does not load", "nothing defines it"],
    );
}

#[test]
fn a_miss_finds_the_class_in_code_that_android_does_not_load() {
    let (first, other) = (dex(&[class("p.A")]), dex(&[class("p.B")]));
    let mut corrupt = other.clone();
    corrupt[8] ^= 1;
    let scratch = (Scratch::new().file("bad.dex", &corrupt))
        .zip("gap.apk", &[("classes.dex", &first), ("classes3.dex", &other)])
        .zip("jvm.jar", &[("p/B.class", b"\xca\xfe\xba\xbe")]);
    scratch
        .run("find-class gap.apk p.B")
        .says(1, &["p.B is in gap.apk!classes3.dex", "classes2.dex is not skipped"]);
    scratch.run("find-class bad.dex p.B").says(1, &["p.B is in bad.dex", "Bad checksum"]);
    scratch.run("find-class jvm.jar p.B").says(1, &["p.B is in jvm.jar", "d8"]);
}

#[test]
fn a_miss_finds_the_class_in_a_child_or_a_sibling() {
    family().run("find-class loaders.toml p.Left --from host").says(1, &["in loader left, a child of host"]);
    family()
        .run("find-class loaders.toml p.Left --from right")
        .says(1, &["in loader left, a sibling of right"]);
}

#[test]
fn a_miss_names_the_rule_that_hides_the_class() {
    let case = root("testdata/conformance/custom-loaders/shadow-runtime-package");
    let ask = |name| dexload_in(&case, &format!("find-class loaders.toml {name} --from plugin"));
    ask("com.example.host.Account").says(1, &["step 2 of plugin's lookup", "package:com.example.host"]);
    ask("com.example.runtime.Dialog").says(1, &["step 1 of plugin's lookup matches it first, and is final"]);
}

#[test]
fn a_miss_says_where_the_platform_has_the_class() {
    dexload("find-class testdata/demo/app.apk java.util.Optional --api 23").says(1, &["only from API 24"]);
    dexload("find-class testdata/demo/app.apk org.apache.http.HttpHost")
        .says(1, &["<uses-library android:name=\"org.apache.http.legacy\""]);
}

#[test]
fn a_miss_knows_desktop_java() {
    dexload("find-class testdata/demo/app.apk java.awt.Color").says(1, &["a package of desktop Java"]);
}

#[test]
fn a_miss_suggests_near_names() {
    for (typed, meant) in [
        ("com.foo", "com.Foo"),
        ("com.example.demo.Gretter", "com.example.demo.Greeter"),
        ("com.example.demo.MainActivity.Api23", "com.example.demo.MainActivity$Api23"),
        ("ArrayList", "java.util.ArrayList"),
        ("com.Foo.class", "com.Foo"),
    ] {
        dexload(&format!("find-class testdata/demo/app.apk '{typed}'"))
            .says(1, &[&format!("did you mean {meant}?")]);
    }
}

#[test]
fn a_hit_names_what_it_shadows_and_what_it_passed_over() {
    family()
        .run("find-class loaders.toml p.Host")
        .says(0, &["loads from host.dex", "shadows: right.dex (loader right)"]);
    let broken = family().dex("host.dex", &[class("p.Host").extends("p.Gone")]);
    broken
        .run("find-class loaders.toml p.Host")
        .says(0, &["loads from right.dex", "passed over: host.dex (loader host)"]);
}

#[test]
fn a_patch_that_loses_says_to_what() {
    let scratch = family().dex("fix.dex", &[class("p.Host"), class("p.Left"), class("java.util.Date")]);
    scratch
        .run("find-class loaders.toml p.Host --patch fix.dex")
        .says(0, &["fix.dex (loader right) loses, as the parent loader, host,"]);
    scratch
        .run("find-class host.dex java.util.Date --patch fix.dex")
        .says(0, &["loses, as the boot class path is asked first"]);
    let preloaded = r#"loader = [{ name = "app", dex-path = ["host.dex"], patch = ["fix.dex"], preloaded = ["p.Host", "p.Typo"] }]"#;
    let scratch = scratch.file("early.toml", preloaded);
    scratch
        .run("find-class early.toml p.Host")
        .says(0, &["loaded before the patch went in", "p.Typo is listed as preloaded"]);
}

#[test]
fn a_package_does_not_span_loaders() {
    family()
        .run("find-class loaders.toml p.Sub --from left")
        .says(1, &["IllegalAccessError", "defined by loader host, not left"]);
}

#[test]
fn a_failed_cast_names_both_copies() {
    family()
        .run("cast loaders.toml p.Left@left p.Api@right")
        .says(1, &["p.Api is two classes", "from left.dex", "from right.dex"]);
    family().run("cast loaders.toml p.Left@lefty p.Api").says(2, &["no loader is named `lefty`"]);
}

#[test]
fn a_method_that_the_platform_added_as_final_breaks_only_later_releases() {
    let scratch = Scratch::new().dex(
        "a.dex",
        &[class("p.A")
            .extends("android.app.Activity")
            .method("requestShowKeyboardShortcuts", PUBLIC | NATIVE)],
    );
    scratch.run("find-class a.dex p.A --api 23").says(0, &[]);
    scratch
        .run("find-class a.dex p.A --api 24")
        .says(1, &["overrides final method in class Landroid/app/Activity;", "rename the method"]);
}

#[test]
fn resolve_marks_what_differs_in_the_nearest_member() {
    let case = root("testdata/conformance/resolution/method-return-type-changed");
    let run = dexload_in(&case, "resolve app.dex:lib.dex p.Probe --failures");
    run.says(1, &["1 failing", "nearest: lib.A.m()", "^ other return type"]);
    dexload("resolve testdata/demo/app.apk 'com.example.demo.MainActivity$Api23' --api 22")
        .says(1, &["only from API 23"]);
}

#[test]
fn a_trace_shows_each_step_as_data_too() {
    let scratch =
        Scratch::new().dex("a.dex", &[class("p.Base").flags(PUBLIC | FINAL), class("p.A").extends("p.Base")]);
    let record = &scratch.run("find-class a.dex p.A --trace --format json").records()[0];
    let steps: Vec<_> =
        record["trace"].as_array().unwrap().iter().map(|line| line["step"].as_str().unwrap()).collect();
    assert_eq!(
        steps,
        [
            "ask",
            "already-loaded",
            "ask",
            "element",
            "element",
            "supertype",
            "ask",
            "ask",
            "element",
            "element",
            "failed"
        ]
    );
}

#[test]
fn a_name_that_is_no_class_is_told_what_it_is() {
    dexload("find-class testdata/demo/app.apk int 'com.Foo[]' com.example.demo")
        .says(1, &["int is a primitive type", "[Lcom.Foo;", "com.example.demo is a package"]);
    dexload("classes testdata/demo/app.apk Foo").says(0, &["no class matches"]);
}

#[test]
fn a_missing_resource_is_sought_in_other_folders() {
    let scratch = Scratch::new().zip("a.jar", &[("config/App.properties", b"")]);
    scratch.run("find-resource a.jar app.properties").says(1, &["did you mean config/App.properties?"]);
}
