use dexload::{App, Error, Options, Runtime};
use proptest::prelude::*;

use crate::elf::{Lib, Relocations};
use crate::{Folder, needing};

#[test]
fn the_first_fault_depends_on_the_order_of_loading() {
    let folder = Folder::new(&[
        ("liba.so", needing(&["libb.so", "libnear.so"])),
        ("libb.so", needing(&["libfar.so"])),
    ]);
    assert_eq!(
        folder.answer("a --api 21"),
        "could not load library \"libb.so\" needed by \"libs/liba.so\"; caused by could not load library \
         \"libfar.so\" needed by \"libb.so\"; caused by library \"libfar.so\" not found"
    );
    assert_eq!(folder.answer("a --api 22"), "library \"libnear.so\" not found");
    let needed_by = "library \"libnear.so\" not found: needed by libs/liba.so in namespace";
    assert_eq!(folder.answer("a --api 33"), format!("{needed_by} classloader-namespace"));
    assert_eq!(folder.answer("a@plugin a --api 34"), format!("{needed_by} clns-2"));
    assert_eq!(folder.find("a").stdout.matches("<- not found").count(), 2);
}

#[test]
fn a_cycle_loads_from_api_23() {
    let folder = Folder::new(&[("liba.so", needing(&["libb.so"])), ("libb.so", needing(&["liba.so"]))]);
    assert_eq!(folder.answer("a --api 22"), "recursive link to \"libs/liba.so\"");
    assert_eq!(folder.answer("a --api 23"), "ok");
}

#[test]
fn a_loaded_soname_serves_only_its_own_namespace() {
    let versioned = Lib { soname: Some("libb.so.1"), ..Lib::default() };
    let folder = Folder::new(&[("liba.so", needing(&["libb.so.1"])), ("libb.so", versioned)]);
    let missing = "library \"libb.so.1\" not found";
    assert_eq!(folder.answers("a b a --api 24"), [missing, "ok", "ok"]);
    assert_eq!(folder.answer("b@plugin a --api 23"), "ok");
    assert_eq!(folder.answer("b@plugin a --api 24"), missing);
    assert_eq!(folder.answer("b a --api 22"), missing);
}

#[test]
fn a_path_belongs_to_one_loader() {
    let folder = Folder::new(&[("liba.so", Lib::default())]);
    let taken = "Shared library \"libs/liba.so\" already opened by ClassLoader <address>";
    let answers = folder.answers("a a a@plugin --api 27");
    assert_eq!(answers, ["ok", "ok", &format!("{taken}; can't open in ClassLoader <address>")]);
    assert!(
        folder.answer("a a@plugin --api 28").starts_with(&format!("{taken}(dalvik.system.PathClassLoader["))
    );
}

#[test]
fn runpath_is_searched_from_api_24() {
    let folder = Folder::new(&[
        ("liba.so", Lib { runpath: Some("/nowhere:$ORIGIN/../libs/$LIB"), ..needing(&["libb.so"]) }),
        ("lib64/libb.so", Lib::default()),
    ]);
    assert_eq!(folder.answer("a --api 23"), "library \"libb.so\" not found");
    assert_eq!(
        folder.find("a --api 24 --format json").records()[0]["needed"][0]["path"],
        "libs/lib64/libb.so"
    );
}

#[test]
fn private_libraries_are_for_old_devices_and_old_targets() {
    let folder =
        Folder::new(&[("liba.so", needing(&["libcutils.so"])), ("libb.so", needing(&["libhardware.so"]))]);
    assert_eq!(folder.answers("a b cutils --api 23"), ["ok"; 3]);
    let inaccessible = "library \"/system/lib64/libcutils.so\" needed or dlopened by \
                        \"/system/lib64/libnativeloader.so\" is not accessible \
                        for the namespace \"classloader-namespace\"";
    assert_eq!(folder.answers("a cutils --api 26"), ["library \"libcutils.so\" not found", inaccessible]);
    assert_eq!(
        folder.answers("cutils a --from boot --api 28"),
        ["ok", "Library a not found; tried [/system/lib64/liba.so]"]
    );
    folder.describe("target-sdk = 23");
    assert_eq!(folder.answers("a b --api 26"), ["ok", "library \"libhardware.so\" not found"]);
}

#[test]
fn a_vendors_library_cannot_be_told() {
    let folder = Folder::new(&[("liba.so", needing(&["libOpenCL.so"]))]);
    assert!(folder.answer("a --api 30").starts_with("? libOpenCL.so: it is a vendor's"));
    assert_eq!(folder.find("a --api 30").status, 3);
}

