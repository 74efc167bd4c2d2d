//! The table's markers, and `--boot` in each of its forms.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::table::{self, Tier};
use super::*;
use crate::classfile::sample::{Sample, class_jar, folder, zip};
use crate::classfile::{ClassFileError, JavaRelease};
use crate::input::Input;
use crate::java::{Descriptor, DescriptorBuf};
use crate::platform::{Api, Levels};

const DEX: &[u8] = include_bytes!("../../testdata/demo/patch.dex");

fn api(level: u32) -> Api {
    Api::new(level).unwrap()
}

fn index(name: &str) -> u32 {
    table::find(DescriptorBuf::from_binary_name(name).get()).expect(name)
}

fn class(name: &str) -> Outline<'static> {
    table::class(index(name))
}

fn member<'a>(class: Outline<'a>, name: &str) -> OutlineMember<'a> {
    let fields = (0..class.field_count()).map(|index| class.field(index));
    let methods = (0..class.method_count()).map(|index| class.method(index));
    fields.chain(methods).find(|member| member.name == name).expect(name)
}

/// A pulled folder with dex in each of `jars`.
fn device(jars: &[&str], others: &[(&str, &[u8])]) -> TempDir {
    let jar = zip(&[("classes.dex", DEX)]);
    folder(&jars.iter().map(|&name| (name, &jar[..])).chain(others.iter().copied()).collect::<Vec<_>>())
}

fn open(path: impl Into<PathBuf>) -> Result<BootClassPath, String> {
    BootClassPath::open(&[path.into()]).map_err(|error| error.to_string())
}

fn boot_jars(folder: &TempDir) -> Vec<PathBuf> {
    let Ok(BootClassPath::DexFiles(jars)) = open(folder.path()) else {
        panic!("{:?}", open(folder.path()).err())
    };
    jars.iter().map(|jar| Path::new(jar.path()).strip_prefix(folder.path()).unwrap().into()).collect()
}

fn outline<'a>(boot: &'a BootClassPath, descriptor: &str) -> Outline<'a> {
    let BootClassPath::ClassFiles(entries) = boot else { panic!("not class files") };
    entries
        .iter()
        .find_map(|entry| Some(entry.class(entry.find(Descriptor::of(descriptor))?).unwrap()))
        .unwrap()
}

#[test]
fn every_class_of_the_table_is_found_and_no_other() {
    assert!((0..table::len()).all(|index| table::find(table::class(index).descriptor()) == Some(index)));
    for name in ["", "L;", "Lcom/Foo;", "Ljava/lang/Object", "[Ljava/lang/Object;"] {
        assert_eq!(table::find(Descriptor::of(name)), None);
    }
}

#[test]
fn superclasses_change_by_level() {
    let (before, after) = (class("android.os.Bundle").at(api(20)), class("android.os.Bundle").at(api(21)));
    assert_eq!((before.superclass.unwrap(), before.alike), (Descriptor::OBJECT, Levels::until(20)));
    assert_eq!(after.superclass.unwrap(), "Landroid/os/BaseBundle;");
    assert_eq!(after.alike, Levels::since(21));
    assert_eq!(class("java.lang.Object").at(api(21)).superclass, None);
}

#[test]
fn presence_follows_the_markers() {
    let early = class("android.util.FloatProperty");
    assert_eq!((early.since(), early.levels()), (24, Levels::since(23)));
    assert!(Api::NEWEST.has(member(class("android.Manifest$permission"), "ACCESS_MOCK_LOCATION").levels));
    assert_eq!(member(class("android.view.Surface"), "unfreeze").levels, Levels::range(1, 22));

    let http = index("org.apache.http.HttpEntity");
    assert_eq!(table::tier(http), Tier::Library("org.apache.http.legacy"));
    assert_eq!(table::on_boot_path(http), Levels::range(1, 27));
    assert_eq!(table::library("org.apache.http.legacy").unwrap().implied_for_targets, Levels::until(27));
    assert!(table::on_boot_path(index("android.test.mock.MockContext")).is_empty());
}

#[test]
fn flags_hold_between_sightings_that_agree() {
    let remove = member(class("java.util.Iterator"), "remove");
    assert!(remove.flags(api(21)).0.is_abstract());
    assert_eq!(remove.flags(api(21)).1, Levels::range(17, 23));
    assert!(!remove.flags(api(24)).0.is_abstract());
}

#[test]
fn what_is_unknown_is_marked() {
    assert_eq!(table::tier(index("javax.sip.header.Header")), Tier::Hidden);
    let bare = class("javax.sip.header.Header");
    assert!(!bare.at(api(30)).known && !bare.lists_members());
    assert!(!member(class("android.view.Surface"), "unfreeze").known);
}

