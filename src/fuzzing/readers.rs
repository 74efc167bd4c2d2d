//! A target for each file format.

use bytes::Bytes;

use super::code::{is_accepted, repaired};
use super::questions::Files;
use super::{consume, release};
use crate::classfile::{ClassFile, Definer, JavaRelease, jimage};
use crate::dex::validate::{validate, version_levels};
use crate::dex::{ClassDef, CodeItem, DexFile, debug_info};
use crate::elf::{Elf, SymbolName};
use crate::gate::{Baseline, Config};
use crate::input::Input;
use crate::java::Descriptor;
use crate::manifest::{Document, Encoding, Manifest, ResourceTable};
use crate::mapping::Mapping;
use crate::profile::{self, Profile};
use crate::{Abi, Runtime};

const SOUND_DEX: &[u8] = include_bytes!("../../testdata/demo/patch.dex");

/// Stands between the two files that one input holds.
const SEPARATOR: &[u8] = b"\n--8<--\n";

/// How much of a table is read. The counts of a file that nothing has checked can be anything.
const ITEMS: usize = 16;

/// The validator, and the lazy readers, which must be safe on a file that it rejects.
pub fn dex(bytes: &[u8]) {
    let (dex, api) = repaired(bytes);
    if api.has(version_levels(dex.header())) {
        let verdict = validate(&dex, api);
        let other = release(bytes.get(13));
        if other.has(verdict.levels) {
            assert_eq!(is_accepted(&dex, other), verdict.result.is_ok(), "API {api} speaks for {other}");
        }
    }
    dex.class_defs().take(ITEMS).for_each(|class| read_class(&dex, class));
    consume(is_accepted(&dex, api).then(|| dex.check_expansion("classes.dex")));
    consume(dex.find_class_def(Descriptor::OBJECT));
    let input = Input::from_bytes("classes.dex".into(), dex.bytes().clone());
    consume(crate::input::open_in_memory(&[input], api));
}

fn read_class(dex: &DexFile, class: ClassDef<'_>) {
    consume([class.descriptor().to_string()]);
    consume(class.source_file());
    consume(class.interfaces().iter().take(ITEMS).map(|interface| dex.descriptor(interface)));
    consume(class.static_values().take(ITEMS));
    consume(class.hiddenapi_flags().into_iter().flatten().take(ITEMS));
    consume(class.data().fields().take(ITEMS).map(|field| dex.field_id(field.index)));
    for method in class.data().methods().take(ITEMS) {
        consume(class.method_annotations(method.index).take(ITEMS));
        method.code(dex).iter().for_each(|code| read_code(dex, code));
    }
}

fn read_code(dex: &DexFile, code: &CodeItem<'_>) {
    consume(code.tries().take(ITEMS).flat_map(|item| code.handlers(item).take(ITEMS)));
    consume(debug_info::line_at(dex, code, u32::MAX));
    for instruction in code.instructions().take(ITEMS) {
        consume([instruction.disassemble(dex)]);
        consume(code.switch(instruction).map(|switch| switch.target(0)));
        consume(code.array_data(instruction));
    }
}

/// Every zip reader, and what is built on them: multidex, resources, bundles and installing.
pub fn archive(bytes: &[u8]) {
    // The first entry's time of day, which nothing reads.
    let api = release(bytes.get(10));
    let input = Input::from_bytes("app.apk".into(), Bytes::copy_from_slice(bytes));
    if let Ok(opened) = input.open_dex_files_as(Abi::ALL[0], "app.apk", api, None) {
        consume(opened.dropped.iter().take(2).map(|dropped| input.unchecked_dex_files(dropped)));
    }
    let Some(archive) = input.archive() else { return };
    consume(archive.entries().take(ITEMS).map(|entry| archive.read(entry)));
    if let Some(app) = Files::new(&[("app.apk", bytes)], api).open() {
        consume(Runtime::new(&app).find_resources("config/demo.properties"));
    }
}

/// A manifest and, after the separator, its resource table, each as binary and as protobuf.
pub fn manifest(bytes: &[u8]) {
    let at = memchr::memmem::find(bytes, SEPARATOR).unwrap_or(bytes.len());
    let (xml, table) = (&bytes[..at], bytes.get(at + SEPARATOR.len()..).unwrap_or_default());
    let api = release(bytes.last());
    for encoding in [Encoding::Binary, Encoding::Proto] {
        let resources = ResourceTable::parse(Bytes::copy_from_slice(table), encoding);
        if let Some(resources) = &resources {
            consume(resources.files("layout").iter().take(ITEMS).map(|file| resources.resolve(file.id, api)));
        }
        let Ok(document) = Document::parse(&Bytes::copy_from_slice(xml), encoding) else { continue };
        if Manifest::parse(&document, &|| resources.as_ref()).is_ok() && encoding == Encoding::Binary {
            let entries =
                [("AndroidManifest.xml", xml), ("resources.arsc", table), ("classes.dex", SOUND_DEX)];
            consume(Files::apk(&entries, api).open());
        }
    }
}

