//! A desktop JVM's loaders. The expected texts are OpenJDK 17's.

mod common;

use common::Scratch;
use common::dex::{Class, FINAL, INTERFACE, PUBLIC, class};

const LOADERS: &str = r#"loader = [{ name = "app", type = "jvm", dex-path = ["app.jar", "last.jar"] }]"#;

/// A Java 8 class file. Its methods must be abstract or native.
fn class_file(class: &Class) -> Vec<u8> {
    let short = |value: usize| (value as u16).to_be_bytes();
    let types = [&class.name, &class.superclass].into_iter().chain(&class.interfaces);
    let mut texts: Vec<String> = types.map(|name| name.replace('.', "/")).collect();
    let type_count = texts.len();
    texts.extend(class.methods.iter().map(|(name, _)| name.clone()).chain(["()V".to_owned()]));

    // The pool holds the texts, then a class for each of the first `type_count`.
    let mut file = b"\xca\xfe\xba\xbe\0\0\0\x34".to_vec();
    file.extend(short(texts.len() + type_count + 1));
    texts.iter().for_each(|text| file.extend([&[1][..], &short(text.len()), text.as_bytes()].concat()));
    (1..=type_count).for_each(|text| file.extend([&[7][..], &short(text)].concat()));
    let mut body = vec![class.flags as usize, texts.len() + 1, texts.len() + 2, class.interfaces.len()];
    body.extend((3..=type_count).map(|position| texts.len() + position).chain([0, class.methods.len()]));
    for (position, &(_, flags)) in class.methods.iter().enumerate() {
        body.extend([flags as usize, type_count + 1 + position, texts.len(), 0]);
    }
    file.extend(body.into_iter().chain([0]).flat_map(short));
    file
}

fn jar(scratch: Scratch, name: &str, manifest: &str, classes: &[Class]) -> Scratch {
    let files: Vec<_> =
        classes.iter().map(|it| (it.name.replace('.', "/") + ".class", class_file(it))).collect();
    let mut entries: Vec<_> = files.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])).collect();
    entries.push(("META-INF/MANIFEST.MF", manifest.as_bytes()));
    scratch.zip(name, &entries)
}

#[test]
fn link_errors_come_in_hotspots_order() {
    let classes = [
        class("q.Closed").flags(FINAL),
        class("q.Hidden").flags(INTERFACE & !PUBLIC),
        class("p.A").extends("q.Closed").implements("q.Hidden"),
        class("p.B").extends("q.Gone").implements("q.Closed"),
        class("p.C").extends("q.Gone").implements("q.Hidden"),
        class("p.I").flags(INTERFACE).method("notify", 0x401),
    ];
    let scratch = jar(Scratch::new().file("a.toml", LOADERS), "app.jar", "", &classes);
    for (name, error) in [
        ("p.A", "IncompatibleClassChangeError: class p.A cannot inherit from final class q.Closed"),
        ("p.B", "IncompatibleClassChangeError: class p.B can not implement q.Closed"),
        ("p.C", "NoClassDefFoundError: q/Gone"),
        ("p.I", "IncompatibleClassChangeError: class p.I overrides final method java.lang.Object.notify()V"),
    ] {
        scratch.run(&format!("find-class a.toml {name} --allow-missing")).says(1, &[error]);
    }
}

#[test]
fn a_manifests_class_path_is_searched_right_after_its_jar() {
    let manifest =
        "Manifest-Version: 1.0\r\nclass-path: gone.jar my%20l\r\n ib.jar second.jar last.jar\r\n\r\n";
    let mut scratch = jar(Scratch::new().file("a.toml", LOADERS), "app.jar", manifest, &[]);
    scratch = jar(scratch, "my lib.jar", "Class-Path: app.jar deep.jar\n", &[class("p.A")]);
    scratch = jar(scratch, "deep.jar", "", &[class("p.B")]);
    scratch = jar(scratch, "second.jar", "", &[class("p.B"), class("p.C")]);
    scratch = jar(scratch, "last.jar", "", &[class("p.A"), class("p.C")]);
    let records = scratch.run("find-class a.toml p.A p.B p.C --format json").records();
    let paths: Vec<_> = records.iter().map(|record| &record["path"]).collect();
    assert_eq!(paths, ["my lib.jar", "deep.jar", "second.jar"]);
    let manifests = scratch.run("find-resource a.toml META-INF/MANIFEST.MF --all");
    assert_eq!(manifests.stdout.matches("in last.jar, loader app (JVM)").count(), 1);
}
