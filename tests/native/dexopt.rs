use std::io::Write;

use serde_json::{Value, json};

use crate::common::{self, Scratch};
use crate::{APP, Folder, SPLITS, entry_of};

const STALE: &str = "testdata/conformance/dexopt/profile-stale-for-second-dex/app.apk";

fn field(arguments: &str, name: &str) -> Value {
    common::dexload(&format!("dexopt {arguments} --format json")).records()[0][name].clone()
}

#[test]
fn an_installed_apps_files_move_from_the_cache_to_its_own_directory() {
    let artifacts = |api| field(&format!("{STALE} --api {api}"), "artifacts");
    assert_eq!(artifacts(19), json!(["/data/dalvik-cache/data@app@com.example.app.apk@classes.dex"]));
    assert_eq!(
        artifacts(22),
        json!(["/data/dalvik-cache/arm64/data@app@com.example.app@base.apk@classes.dex"])
    );
    let base = "/data/app/com.example.app/oat/arm64/base";
    assert_eq!(artifacts(25), json!([format!("{base}.odex")]));
    assert_eq!(artifacts(26), json!([format!("{base}.odex"), format!("{base}.vdex")]));
    assert_eq!(field(&format!("{STALE} --api 26"), "context"), Value::Null);
}

#[test]
fn the_installer_lists_splits_without_code_and_knows_of_no_patch() {
    let path =
        std::env::join_paths(["maps.apk", "config.en.apk", "base.apk"]).unwrap().into_string().unwrap();
    let patch = "../../../demo/patch.dex";
    let run =
        common::dexload_in(&common::root(SPLITS), &format!("dexopt {path} --patch {patch} --format json"));
    let contexts =
        run.records().into_iter().map(|record| (record["path"].clone(), record["context"].clone()));
    let contexts: Vec<_> = contexts.collect();
    assert_eq!(contexts[1], (json!("base.apk"), json!("PCL[]")));
    assert_eq!(contexts[3], (json!("maps.apk"), json!("PCL[base.apk:config.en.apk]")));
}

#[test]
fn an_absent_library_is_in_no_context() {
    assert_eq!(field("testdata/conformance/apps/uses-library-optional-absent/app.apk", "context"), "PCL[]");
}

#[test]
fn what_is_not_an_app_with_code_says_so() {
    common::dexload("dexopt testdata/demo/patch.dex").says(0, &["no manifest says that it is installed"]);
    common::dexload("dexopt testdata/conformance/apps/has-code-false/app.apk")
        .says(0, &["nothing is on the dex path"]);
}

#[test]
fn a_plugin_is_compiled_by_the_app_until_api_28() {
    let folder = Folder::new(&[]);
    let plugin =
        "[[loader]]\nname = 'plugin'\ntype = 'dex'\ndex-path = ['app.apk']\noptimized-directory = 'libs'";
    folder.write("loaders.toml", plugin.as_bytes());
    let fate = |api| {
        let run =
            common::dexload_in(folder.0.path(), &format!("dexopt loaders.toml --api {api} --format json"));
        ["filter", "artifacts"].map(|name| run.records()[0][name].to_string()).join(" ")
    };
    assert_eq!(fate(25), r#""speed" ["libs/app.dex"]"#);
    assert_eq!(fate(28), r#""quicken" ["oat/arm64/app.odex","oat/arm64/app.vdex"]"#);
    assert_eq!(fate(30), "null []");
    assert_eq!(fate(31), r#"null ["oat/arm64/app.vdex"]"#);
}

#[test]
fn a_method_is_found_under_any_spelling() {
    for name in [
        "com.example.app.Main.onCreate",
        "com.example.app.Main#onCreate",
        "'Lcom/example/app/Main;-><init>()V'",
    ] {
        assert_eq!(field(&format!("{STALE} {name}"), "profiled"), true, "{name}");
    }
    assert_eq!(field(&format!("{STALE} com.example.app.Feed.show"), "profiled"), false);
    assert_eq!(common::dexload(&format!("dexopt {STALE} com.example.app.Main.on")).status, 2);
}

#[test]
fn a_profile_can_come_from_a_dm_file() {
    let profile = entry_of(STALE, "assets/dexopt/baseline.prof");
    let mut dm = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    dm.start_file("primary.prof", zip::write::SimpleFileOptions::default()).unwrap();
    dm.write_all(&profile).unwrap();
    let folder = Folder::new(&[]);
    folder.write("app.dm", &dm.finish().unwrap().into_inner());
    folder.write("cut.prof", &profile[..20]);

    let run = |file| common::dexload_in(folder.0.path(), &format!("dexopt app.apk --profile {file}"));
    let text = run("app.dm").stdout;
    assert!(text.contains("classes.dex: void; the dex was changed"), "{text}");
    assert!(text.contains("classes2.dex: void; the app loads no such dex file"), "{text}");
    assert_eq!(run("cut.prof").stderr, "error: cut.prof: it is damaged: it ends too soon\n");
}

#[test]
fn only_an_imported_profile_follows_a_dex_file_that_moved() {
    let [dex, profile] = ["classes.dex", "assets/dexopt/baseline.prof"].map(|name| entry_of(STALE, name));
    let (other, moved) = (entry_of(APP, "classes.dex"), ("classes2.dex", &*dex));
    let is_profiled = |place| {
        let app = Scratch::new().zip("app.apk", &[("classes.dex", &other), moved, (place, &profile)]);
        let parts = &app.run("dexopt app.apk --format json").records()[0]["profile"];
        (parts[0]["entry"].clone(), parts[0]["ok"].clone())
    };
    assert_eq!(is_profiled("assets/art-profile/baseline.prof"), (json!("classes2.dex"), json!(true)));
    assert_eq!(is_profiled("assets/dexopt/baseline.prof"), (json!("classes.dex"), json!(false)));
}
