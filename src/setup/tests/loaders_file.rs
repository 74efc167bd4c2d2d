use super::*;

const FILE: &str = "loaders.toml";

#[test]
fn each_mistake_names_its_line() {
    let cases = [
        ("dexpath = ['a.dex']", "line 3: unknown key `dexpath`"),
        ("type = 'url'", "line 3: unknown type or preset `url`"),
        ("parent = 'host'", "line 3: there is no loader named `host`; choose from a, boot"),
        ("[[loader]]\nname = 'a'", "line 4: there is already a loader named `a`"),
        ("dex-path = ['gone.dex']", "line 3: gone.dex: no such file"),
        (
            "parent = 'b'\n[[loader]]\nname = 'b'\nshared-libraries = 'a'",
            "line 2: loader `a`: parents and shared",
        ),
        ("shared-libraries-after = 'boot'", "line 2: loader `a`: `shared-libraries-after` needs API 33"),
        ("optimized-directory = 'x'", "line 2: loader `a`: only `type = \"dex\"`"),
        ("lookup = [{ from = 'self', match = 'a.b.*' }]", "line 3: `a.b.*` must start with class:"),
        ("lookup = [{ from = 'self', api = 'new' }]", "line 3: `api` takes"),
        ("preset = 'shadow-plugin'", "line 3: preset `shadow-plugin`: name the host's loader"),
        (
            "preset = 'tinker'\nsettings.protected = true",
            "line 3: preset `tinker`: unknown setting `protected`",
        ),
    ];
    for (lines, expected) in cases {
        let error = Scene::of_loaders(&format!("[[loader]]\nname = 'a'\n{lines}\n"), &[]).error(FILE, 30);
        assert!(error.starts_with(&format!("{FILE}: {expected}")), "{error}");
    }
}

#[test]
fn steps_are_resolved_for_the_release() {
    let text = "\u{feff}[[loader]]\r\nname = 'top'\r\n[[loader]]\nname = 'host'\nparent = 'top'
        [[loader]]\nname = 'plugin'\nparent = 'host'\ndex-path = 'a.dex'\nlookup = [
            { from = 'system', api = '-27' },
            { from = 'parent', match = ['class:a/Slot'], as = 'La/Page;', final = true },
            { from = 'parent.parent', api = 30 },
            { from = 'self' },
        ]";
    let scene = Scene::of_loaders(text, &["a.dex"]);
    assert_eq!(scene.loaders(FILE, 27)[2], "plugin<host[a.dex] boot host(class:a.Slot)=a.Page! self");
    assert_eq!(scene.loaders(FILE, 30)[2], "plugin<host[a.dex] host(class:a.Slot)=a.Page! top self");
}

#[test]
fn an_installed_app_owns_the_process_wherever_it_is_declared() {
    let text = "[[loader]]\nname = 'plugin'\nparent = 'host'\ndex-path = 'plugin.apk'
        [[loader]]\nname = 'host'\napp = 'host.apk'";
    let scene = Scene::new(&[
        (FILE, text.into()),
        ("plugin.apk", apk("", "<uses-sdk targetSdkVersion='21'/><application/>", &[])),
        ("host.apk", apk("", "<uses-sdk targetSdkVersion='29'/><application/>", &[])),
    ]);
    assert_eq!(scene.plan(FILE, 30).target_sdk, Some(29));
    assert_eq!(
        scene.loaders(FILE, 30)[..2],
        ["plugin<host[plugin.apk]", "host<boot[host.apk]{android.test.base}"]
    );
}

#[test]
fn preloaded_classes_take_source_names() {
    let text = "[[loader]]\nname = 'a'\nmapping = 'map.txt'\npreloaded = ['com/App', 'com.Kept']";
    let scene = Scene::new(&[(FILE, text.into()), ("map.txt", "com.App -> a.a:\n".into())]);
    assert_eq!(scene.plan(FILE, 30).loaders[0].preloaded, ["a.a", "com.Kept"]);
}

#[test]
fn the_lowest_level_has_every_constructor() {
    let scene = Scene::of_loaders("[[loader]]\nname = 'a'\ntype = 'delegate-last'", &[]);
    assert_eq!(Target::open(&scene.path(FILE), &scene.options).unwrap().min_sdk(), Some(27));
}
