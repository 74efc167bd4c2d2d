use std::path::Path;

use super::*;

type Target = fn(&[u8]);

/// Each target, with a sound input.
const TARGETS: [(&str, Target, &str); 9] = [
    ("archive", archive, "demo/app.apk"),
    ("class_file", class_file, "demo/patch.dex"),
    ("dex", dex, "validate/good.dex"),
    ("interpreter", interpreter, "validate/good.dex"),
    ("linker", linker, "validate/good.dex"),
    ("manifest", manifest, "demo/patch.dex"),
    ("native", native, "demo/patch.dex"),
    ("text", text, "frameworks/tinker/loaders.toml"),
    ("verifier", verifier, "validate/good.dex"),
];

#[test]
fn no_finding_comes_back() {
    let testdata = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata");
    for (name, target, sample) in TARGETS {
        let findings = testdata.join("fuzz").join(name).read_dir().into_iter().flatten();
        for path in findings.map(|entry| entry.unwrap().path()).chain([testdata.join(sample)]) {
            let bytes = std::fs::read(&path).unwrap();
            assert!(std::panic::catch_unwind(|| target(&bytes)).is_ok(), "{name}: {}", path.display());
        }
    }
}

#[test]
fn a_damaged_method_gets_past_the_checksum() {
    let mut bytes = include_bytes!("../../testdata/demo/patch.dex").to_vec();
    let body = method_bodies(&bytes)[0].clone();
    bytes[body.end - 2..body.end].fill(0);
    let verdicts = code::with_dex(&bytes, |app| {
        crate::Runtime::new(app).verify_all(|_, _| {}).unwrap().verdicts().collect::<Vec<_>>()
    });
    assert_eq!(verdicts.unwrap(), [Some(crate::VerifyVerdict::Rejected)]);
}
