use super::*;
use crate::loader::LoaderKind;

const FILE: &str = "loaders.toml";

/// A `[[loader]]` whose dex path is `NAME.apk`.
fn loader(name: &str, rest: &str) -> String {
    format!("[[loader]]\nname = '{name}'\ndex-path = '{name}.apk'\n{rest}\n")
}

fn plugin(name: &str, preset: &str, settings: &str) -> String {
    loader(name, &format!("parent = 'host'\npreset = '{preset}'\nsettings = {{ {settings} }}"))
}

/// A host with some keys, then other loaders. `a.apk` holds `content`.
fn scene(host: &str, others: &[String], content: Vec<u8>) -> Scene {
    let text = loader("host", host) + &others.concat();
    let empty =
        ["host.apk", "b.apk", "c.apk", "test.dex.jar", "classes10.dex", "classes2.dex.jar", "aid.dex"];
    let files =
        empty.map(|name| (name, Vec::new())).into_iter().chain([(FILE, text.into()), ("a.apk", content)]);
    Scene::new(&files.collect::<Vec<_>>())
}

#[test]
fn child_first_asks_boot_then_itself() {
    let scene = scene("", &[plugin("a", "child-first", "")], Vec::new());
    assert_eq!(scene.loaders(FILE, 21)[1], "a<host[a.apk] boot self host");
}

#[test]
fn mihon_reads_its_sources_from_the_manifest() {
    let content =
        "<application><meta-data name='tachiyomi.extension.class' value='.One; q.Two'/></application>";
    let plan = scene("", &[plugin("a", "mihon", "")], apk("", content, &[])).plan(FILE, 30);
    assert_eq!(
        Vec::from_iter(plan.loaders[1].entry_points.iter().map(|entry| &entry.class)),
        ["p.One", "q.Two"]
    );
}

#[test]
fn lsposed_reads_its_entry_points_and_tests_its_api() {
    let module = zip(&[("assets/xposed_init", b"# hooks\r\n\r\n q.Entry \r\n")]);
    let scene = scene("", &[plugin("a", "lsposed", "")], module);
    let module = &scene.plan(FILE, 30).loaders[1];
    assert_eq!(Vec::from_iter(module.entry_points.iter().map(|entry| &entry.class)), ["q.Entry"]);
    assert_eq!(module.assertions[0].class, "de.robv.android.xposed.XposedBridge");
    assert_eq!(module.assertions[0].defined_by, module.parent);
    assert_eq!(native_path(&scene, module), ["a.apk!/lib/arm64-v8a"]);
}

#[test]
fn replugin_routes_names_and_keeps_the_host_out_of_the_chain() {
    let host =
        "preset = 'replugin-host'\nsettings.routes = [{ class = 'h.Slot', plugin = 'a', target = 'a.Page' }]";
    let plugins =
        [plugin("a", "replugin-plugin", "useHostClassIfNotFound = true"), plugin("b", "replugin-plugin", "")];
    let loaders = scene(host, &plugins, Vec::new()).loaders(FILE, 30);
    assert_eq!(loaders[0], "host<boot[] a(class:h.Slot)=a.Page! host.original");
    assert_eq!(loaders[1], "a<boot[a.apk] boot self host");
    assert!(loaders[2].starts_with("b<boot[b.apk] boot self host(prefix:okhttp3 prefix:okio "));
    assert_eq!(loaders[3], "host.original<boot[host.apk]");
}

#[test]
fn replugin_avoids_a_loop_in_a_plugin_process_and_adds_dex_files_on_dalvik() {
    let host = "preset = 'replugin-host'\nsettings.defaultPlugin = 'a'";
    let plugins = [plugin("a", "replugin-plugin", "useHostClassIfNotFound = true")];
    let loaders = scene(host, &plugins, apk("", "", &["classes2.dex"])).loaders(FILE, 19);
    assert_eq!(loaders[0], "host<boot[] a host.original");
    assert_eq!(loaders[1], "a<boot[a.apk a.apk!/classes2.dex] boot self host.original");
}

#[test]
fn shadow_expands_its_whitelist() {
    let plugins = [plugin("a", "shadow-plugin", "hostWhiteList = ['a.b', 'c.*', 'd.**', 'e.f**']")];
    let scene = scene("", &plugins, Vec::new());
    let listed = "package:a.b children:c descendants:d package:org.apache.commons.logging";
    assert_eq!(
        scene.loaders(FILE, 28)[1],
        format!(
            "a<host[a.apk] host(package:com.tencent.shadow.core.runtime)! host({listed}) self({listed})! boot self"
        )
    );
    assert!(scene.loaders(FILE, 27)[1].contains("package:org.apache.http descendants:org.apache.http"));
    assert!(
        scene.plan(FILE, 28).warnings[0].starts_with("\"e.f**\" in the hostWhiteList of `a` matches nothing")
    );
}

#[test]
fn shadow_combines_dependencies_below_its_runtime() {
    let others = [
        plugin("a", "shadow-apk", "interfacePackageNames = 'api'"),
        plugin("b", "shadow-plugin", "dependsOn = ['a', 'host']"),
        loader("c", "preset = 'shadow-runtime'\nsettings.host = 'host'"),
    ];
    assert_eq!(
        scene("", &others, Vec::new()).loaders(FILE, 30),
        [
            "host<c[host.apk]",
            "a<host[a.apk] host(package:api) self(package:api)! self c",
            "b<b.dependencies[b.apk] b.dependencies self",
            "c<boot[c.apk]",
            "b.dependencies<c[] c a host",
        ]
    );
}

#[test]
fn tinker_changes_its_mechanism_with_the_release() {
    let host = "preset = 'tinker'\npatch = ['test.dex.jar', 'aid.dex', 'classes10.dex', 'classes2.dex.jar']";
    let sorted = "classes2.dex.jar classes10.dex aid.dex test.dex.jar";
    let (usual, original) = (scene(host, &[], Vec::new()), "host.original<boot[host.apk]");
    assert_eq!(usual.loaders(FILE, 23), [format!("host<boot[{sorted} host.apk]")]);
    assert_eq!(usual.loaders(FILE, 26), [&format!("host<boot[{sorted}] boot self host.original"), original]);
    assert_eq!(usual.loaders(FILE, 27), [&format!("host<host.original[{sorted}]"), original]);
    assert_eq!(usual.plan(FILE, 27).loaders[0].kind, LoaderKind::DelegateLast);
    let protected = scene(&format!("{host}\nsettings.isProtectedApp = true"), &[], Vec::new());
    assert_eq!(protected.loaders(FILE, 30), usual.loaders(FILE, 23));
}

#[test]
fn a_loader_that_a_preset_adds_can_be_asked() {
    let mut scene = scene("preset = 'tinker'\npatch = 'aid.dex'", &[], Vec::new());
    scene.options.from = Some("host.original".into());
    let plan = scene.plan(FILE, 30);
    assert_eq!(name(plan.asked, &plan), "host.original");
}

#[test]
fn virtualapk_appends_plugins_to_the_host() {
    let plugins = [plugin("a", "virtualapk", ""), plugin("b", "virtualapk", "COMBINE_CLASSLOADER = false")];
    let scene = scene("", &plugins, apk("", "", &["lib/arm64-v8a/libdeflated.so"]));
    assert_eq!(scene.loaders(FILE, 21), ["host<boot[host.apk a.apk]", "a<host[a.apk]", "b<host[b.apk]"]);
    assert_eq!(scene.plan(FILE, 21).loaders[0].add_native_path.len(), 1);
}
