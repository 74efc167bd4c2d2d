use super::*;
use crate::platform::{Abi, PageSize};
use crate::setup::group_splits;

const CODE: &str = "<application/>";

fn app(target: u32, attributes: &str, content: &str, others: &[&str]) -> Scene {
    let content =
        format!("<uses-sdk targetSdkVersion='{target}'/><application {attributes}>{content}</application>");
    Scene::new(&[("app.apk", apk("", &content, others)), ("maps.jar", Vec::new())])
}

fn feature(name: &str, content: &str) -> Vec<u8> {
    apk(&format!("split='{name}' isFeatureSplit='true'"), &format!("{content}{CODE}"), &[])
}

#[test]
fn libraries_move_with_the_release() {
    let declared =
        "<uses-library name='o' required='false'/><uses-library name='l1'/><uses-library name='l2'/>";
    let scene = app(30, "", declared, &[]);
    assert_eq!(scene.loaders("app.apk", 26), ["app<boot[o? l2? l1? app.apk]"]);
    assert_eq!(scene.loaders("app.apk", 28), ["app<boot[l1? l2? o? app.apk]"]);
    assert_eq!(scene.loaders("app.apk", 29)[0], "app<boot[o? app.apk]{l1 l2}");
}

#[test]
fn libraries_are_implied_by_the_target_and_by_the_test_runner() {
    let scene = app(27, "", "<uses-library name='android.test.runner'/>", &[]);
    assert_eq!(scene.loaders("app.apk", 26), ["app<boot[android.test.runner app.apk]"]);
    assert_eq!(scene.loaders("app.apk", 27), ["app<boot[android.test.runner android.test.mock app.apk]"]);
    assert_eq!(
        scene.loaders("app.apk", 30),
        [
            "app<boot[app.apk]{android.test.base android.test.mock org.apache.http.legacy android.test.runner}",
            "android.test.base<boot[android.test.base]",
            "android.test.mock<boot[android.test.mock]{android.test.base}",
            "org.apache.http.legacy<boot[org.apache.http.legacy]",
            "android.test.runner<boot[android.test.runner]{android.test.base android.test.mock}",
        ]
    );
}

#[test]
fn the_test_runner_holds_the_mocks_until_they_are_a_library() {
    let scene = app(30, "", "<uses-library name='android.test.runner'/>", &[]);
    let supplier = |api| {
        let app = crate::App::from_plan(scene.plan("app.apk", api)).unwrap();
        let (loaders, mock) = (&app.loaders, crate::java::Descriptor::of("Landroid/test/mock/MockContext;"));
        let class = loaders.definitions(loaders.asked, mock).next().unwrap();
        loaders.element_of(loaders.source_of(class).unwrap()).path.clone()
    };
    assert_eq!(supplier(26), "/system/framework/android.test.runner.jar");
    assert_eq!(supplier(27), "/system/framework/android.test.mock.jar");
}

#[test]
fn a_library_can_be_supplied_or_declared_absent() {
    let mut scene = app(30, "", "<uses-library name='maps'/>", &[]);
    assert!(scene.plan("app.apk", 28).warnings[0].ends_with("supply them with --library maps=JAR"));
    scene.options.libraries = vec![("maps".into(), scene.path("maps.jar").into())];
    assert_eq!(scene.loaders("app.apk", 28), ["app<boot[maps.jar app.apk]"]);
    scene.options.libraries = vec![("maps".into(), "absent".into())];
    assert_eq!(
        scene.refusals("app.apk", 28),
        [
            "INSTALL_FAILED_MISSING_SHARED_LIBRARY: Package p requires unavailable shared library maps; failing!"
        ]
    );
}

#[test]
fn a_test_and_its_target_interleave_by_release() {
    let test =
        "<instrumentation name='R' targetPackage='p'/><application><uses-library name='l'/></application>";
    let mut scene = Scene::new(&[
        ("app.apk", apk("", CODE, &[])),
        ("a.apk", feature("a", "")),
        ("test.apk", apk("", &format!("<uses-sdk targetSdkVersion='30'/>{test}"), &[])),
        ("t.apk", feature("t", "")),
    ]);
    scene.options.test = Some(scene.path("t.apk:test.apk"));
    assert_eq!(scene.loaders("a.apk:app.apk", 23), ["app<boot[l? test.apk t.apk app.apk a.apk]"]);
    assert!(scene.loaders("a.apk:app.apk", 29)[0].starts_with("app<boot[l? test.apk t.apk app.apk a.apk]"));
    assert!(scene.loaders("a.apk:app.apk", 30)[0].starts_with("app<boot[l? test.apk app.apk t.apk a.apk]"));
}

#[test]
fn a_test_needs_no_application() {
    let test = apk("", "<instrumentation name='R' targetPackage='p'/>", &[]);
    let mut scene = Scene::new(&[("app.apk", apk("", CODE, &[])), ("test.apk", test)]);
    scene.options.test = Some(scene.path("test.apk"));
    assert_eq!(scene.loaders("app.apk", 27), ["app<boot[test.apk app.apk]"]);
}

