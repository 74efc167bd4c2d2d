//! The expected texts are OpenJDK 17's.

use super::sample::Sample;
use super::*;
use crate::java::Descriptor;

const A: Descriptor<'_> = Descriptor::of("Lp/A;");

fn parse(bytes: &[u8]) -> Result<ClassFile<'_>, ClassFileError> {
    ClassFile::parse(bytes, A, Definer::Jvm(JavaRelease(17)))
}

#[test]
fn each_fault_has_the_jdks_text() {
    let a = || Sample::new("p/A");
    let cases = [
        (
            [&[0; 4], &a().bytes()[4..]].concat(),
            "ClassFormatError: Incompatible magic value 0 in class file p/A",
        ),
        ([a().bytes(), vec![0]].concat(), "ClassFormatError: Extra bytes at the end of class file p/A"),
        (Sample::new("q/B").bytes(), "NoClassDefFoundError: p/A (wrong name: q/B)"),
        (
            Sample { major: 65, ..a() }.bytes(),
            "UnsupportedClassVersionError: p/A has been compiled by a more recent",
        ),
        (
            Sample { major: 61, minor: !0, ..a() }.bytes(),
            "UnsupportedClassVersionError: Preview features are not",
        ),
        (
            Sample { major: 60, minor: !0, ..a() }.bytes(),
            "UnsupportedClassVersionError: p/A (class file version 60.65535)",
        ),
        (
            Sample { major: 44, ..a() }.bytes(),
            "UnsupportedClassVersionError: p/A (class file version 44.0) was",
        ),
        (
            Sample { flags: 0x431, ..a() }.bytes(),
            "ClassFormatError: Illegal class modifiers in class p/A: 0x431",
        ),
        (
            Sample { superclass: None, ..a() }.bytes(),
            "ClassFormatError: Invalid superclass index 0 in class file p/A",
        ),
        (
            Sample { methods: &["m", "m"], ..a() }.bytes(),
            "ClassFormatError: Duplicate method name \"m\" with signature",
        ),
        (
            Sample { methods: &["m"], method_flags: 1, ..a() }.bytes(),
            "ClassFormatError: Absent Code attribute in",
        ),
        (
            Sample { methods: &["m"], method_flags: 0x411, ..a() }.bytes(),
            "ClassFormatError: Method m in class p/A has illegal modifiers: 0x411",
        ),
        (
            Sample { methods: &["a.b"], ..a() }.bytes(),
            "ClassFormatError: Illegal method name \"a.b\" in class p/A",
        ),
        (
            Sample { methods: &["\0"], ..a() }.bytes(),
            "ClassFormatError: Illegal UTF8 string in constant pool",
        ),
        (Sample { interfaces: &["p.I"], ..a() }.bytes(), "ClassFormatError: Illegal class name \"p.I\""),
    ];
    for (bytes, expected) in cases {
        let thrown = parse(&bytes).unwrap_err().throwable(A).unwrap().to_string();
        assert!(thrown.starts_with(&format!("java.lang.{expected}")), "{thrown}");
    }
}

#[test]
fn the_boot_loader_takes_a_jar_of_signatures_from_any_release() {
    let bytes = Sample { major: 99, methods: &["m"], method_flags: 1, ..Sample::new("p/A") }.bytes();
    assert_eq!(ClassFile::parse(&bytes, A, Definer::Boot).unwrap().methods[0].name, "m");
}

#[test]
fn a_file_cut_anywhere_is_truncated() {
    let bytes = Sample {
        major: 61,
        interfaces: &["p/I"],
        methods: &["m"],
        permitted: &["p/B"],
        ..Sample::new("p/A")
    }
    .bytes();
    assert!((0..bytes.len()).all(|length| parse(&bytes[..length]).unwrap_err() == ClassFileError::Truncated));
}

#[test]
fn one_long_name_used_over_and_over_is_past_a_limit() {
    let mut bytes =
        Sample { interfaces: vec![&*"I".repeat(60_000).leak()].leak(), ..Sample::new("p/A") }.bytes();
    // The file ends: one interface, constant 6, then no fields, methods or attributes.
    bytes.truncate(bytes.len() - 10);
    bytes.extend([&[16, 0][..], &[0, 6].repeat(16 << 8), &[0; 6]].concat());
    assert!(matches!(parse(&bytes), Err(ClassFileError::Limit(_))));
}

#[test]
fn only_a_class_of_java_17_or_later_is_sealed() {
    let permitted = |major| {
        parse(&Sample { major, permitted: &["p/B"], ..Sample::new("p/A") }.bytes())
            .unwrap()
            .permitted_subclasses
    };
    assert_eq!(permitted(61).unwrap(), [Descriptor::of("Lp/B;").to_buf()]);
    assert_eq!(permitted(60), None);
}

#[test]
fn a_runtime_image_lists_its_class_files() {
    let strings = b"\0java.base\0java/lang\0Object\0class\0";
    // Module, package, name, extension and size: each an attribute of one byte.
    let location = [1 << 3, 1, 2 << 3, 11, 3 << 3, 21, 4 << 3, 28, 7 << 3, 4, 0];
    let index = [0xcafe_dada, 0x1_0000, 0, 1, 1, location.len() as u32, strings.len() as u32, 0, 0];
    let image = [index.map(u32::to_le_bytes).as_flattened(), &location, strings, b"code"].concat();
    let [class] = &jimage::classes(&image).unwrap()[..] else { panic!("one class") };
    assert_eq!([class.module, class.package, class.simple_name], ["java.base", "java/lang", "Object"]);
    assert_eq!(&image[class.contents.clone().unwrap()], b"code");
    assert!((0..image.len()).all(|length| jimage::classes(&image[..length]).is_none()));
}

#[test]
fn advice_names_the_release_or_the_place() {
    let advice = |class: Sample| parse(&class.bytes()).unwrap_err().advice();
    assert_eq!(
        advice(Sample { major: 65, ..Sample::new("p/A") }).0,
        "it was compiled for Java 21, and the JVM is Java 17"
    );
    assert!(advice(Sample::new("q/B")).1.starts_with("store it as q/B.class"));
}