#[test]
fn the_systems_copy_beats_the_apps_until_that_is_loaded() {
    let own = Lib { soname: Some("libz.so"), ..Lib::default() };
    let folder = Folder::new(&[("liba.so", needing(&["libz.so"])), ("libz.so", own)]);
    let loaded = |arguments| folder.find(arguments).records().pop().unwrap()["loaded"].to_string();
    assert_eq!(loaded("a --format json"), r#"["liba.so"]"#);
    assert_eq!(loaded("z a --format json"), r#"["liba.so","libz.so"]"#);
    assert!(folder.find("a").stdout.contains("libs/libz.so is not used"));
}

#[test]
fn names_are_checked_before_the_search() {
    let folder = Folder::new(&[("liba.so", Lib::default())]);
    assert_eq!(folder.answer("x/a --api 24"), "Directory separator should not appear in library name: x/a");
    assert_eq!(folder.answer(&"a".repeat(241)), "name too long");
    assert!(folder.find("liba.so").stdout.contains("call System.loadLibrary(\"a\")"));
}

#[test]
fn symbols_come_from_direct_dependencies_before_api_23() {
    let folder = Folder::new(&[
        ("liba.so", Lib { imports: &["f"], ..needing(&["libb.so"]) }),
        ("libb.so", needing(&["libd.so"])),
        ("libd.so", Lib { exports: &["e", "f", "g"], ..Lib::default() }),
    ]);
    assert_eq!(folder.answer("a --api 22"), "cannot locate symbol \"f\" referenced by \"libs/liba.so\"...");
    assert_eq!(folder.answer("a --api 23"), "ok");
}

#[test]
fn a_global_library_serves_later_ones() {
    const DF_1_GLOBAL: (u64, u64) = (0x6fff_fffb, 2);
    let folder = Folder::new(&[
        ("liba.so", Lib { imports: &["f"], relocations: Relocations::Packed, ..Lib::default() }),
        ("libg.so", Lib { exports: &["f"], dynamic: &[DF_1_GLOBAL], gnu_hash_only: true, ..Lib::default() }),
    ]);
    assert_eq!(
        folder.answers("a g a"),
        ["cannot locate symbol \"f\" referenced by \"libs/liba.so\"...", "ok", "ok"]
    );
}

#[test]
fn only_what_no_system_library_can_have_is_missing() {
    let ndk = "_ZNSt6__ndk15mutex4lockEv";
    let folder = Folder::new(&[
        ("liba.so", Lib { imports: &["anything", "_Znwm"], ..needing(&["libc.so"]) }),
        ("libb.so", Lib { imports: &["malloc", ndk], ..needing(&["libc.so"]) }),
    ]);
    let missing = format!("cannot locate symbol \"{ndk}\" referenced by \"libs/libb.so\"...");
    assert_eq!(folder.answers("a b"), ["ok", &missing]);
}

#[test]
fn symbol_versions_name_their_library() {
    let user =
        |source| Lib { imports: &["f"], versions_from: Some(source), ..needing(&["libd.so", "libc.so"]) };
    let dependency = Lib { soname: Some("libd.so"), ..Lib::default() };
    let folder =
        Folder::new(&[("liba.so", user("libd.so.3")), ("libb.so", user("libd.so")), ("libd.so", dependency)]);
    assert_eq!(
        folder.answer("a"),
        "cannot find \"libd.so.3\" from verneed[0] in DT_NEEDED list for \"libs/liba.so\""
    );
    assert_eq!(folder.answer("a --api 22"), "ok");
    assert!(folder.answer("b").starts_with("? libb.so: it was linked against a libd.so that had f"));
}

#[test]
fn newer_formats_need_newer_linkers() {
    let relr = Lib { table: &[["f", "()V"]], relocations: Relocations::Relr, ..Lib::default() };
    let folder =
        Folder::new(&[("libgnu.so", Lib { gnu_hash_only: true, ..Lib::default() }), ("librelr.so", relr)]);
    let no_hash = "empty/missing DT_HASH in \"libs/libgnu.so\" (built with --hash-style=gnu?)";
    assert_eq!(folder.answer("gnu --api 22"), no_hash);
    assert!(folder.answer("relr --api 29").starts_with("? librelr.so: its packed relocations"));
    assert_eq!(folder.answers("gnu relr --api 30"), ["ok", "ok"]);
}

#[test]
fn each_damaged_header_field_has_its_text() {
    let (folder, good) = (Folder::new(&[]), Lib::default().bytes());
    let dynamic_section = good.len() - 64;
    let cases = [
        (1, b'X', 28, "has bad ELF magic"),
        (1, b'X', 29, "has bad ELF magic: 7f584c46"),
        (4, 1, 30, "is 32-bit instead of 64-bit"),
        (5, 2, 30, "not little-endian: 2"),
        (16, 2, 30, "has unexpected e_type: 2"),
        (18, 62, 26, "has unexpected e_machine: 62"),
        (18, 62, 28, "has unexpected e_machine: 62 (EM_X86_64)"),
        (18, 62, 29, "is for EM_X86_64 (62) instead of EM_AARCH64 (183)"),
        (56, 0, 30, "has invalid e_phnum: 0"),
        (58, 0, 26, "has unsupported e_shentsize: 0x0 (expected 0x40)"),
        (60, 0, 24, "has no section headers"),
        (62, 0, 26, "has invalid e_shstrndx"),
        (64, 0, 30, "has no loadable segments"),
        (dynamic_section + 4, 1, 24, ".dynamic section header was not found"),
        (
            dynamic_section + 32,
            16,
            26,
            ".dynamic section has invalid size: 0x10, expected to match PT_DYNAMIC filesz: 0x60",
        ),
        (dynamic_section + 40, 9, 24, ".dynamic section has invalid sh_link: 9"),
    ];
    for (offset, byte, api, text) in cases {
        folder.write("libs/liba.so", &[&good[..offset], &[byte], &good[offset + 1..]].concat());
        assert_eq!(folder.answer(&format!("a --api {api}")), format!("\"libs/liba.so\" {text}"));
    }
}

#[test]
fn a_fault_that_an_old_target_is_spared_is_a_note() {
    let (folder, mut library) = (Folder::new(&[]), Lib::default().bytes());
    library[62] = 0;
    folder.write("libs/liba.so", &library);
    folder.describe("target-sdk = 25");
    let run = folder.find("a");
    assert_eq!(run.status, 0);
    assert!(run.stdout.contains("refused where device and target SDK are 26 or later"), "{}", run.stdout);
}

#[test]
fn hostile_tables_meet_a_limit() {
    let (folder, many) = (Folder::new(&[]), ["f"; 1025]);
    let packed = Lib { imports: &["f"], relocations: Relocations::Packed, ..Lib::default() }.bytes();
    let count = packed.windows(4).position(|magic| magic == b"APS2").unwrap() + 4;
    let endless = [&packed[..count + 4], &[0xff], &packed[count + 5..]].concat();
    for library in [Lib { exports: &many, ..Lib::default() }.bytes(), needing(&many).bytes(), endless] {
        folder.write("libs/liba.so", &library);
        let run = folder.find("a");
        assert!(run.status == 2 && run.stderr.contains("a limit of dexload"), "{}", run.stderr);
    }
}

proptest! {
    #[test]
    fn any_damage_gives_an_answer_or_a_limit(
        api in 21..=36u32,
        relocations in prop::sample::select(vec![0, 1, 2]),
        gnu_hash_only: bool,
        damage in prop::collection::vec(
            (any::<prop::sample::Index>(), prop_oneof![Just(0xff), Just(0), any::<u8>()], 1..=8usize),
            1..6,
        ),
    ) {
        let relocations = [Relocations::Plain, Relocations::Packed, Relocations::Relr][relocations];
        let mut library = Lib {
            soname: Some("liba.so"), runpath: Some("$ORIGIN"), exports: &["JNI_OnLoad", "Java_a"],
            imports: &["f"], versions_from: Some("libc.so"), table: &[["f", "(La;)V"]], relocations,
            gnu_hash_only, ..needing(&["libc.so", "liba.so"])
        }.bytes();
        for (place, byte, length) in damage {
            let start = place.index(library.len());
            library[start..].iter_mut().take(length).for_each(|old| *old = byte);
        }
        let folder = Folder::new(&[]);
        folder.write("libs/liba.so", &library);
        let page_size = Some(dexload::PageSize::Kb16);
        let options = Options { api: dexload::Api::new(api).ok(), page_size, ..Options::default() };
        let app = App::open(folder.0.path().join("loaders.toml"), &options).unwrap();
        match Runtime::new(&app).native_methods(&["a".to_owned()]) {
            Ok(report) => {
                let outcome = &report.loads[0].outcome;
                prop_assert_eq!(outcome.ok == Some(false), outcome.error.is_some());
            }
            Err(error) => prop_assert!(matches!(error, Error::Limit(_)), "{error}"),
        }
    }
}