#[test]
fn a_library_that_is_an_apk_brings_its_native_code() {
    let last = |target, api| {
        let mut scene = app(target, "", "<uses-library name='l'/>", &["lib/x86/liba.so"]);
        std::fs::write(scene.path("l.apk"), apk("", CODE, &[])).unwrap();
        scene.options.libraries = vec![("l".into(), scene.path("l.apk").into())];
        scene.options.abis = Some(vec![Abi::X86]);
        native_path(&scene, &scene.plan("app.apk", api).loaders[0]).pop().unwrap()
    };
    assert_eq!([last(26, 26), last(26, 36)], ["l.apk!/lib/x86"; 2]);
    assert_eq!([last(25, 26), last(26, 25)], ["app.apk!/lib/x86"; 2]);
}

#[test]
fn isolated_splits_that_do_not_fit_are_refused() {
    let mut scene = Scene::new(&[
        ("base.apk", apk("isolatedSplits='true'", CODE, &[])),
        ("a.apk", feature("a", "<uses-split name='b'/>")),
        ("b.apk", feature("b", "<uses-split name='a'/>")),
        ("c.apk", apk("split='a.config.en' configForSplit='a'", "", &[])),
    ]);
    let text = |app| scene.refusals(app, 27).concat().replace("INSTALL_PARSE_FAILED_BAD_MANIFEST: ", "");
    assert_eq!(text("base.apk:a.apk"), "Split 'a' requires split 'b', which is missing.");
    assert_eq!(text("base.apk:c.apk"), "Split 'a.config.en' targets split 'a', which is missing.");
    assert_eq!(text("base.apk:a.apk:b.apk"), "Cycle detected in split dependencies.");
    scene.options.from = Some("base".into());
    assert_eq!(scene.plan("base.apk:a.apk", 27).asked, LoaderId::declared(0));
    (scene.options.splits, scene.options.from) = (Some(vec!["none".into()]), Some("a".into()));
    assert_eq!(scene.error("base.apk:a.apk", 27), "Split name 'a' is not installed");
}

#[test]
fn splits_that_are_not_installed_are_remembered() {
    let mut scene = Scene::new(&[("base.apk", apk("", CODE, &[])), ("a.apk", feature("a", ""))]);
    let unloaded = |scene: &Scene, api| {
        let app = scene.plan("base.apk:a.apk", api).loaders[0].apps[0].clone();
        Vec::from_iter(
            app.unloaded_apks().map(|(apk, why, _)| scene.relative(format!("{}: {why}", apk.path()))),
        )
    };
    assert!(unloaded(&scene, 21).is_empty());
    assert_eq!(unloaded(&scene, 19), ["a.apk: this release has no splits"]);
    scene.options.splits = Some(Vec::new());
    assert_eq!(unloaded(&scene, 21), ["a.apk: that split is not installed"]);
}

#[test]
fn a_split_needs_its_base() {
    let base = apk("isSplitRequired='true'", CODE, &[]);
    let scene = Scene::new(&[("base.apk", base), ("a.apk", feature("a", "")), ("x.dex", Vec::new())]);
    assert!(Target::open(&scene.path("a.apk"), &scene.options).unwrap().require_base().is_err());
    assert_eq!(scene.refusals("base.apk", 29), ["INSTALL_FAILED_MISSING_SPLIT: Missing split for p"]);
    let groups = group_splits(&["a.apk", "x.dex", "base.apk"].map(|name| scene.path(name)));
    assert_eq!(groups, [scene.path("x.dex"), scene.path("base.apk:a.apk")]);
}

#[test]
fn a_bundle_gives_the_device_one_abi_split() {
    let config = |name, library| apk(&format!("split='config.{name}'"), "", &[library]);
    let bundle = zip(&[
        ("1.apk", &config("x86", "lib/x86/liba.so")),
        ("2.apk", &config("armeabi_v7a", "lib/armeabi-v7a/liba.so")),
        ("deflated.apk", &apk("", CODE, &[])),
    ]);
    let mut scene = Scene::new(&[("app.apkm", bundle)]);
    assert_eq!(scene.loaders("app.apkm", 27), ["app<boot[app.apkm!/deflated.apk app.apkm!/2.apk]"]);
    scene.options.abis = Some(vec![Abi::Riscv64]);
    assert!(scene.refusals("app.apkm", 27)[0].starts_with("INSTALL_FAILED_NO_MATCHING_ABIS"));
}

#[test]
fn what_is_not_an_app_says_what_it_is() {
    let set = zip(&[("base.apk", &apk("", CODE, &[]))]);
    let cases = [
        ("old.apkm", vec![7; 100], "encrypted"),
        ("lib.aar", zip(&[("classes.jar", b"")]), "convert its classes.jar with d8"),
        ("base.vdex", b"vdex027\0".to_vec(), "what a device compiled"),
        ("outer.xapk", zip(&[("inner.apks", &set)]), "a bundle inside a bundle"),
        ("renamed.xapk", zip(&[("inner.apk", &set)]), "a bundle inside a bundle"),
        ("splits.apks", zip(&[("a.apk", &feature("a", ""))]), "no base APK"),
    ];
    for (name, content, expected) in cases {
        let error = Scene::new(&[(name, content)]).error(name, 30);
        assert!(error.starts_with(name) && error.contains(expected), "{error}");
    }
}