#[test]
fn without_a_jdk_only_java_classes_stand_in() {
    let stand_in = |name| jvm_stand_in(DescriptorBuf::from_binary_name(name).get());
    assert_eq!(stand_in("java.lang.String"), StandIn::Table(index("java.lang.String")));
    for name in [
        "java.awt.Frame",
        "java.lang.Module",
        "java.util.HashMap$Node",
        "javax.crypto.Cipher",
        "sun.misc.Unsafe",
    ] {
        assert_eq!(stand_in(name), StandIn::Unknown, "{name}");
    }
    for name in [
        "android.app.Activity",
        "java.lang.Daemons",
        "java.lang.Extra",
        "javax.inject.Inject",
        "org.json.JSONObject",
    ] {
        assert_eq!(stand_in(name), StandIn::Absent, "{name}");
    }
}

#[test]
fn a_saved_variable_gives_the_order_however_it_was_saved() {
    let forms = [
        (
            "init.environ.rc",
            "on init\n    export DEX2OATBOOTCLASSPATH /x/a.jar\n    export BOOTCLASSPATH /x/b.jar:/x/a.jar\n",
        ),
        ("env.txt", "PATH=/bin\r\nBOOTCLASSPATH=/x/b.jar:/x/a.jar\r\n"),
        ("BOOTCLASSPATH", "\u{feff}\n /x/b.jar:/x/a.jar \r\n"),
    ];
    for (name, text) in forms {
        let folder = device(&["a.jar", "old/b.jar", "x/b.jar", "services.jar"], &[(name, text.as_bytes())]);
        assert_eq!(boot_jars(&folder), ["x/b.jar", "a.jar"].map(PathBuf::from), "{name}");
    }
    let incomplete = device(&["a.jar"], &[("BOOTCLASSPATH", b"/x/a.jar:/apex/b.jar")]);
    assert!(open(incomplete.path()).err().unwrap().ends_with("pull /apex/b.jar"));
}

#[test]
fn classpath_fragments_are_merged_as_at_boot() {
    let field = |tag: u8, bytes: &[u8]| [&[tag << 3 | 2, bytes.len() as u8], bytes].concat();
    let jar = |path: &str, classpath: u8, min_sdk: &str| {
        field(1, &[field(1, path.as_bytes()), vec![2 << 3, classpath], field(3, min_sdk.as_bytes())].concat())
    };
    let jars =
        ["apex/com.android.art/core.jar", "system/framework.jar", "apex/a/module.jar", "apex/a/later.jar"];
    let art =
        [jar("/apex/com.android.art/core.jar", 1, ""), jar("/apex/com.android.art/core.jar", 3, "")].concat();
    let module = [jar("/apex/a/module.jar", 1, "30"), jar("/apex/a/later.jar", 1, "35")].concat();
    let others: [(_, &[u8]); 5] = [
        ("apex/a/etc/classpaths/bootclasspath.pb", &module),
        ("apex/a@1/etc/classpaths/bootclasspath.pb", &module),
        ("apex/com.android.art/etc/classpaths/bootclasspath.pb", &art),
        ("system/etc/classpaths/bootclasspath.pb", &jar("/system/framework.jar", 1, "")),
        ("system/build.prop", b"ro.build.version.sdk=34\n"),
    ];
    assert_eq!(boot_jars(&device(&jars, &others)), jars[..3].iter().map(PathBuf::from).collect::<Vec<_>>());
}

#[test]
fn the_default_order_is_that_of_the_folders_release() {
    let ten = ["core-oj.jar", "framework.jar", "ext.jar", "updatable-media.jar", "android.test.base.jar"];
    assert_eq!(boot_jars(&device(&[&ten[..], &["services.jar"]].concat(), &[])), ten.map(PathBuf::from));
    let eleven = ["apex/art/core-oj.jar", "apex/art/core-icu4j.jar", "framework.jar"];
    assert_eq!(boot_jars(&device(&[&eleven[..], &ten[4..]].concat(), &[])), eleven.map(PathBuf::from));
}

#[test]
fn what_cannot_be_a_boot_class_path_is_refused_with_the_reason() {
    let (stripped, library) = (zip(&[("META-INF/MANIFEST.MF", b"")]), class_jar("", &[Sample::new("p/A")]));
    let files = folder(&[
        ("pulled/framework.jar", &stripped),
        ("lib.jar", &library),
        ("other/notes", b"x"),
        ("a.dex", DEX),
    ]);
    for (name, reason) in [
        ("pulled", ".vdex"),
        ("lib.jar", "no java.lang.Object"),
        ("other", "no JDK"),
        ("other/notes", "no dex"),
    ] {
        assert!(open(files.path().join(name)).err().unwrap().contains(reason), "{name}");
    }
    let mixed = BootClassPath::open(&["a.dex", "lib.jar"].map(|name| files.path().join(name)));
    assert!(mixed.err().unwrap().to_string().contains("either dex or class files"));
}

