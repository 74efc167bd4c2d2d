//! `--boot`, through the command line.

mod common;
#[path = "../src/classfile/sample.rs"]
mod sample;

use std::fs;

use common::{Run, dexload_in, root};
use sample::{Sample, class_jar, folder, zip};
use serde_json::{Value, json};
use tempfile::TempDir;

const JVM: &[u8] = b"[[loader]]\nname = 'app'\ntype = 'jvm'\ndex-path = ['app.jar']\n";

fn read(path: &str) -> Vec<u8> {
    fs::read(root("testdata").join(path)).unwrap()
}

fn object(major: u16) -> Sample {
    Sample { major, superclass: None, ..Sample::new("java/lang/Object") }
}

fn find_class(folder: &TempDir, arguments: &str) -> Run {
    dexload_in(folder.path(), &format!("find-class {arguments} --format json"))
}

fn fields(run: &Run, pointer: &str) -> Value {
    run.records().iter().map(|record| record.pointer(pointer).cloned().unwrap_or_default()).collect()
}

#[test]
fn a_devices_jars_replace_the_table_and_beat_the_app() {
    let jar = |dex| zip(&[("classes.dex", &read(dex))]);
    let files = folder(&[
        ("app.apk", &read("demo/app.apk")),
        ("device/apex/core-oj.jar", &jar("boot/core.dex")),
        ("device/system/vendor.jar", &jar("demo/patch.dex")),
        ("device/BOOTCLASSPATH", b"/apex/core-oj.jar:/system/vendor.jar\r\n"),
    ]);
    let run = find_class(&files, "app.apk com.Foo android.app.Activity --boot device");
    assert_eq!(fields(&run, "/ok"), json!([true, false]));
    assert_eq!((&run.records()[0]["loader"], &run.records()[0]["element"]), (&json!("boot"), &json!(1)));

    let coreless = find_class(&files, "app.apk com.Foo --boot device/system/vendor.jar");
    assert_eq!(coreless.status, 2);
    assert!(coreless.stderr.contains("no java.lang.Object"), "{}", coreless.stderr);
}

#[test]
fn an_sdk_answers_by_api_level() {
    let jar = class_jar("", &[object(52), Sample::new("android/os/Build"), Sample::new("android/New")]);
    let files = folder(&[
        ("app.apk", &read("demo/app.apk")),
        ("sdk/android.jar", &jar),
        ("sdk/data/api-versions.xml", br#"<api><class name="android/New" since="26"/></api>"#),
    ]);
    let status = |api| find_class(&files, &format!("app.apk android.New --boot sdk --api {api}")).status;
    assert_eq!([25, 26].map(status), [1, 0]);
}

#[test]
fn a_jdk_settles_what_the_table_cannot_and_sets_the_release() {
    let window = Sample { superclass: Some("java/awt/Frame"), ..Sample::new("p/Window") };
    let files = folder(&[
        ("loaders.toml", JVM),
        ("app.jar", &class_jar("", &[window, Sample { major: 61, ..Sample::new("p/Modern") }])),
        ("jdk/jre/lib/rt.jar", &class_jar("", &[object(52), Sample::new("java/awt/Frame")])),
    ]);
    assert_eq!(fields(&find_class(&files, "loaders.toml p.Window p.Modern"), "/ok"), json!([null, true]));
    let run = find_class(&files, "loaders.toml p.Window p.Modern --boot jdk");
    assert_eq!(fields(&run, "/ok"), json!([true, false]));
    assert_eq!(fields(&run, "/error/type")[1], "java.lang.UnsupportedClassVersionError");
}

#[test]
fn a_sealed_class_admits_only_those_that_it_permits() {
    let subclass = |name| Sample { superclass: Some("p/Sealed"), ..Sample::new(name) };
    let sealed = Sample { major: 61, permitted: &["p/Permitted"], ..Sample::new("p/Sealed") };
    let jar = class_jar("", &[sealed, subclass("p/Permitted"), subclass("p/Other")]);
    let run =
        find_class(&folder(&[("loaders.toml", JVM), ("app.jar", &jar)]), "loaders.toml p.Permitted p.Other");
    assert_eq!(
        fields(&run, "/error/message"),
        json!([null, "class p.Other cannot inherit from sealed class p.Sealed"])
    );
}