#[test]
fn a_bundle_that_claims_gigabytes_is_refused_unread() {
    let mut bomb = zip(&[("deflated.apk", &[0; 1000])]);
    let record = memchr::memmem::rfind(&bomb, b"PK\x01\x02").unwrap();
    bomb[record + 24..][..4].copy_from_slice(&(3u32 << 30).to_le_bytes());
    assert!(Scene::new(&[("a.xapk", bomb)]).error("a.xapk", 30).contains("a limit of dexload"));
}

#[test]
fn the_native_path_grows_with_the_release() {
    let scene = app(23, "", "", &["lib/armeabi/liba.so", "lib/arm64-v8a/liba.so"]);
    let path = |api| native_path(&scene, &scene.plan("app.apk", api).loaders[0]);
    assert_eq!(path(19), ["/data/app-lib/p"]);
    assert_eq!(path(22), ["/data/app/p/lib/arm64"]);
    assert_eq!(path(24), ["/data/app/p/lib/arm64", "/system/fake-libs64", "app.apk!/lib/arm64-v8a"]);
}

#[test]
fn bitcode_and_multi_arch_change_the_primary_abi() {
    let abi = |attributes, other| {
        let scene = app(30, attributes, "", &["lib/armeabi-v7a/liba.so", "lib/arm64-v8a/liba.so", other]);
        scene.plan("app.apk", 30).abi
    };
    assert_eq!(abi("multiArch='true'", "x"), Abi::Arm64V8a);
    assert_eq!(abi("multiArch='true' use32bitAbi='true'", "x"), Abi::ArmeabiV7a);
    assert_eq!(abi("", "res/raw/blur.bc"), Abi::ArmeabiV7a);
}

#[test]
fn unextracted_libraries_must_be_stored_and_aligned() {
    let libraries = ["lib/arm64-v8a/liba.so", "lib/arm64-v8a/libdeflated.so"];
    let blamed = |attributes, api, page_size| {
        let mut scene = app(30, &format!("extractNativeLibs='false' {attributes}"), "", &libraries);
        scene.options.page_size = Some(page_size);
        let plan = scene.plan("app.apk", api);
        Vec::from_iter(plan.loaders[0].apps[0].refusals.iter().filter_map(|refusal| refusal.subject.clone()))
    };
    assert!(blamed("", 22, PageSize::Kb4).is_empty());
    assert_eq!(blamed("", 36, PageSize::Kb4), ["libdeflated.so"]);
    assert_eq!(blamed("", 36, PageSize::Kb16), ["liba.so", "libdeflated.so"]);
    assert_eq!(blamed("pageSizeCompat='32'", 36, PageSize::Kb16), ["libdeflated.so"]);
}

#[test]
fn manifests_that_the_installer_refuses() {
    let codeless =
        zip(&[("AndroidManifest.xml", &binary_xml("<manifest package='p'><application/></manifest>"))]);
    let scene = Scene::new(&[
        ("codeless.apk", codeless),
        ("custom.apk", apk("", "<application classLoader='my.Loader'/>", &[])),
        ("broken.apk", zip(&[("AndroidManifest.xml", b"\x03\0\x08\0\xff\xff\0\0"), ("classes.dex", b"")])),
    ]);
    assert_eq!(
        scene.refusals("codeless.apk", 24),
        ["INSTALL_FAILED_INVALID_APK: Package codeless.apk code is missing"]
    );
    assert!(scene.refusals("codeless.apk", 23).is_empty() && scene.refusals("custom.apk", 26).is_empty());
    assert!(scene.refusals("custom.apk", 27)[0].ends_with("Invalid class loader name: my.Loader"));
    assert!(scene.refusals("broken.apk", 30)[0].contains("AndroidManifest.xml cannot be read"));
    assert_eq!(scene.loaders("broken.apk", 30), ["app<boot[broken.apk]"]);
}

#[test]
fn a_directory_of_code_gets_a_hint() {
    let scene = Scene::new(&[("classes.dex", Vec::new())]);
    assert!(scene.plan(".", 30).warnings[0].contains("searches for resources only; name the files in it"));
}

#[test]
fn an_app_bundle_brings_its_own_mapping() {
    let proto = include_bytes!("../../../testdata/resources/proto.apk");
    let proto = crate::archive::Archive::parse("proto.apk", proto[..].into()).unwrap();
    let read = |name| proto.read(proto.get(name).unwrap()).unwrap();
    let bundle = zip(&[
        ("base/manifest/AndroidManifest.xml", &read("AndroidManifest.xml")),
        ("base/resources.pb", &read("resources.pb")),
        ("BUNDLE-METADATA/com.android.tools.build.obfuscation/proguard.map", b"com.App -> a.a:\n"),
    ]);
    let app = &Scene::new(&[("app.aab", bundle)]).plan("app.aab", 30).loaders[0];
    assert_eq!(app.mapping.as_ref().unwrap().obfuscated_class("com.App"), Some("a.a"));
    assert_eq!(app.apps[0].manifest().min_sdk, 21);
}