/// The files that people write or that tools print: a mapping, a `loaders.toml`, a baseline and the gate's settings.
pub fn text(bytes: &[u8]) {
    if let Ok(mapping) = Mapping::parse("mapping.txt".into(), Bytes::copy_from_slice(bytes)) {
        mapping.source_classes().take(ITEMS).for_each(|class| read_mapping(&mapping, class));
    }
    if memchr::memmem::find(bytes, b"[[loader]]").is_none() {
        let files = Files::new(&[("gate.toml", bytes)], release(None));
        consume(Config::open(&files.first));
        consume(Baseline::open(&files.first).map(|baseline| baseline.write(&files.first)));
    } else {
        // With no separator or escape, a path cannot lead to another file on the host.
        let confined: Vec<u8> =
            bytes.iter().map(|&it| if b"/\\".contains(&it) { b'_' } else { it }).collect();
        let apk = include_bytes!("../../testdata/demo/app.apk");
        let files = [("loaders.toml", &*confined), ("a.dex", SOUND_DEX), ("b.apk", apk)];
        Files::new(&files, release(bytes.last())).ask_all();
    }
}

fn read_mapping(mapping: &Mapping, source: &str) {
    let class = mapping.obfuscated_class(source).unwrap_or(source);
    consume([
        mapping.source_class(class),
        mapping.source_file(source),
        mapping.source_field(class, "a", "I"),
    ]);
    consume([mapping.was_removed(source)]);
    consume([mapping.source_descriptor(&format!("([L{class};)V")), mapping.obfuscated_descriptor(source)]);
    for name in ["a", "<init>"] {
        consume(mapping.source_method(class, name, "()V"));
        consume([0, 1, 5, u32::MAX].map(|line| mapping.frames(class, name, "()V", line)));
    }
}

/// A JDK's runtime image, and a class file, whose class is named before the separator.
pub fn class_file(bytes: &[u8]) {
    consume(jimage::classes(bytes));
    let Some(at) = memchr::memmem::find(bytes, SEPARATOR) else { return };
    let descriptor = [b"L", &bytes[..at], b";"].concat();
    let (requested, file) = (Descriptor(&descriptor), &bytes[at + SEPARATOR.len()..]);
    for definer in [Definer::Boot, Definer::Jvm(JavaRelease(8)), Definer::Jvm(JavaRelease::NEWEST)] {
        if let Err(error) = ClassFile::parse(file, requested, definer) {
            consume([(error.throwable(requested), error.advice())]);
        }
    }
}

/// A shared object and a profile, first by themselves and then inside an APK.
pub fn native(bytes: &[u8]) {
    if Profile::parse(bytes).is_ok() {
        Files::apk(&[(profile::EMBEDDED, bytes), ("classes.dex", SOUND_DEX)], release(None)).ask_all();
    }
    let Ok(elf) = Elf::parse(Bytes::copy_from_slice(bytes)) else { return };
    consume(elf.jni_exports());
    consume(elf.jni_tables());
    consume([elf.exports(&SymbolName::new(b"JNI_OnLoad"))]);
    if !elf.image.segments.is_empty() {
        let folder = if elf.image.header.is_64_bit() { "arm64-v8a" } else { "armeabi-v7a" };
        let (library, manifest) = (format!("lib/{folder}/libmain.so"), demo_manifest());
        let entries = [("AndroidManifest.xml", &*manifest), ("classes.dex", SOUND_DEX), (&library, bytes)];
        // The last byte of `e_ident` is padding.
        let app = Files::apk(&entries, release(bytes.get(15))).open();
        consume(app.iter().map(|app| Runtime::new(app).native_methods(&["main".into()])));
    }
}

fn demo_manifest() -> Bytes {
    let apk = Bytes::from_static(include_bytes!("../../testdata/demo/app.apk"));
    let archive = crate::archive::Archive::parse("app.apk", apk).expect("a sound APK");
    archive.read(archive.get("AndroidManifest.xml").expect("a manifest")).expect("a sound entry")
}
