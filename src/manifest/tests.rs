use bytes::Bytes;
use proptest::prelude::*;

use super::compile::binary_xml;
use super::*;
use crate::archive::Archive;
use crate::platform::{Api, Levels};

const FIXTURES: [(&[u8], Encoding, &str); 2] = [
    (include_bytes!("../../testdata/resources/binary.apk"), Encoding::Binary, "resources.arsc"),
    (include_bytes!("../../testdata/resources/proto.apk"), Encoding::Proto, "resources.pb"),
];

fn entry(apk: &'static [u8], name: &str) -> Bytes {
    let archive = Archive::parse("fixture", Bytes::from_static(apk)).unwrap();
    archive.read(archive.get(name).unwrap()).unwrap()
}

fn parse(text: &str) -> Manifest {
    let document = Document::parse(&binary_xml(text).into(), Encoding::Binary).unwrap();
    Manifest::parse(&document, &|| None).unwrap()
}

#[test]
fn references_resolve_by_api_level_alone() {
    for (apk, encoding, table) in FIXTURES {
        let table = ResourceTable::parse(entry(apk, table), encoding);
        let document = Document::parse(&entry(apk, "AndroidManifest.xml"), encoding).unwrap();
        let manifest = Manifest::parse(&document, &|| table.as_ref()).unwrap();
        assert_eq!((manifest.min_sdk, manifest.target_sdk), (21, 30));
        assert_eq!(manifest.has_code.iter().count(), 0);
        let components: Vec<_> = manifest
            .components
            .iter()
            .map(|component| format!("{} {}", component.class, component.enabled))
            .collect();
        assert_eq!(
            components,
            ["com.example.app.App 19-36", "com.example.app.Café 19-36", "com.example.app.Jobs 23-36"]
        );
        assert!(!manifest.libraries[0].required && manifest.unresolved.is_empty());
    }
}

#[test]
fn layouts_are_found_by_id_and_read_alike() {
    for (apk, encoding, table) in FIXTURES {
        let layouts = ResourceTable::parse(entry(apk, table), encoding).unwrap().files("layout");
        let listed: Vec<_> = layouts.iter().map(|file| (file.id, &*file.name, &*file.entry)).collect();
        let id = 0x7f03_0000;
        assert_eq!(listed, [(id, "main", "res/layout/main.xml"), (id, "main", "res/layout-land/main.xml")]);
        let elements = Document::parse(&entry(apk, &layouts[0].entry), encoding).unwrap().elements;
        assert_eq!(&*elements[0].name, "com.example.app.Frame");
        assert_eq!(elements[1].plain("class").and_then(Value::text), Some("com.example.app.Chart"));
        assert_eq!(elements[2].android_name().and_then(Value::text), Some("com.example.app.Details"));
        assert_eq!((elements[2].depth, elements[2].line), (1, 3));
    }
}

#[test]
fn names_expand_and_only_the_first_application_counts() {
    let manifest = parse(
        r#"<manifest package="p"><application name="App" backupAgent=".x.B" allowBackup="false">
            <activity name="q.A"><service name=".Nested"/></activity>
            <activity-alias name=".Alias" targetActivity="q.A" enabled="false"/>
        </application><application><receiver name=".Late"/></application></manifest>"#,
    );
    let classes: Vec<_> = manifest
        .components
        .iter()
        .map(|component| (&*component.class, !component.enabled.is_empty()))
        .collect();
    assert_eq!(classes, [("p.App", true), ("p.x.B", false), ("q.A", true), ("q.A", false)]);
}

#[test]
fn bad_class_names_are_faults_of_some_releases() {
    let manifest = parse(
        r#"<manifest package="p"><application><activity name="Q.A"/><service name=""/></application></manifest>"#,
    );
    let faults: Vec<_> =
        manifest.faults.iter().map(|fault| format!("{}: {}", fault.levels, fault.text)).collect();
    assert_eq!(faults, ["19-24: Bad class name Q.A in package p", "19-36: Empty class name in package p"]);
}

#[test]
fn an_unknown_resource_is_reported_and_the_default_used() {
    let manifest = parse(r#"<manifest package="p"><application hasCode="@7f010000"/></manifest>"#);
    assert_eq!(manifest.has_code, Levels::ALL);
    assert_eq!(manifest.unresolved, [r#"android:hasCode="@0x7f010000" on <application>"#]);
}

#[test]
fn text_is_not_taken_for_damage() {
    let parsed = Document::parse(&Bytes::from("<?xml version='1.0'?><manifest/>"), Encoding::Binary);
    assert_eq!(parsed.err(), Some(XmlError::NotCompiled));
}

proptest! {
    #[test]
    fn damage_never_panics(fixture in 0..2usize, edits in prop::collection::vec(any::<(usize, u8)>(), 1..8)) {
        let (apk, encoding, table) = FIXTURES[fixture];
        let damaged = |name| {
            let mut bytes = entry(apk, name).to_vec();
            let length = bytes.len();
            edits.iter().for_each(|&(at, byte)| bytes[at % length] = byte);
            Bytes::from(bytes)
        };
        let table = ResourceTable::parse(damaged(table), encoding);
        if let Some(table) = &table {
            prop_assert!(table.files("layout").len() < 100);
            prop_assert!(!matches!(table.resolve(0x7f01_0000, Api::NEWEST), Some(Value::Reference(_))));
        }
        if let Ok(document) = Document::parse(&damaged("AndroidManifest.xml"), encoding) {
            let _ = Manifest::parse(&document, &|| table.as_ref());
        }
    }
}