#[test]
fn a_jdk_is_read_from_its_jmods_or_its_rt_jar() {
    let object = |major| [Sample { major, superclass: None, ..Sample::new("java/lang/Object") }];
    let jmod = |classes: &[Sample]| [b"JM\x01\x00", &class_jar("classes/", classes)[..]].concat();
    let modern = folder(&[
        ("jmods/java.base.jmod", &jmod(&object(61))),
        ("jmods/java.se.jmod", &jmod(&[Sample::new("module-info")])),
    ]);
    let old = folder(&[("jre/lib/rt.jar", &class_jar("", &object(52)))]);
    for (home, release) in [(modern, 17), (old, 8)] {
        let boot = open(home.path()).unwrap();
        assert!(boot.is_jdk());
        assert_eq!(boot.java_release(), JavaRelease(release));
        assert!(outline(&boot, "Ljava/lang/Object;").at(Api::NEWEST).flags.is_public());
    }
}

#[test]
fn api_versions_date_an_android_jar() {
    let bundle = Sample {
        superclass: Some("android/os/BaseBundle"),
        interfaces: &["java/lang/Cloneable"],
        methods: &["getSize", "toString"],
        ..Sample::new("android/os/Bundle")
    };
    let object = Sample { superclass: None, ..Sample::new("java/lang/Object") };
    let jar = class_jar(
        "",
        &[object, bundle, Sample::new("android/os/Build"), Sample::new("android/os/BaseBundle")],
    );
    let xml = r#"<?xml version="1.0"?><api version="4"><sdk id="30" name="R"/>
        <class name="android/os/BaseBundle" since="21"/>
        <class name="android/os/Bundle" since="1">
            <extends name="android/os/BaseBundle" since="21"/><implements name="java/lang/Cloneable" since="26"/>
            <method name="getSize()V" since="36.1"/><method name="&lt;init>(I)V" removed="21"/>
        </class></api>"#;
    let platform = folder(&[("android.jar", &jar), ("data/api-versions.xml", xml.as_bytes())]);
    let boot = open(platform.path()).unwrap();
    assert!(!boot.is_jdk());
    assert_eq!(outline(&boot, "Landroid/os/BaseBundle;").levels(), Levels::since(21));
    let bundle = outline(&boot, "Landroid/os/Bundle;");
    assert_eq!(bundle.at(api(19)).superclass.unwrap(), Descriptor::OBJECT);
    assert_eq!(bundle.at(api(21)).superclass.unwrap(), "Landroid/os/BaseBundle;");
    assert_eq!(bundle.interfaces().map(|(_, levels)| levels).collect::<Vec<_>>(), [Levels::since(26)]);
    assert_eq!(["getSize", "toString"].map(|name| member(bundle, name).since), [36, 1]);
    assert_eq!(member(bundle, "<init>").levels, Levels::range(1, 20));

    fs::write(platform.path().join("api-versions.xml"), &xml[..xml.len() - 6]).unwrap();
    assert!(open(platform.path()).err().unwrap().contains("api-versions.xml: it ends before"));
}

#[test]
fn a_multi_release_jar_serves_the_jvms_release() {
    let class = Sample::new("p/A").bytes();
    let names = ["META-INF/versions/17/p/A.class", "p/A.class", "META-INF/versions/9/p/A.class"];
    for (manifest, release, expected) in [
        ("Multi-Release: true\r\n", 21, 0),
        ("Multi-Release: true\n", 11, 2),
        ("Multi-Release: true\n", 8, 1),
        ("", 21, 1),
    ] {
        let entries = names
            .iter()
            .map(|&name| (name, &class[..]))
            .chain([("META-INF/MANIFEST.MF", manifest.as_bytes())]);
        let input = Input::from_bytes("a.jar".into(), zip(&entries.collect::<Vec<_>>()).into());
        let entry = ClassPathEntry::open_for(input, JavaRelease(release)).unwrap();
        assert_eq!((entry.len(), entry.entry_name(0)), (1, names[expected]));
    }
}

#[test]
fn a_directory_is_searched_by_package_folder() {
    let class = Sample::new("p/A").bytes();
    let classes = folder(&[("p/A.class", &class), ("q/A.class", &class), ("p/notes.txt", b"")]);
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", classes.path().join("p/loop")).unwrap();
    let entry =
        ClassPathEntry::open_for(Input::open("classes", classes.path()).unwrap(), JavaRelease::NEWEST)
            .unwrap();
    assert_eq!(entry.len(), 2);
    assert_eq!(entry.class(0).unwrap().descriptor(), "Lp/A;");
    assert_eq!(entry.class(1).err(), Some(&ClassFileError::WrongName(entry.descriptor(0).to_buf())));
}
