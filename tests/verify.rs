//! `verify`, beyond the verdicts that the conformance cases record.

mod common;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use common::{Scratch, dexload, dexload_in, root};
use dexload::{Api, App, Options, Runtime};
use serde_json::Value;

const SKEW: &str = "testdata/verify/skew.dex";

fn cases(suite: &str) -> impl Iterator<Item = std::path::PathBuf> {
    fs::read_dir(root("testdata/conformance").join(suite)).unwrap().map(|case| case.unwrap().path())
}

/// The VerifyError's message for each class that is rejected, without the file's location.
fn messages(case: &Path, app: &str, api: &str) -> Vec<(String, String)> {
    let records = dexload_in(case, &format!("verify {app} --api {api} --format json")).records();
    let rejected = records.iter().filter(|record| record["verdict"] == "rejected");
    let text = |value: &Value| value.as_str().unwrap().split(" (declaration of").next().unwrap().to_owned();
    rejected.map(|record| (text(&record["class"]), text(&record["error"]["message"]))).collect()
}

#[test]
fn messages_are_arts_word_for_word() {
    let mut compared = 0;
    for case in cases("verifier").filter(|case| !case.ends_with("target-sdk")) {
        let expect: Value = serde_json::from_slice(&fs::read(case.join("expect.json")).unwrap()).unwrap();
        for api in ["30", "34"] {
            let ours = messages(&case, "classes.dex", api);
            for query in
                expect["queries"].as_array().unwrap().iter().filter(|query| query["args"][1] == "classes.dex")
            {
                let recorded = query["art"][api].as_str().unwrap_or_default();
                if recorded.starts_with("java.lang.VerifyError: Verifier rejected") {
                    let (_, message) =
                        ours.iter().find(|(class, _)| query["args"][2] == **class).expect(recorded);
                    assert_eq!(format!("java.lang.VerifyError: {message}"), recorded);
                    compared += 1;
                }
            }
        }
    }
    assert!(compared > 400, "{compared}");
}

#[test]
fn mutants_fail_at_arts_pc_and_for_its_reason() {
    for case in cases("verifier-mutants") {
        let recorded = fs::read_to_string(case.join("messages.tsv")).unwrap();
        let (on_30, on_34) = (messages(&case, "classes.dex", "30"), messages(&case, "classes.dex", "34"));
        for line in recorded.lines().skip(1) {
            let [class, api, reason] = line.splitn(3, '\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
            let (_, message) =
                if api == "30" { &on_30 } else { &on_34 }.iter().find(|it| it.0 == class).expect(line);
            assert!(message.contains(reason), "{line}\n{message}");
        }
    }
}

#[test]
fn a_rejection_holds_at_every_level_that_it_claims() {
    let mut claims = 0;
    for case in cases("verifier").filter(|case| case.to_string_lossy().contains("missing-class")) {
        let at = |api: Api| {
            let app = App::open(case.join("classes.dex"), &Options { api: Some(api), ..Options::default() })
                .unwrap();
            let runtime = Runtime::new(&app);
            let verification = runtime.verify_all(|_, _| {}).unwrap();
            verification
                .records()
                .map(Result::unwrap)
                .map(|it| (it.class, it.verdict, it.pc, it.levels))
                .collect::<Vec<_>>()
        };
        let by_level: Vec<_> = dexload::Levels::since(24).iter().map(|api| (api, at(api))).collect();
        for (class, verdict, pc, levels) in by_level.iter().flat_map(|(_, records)| records) {
            for (_, records) in
                by_level.iter().filter(|(api, _)| levels.is_some_and(|levels| api.has(levels)))
            {
                assert!(
                    records.iter().any(|other| (&other.0, &other.1, &other.2) == (class, verdict, pc)),
                    "{class:?}"
                );
                claims += 1;
            }
        }
    }
    assert!(claims > 100, "{claims}");
}

#[test]
fn a_record_locates_the_fault() {
    let run = dexload(&format!("verify {SKEW} com/Shelter com.CityShelter com.Cat --format json"));
    let [shelter, subclass, cat] = &run.says(1, &[]).records()[..] else { panic!() };
    assert_eq!((&shelter["method"], &shelter["pc"]), (&"open()V".into(), &5.into()));
    let failure = &shelter["failures"][0];
    assert_eq!(failure["source"], "Shelter.java:13");
    assert_eq!(
        (&failure["register"]["held"], &failure["register"]["needed"]),
        (&"com.Cat".into(), &"com.Pet".into())
    );
    assert_eq!((&subclass["verdict"], &subclass["method"]), (&"rejected".into(), &Value::Null));
    assert_eq!(subclass["error"]["cause"], shelter["error"]);
    assert_eq!((&cat["verdict"], &cat["error"]), (&"accepted".into(), &Value::Null));
}

#[test]
fn each_release_words_the_error_its_own_way() {
    let verify = |arguments| dexload(&format!("verify {SKEW} {arguments}"));
    verify("com.Shelter --api 19").says(1, &["java.lang.VerifyError: com/Shelter\n"]);
    verify("com.Shelter --api 22")
        .says(1, &["Verifier rejected class com.Shelter due to bad method void com.Shelter.open()"]);
    verify("com.CityShelter --api 22").says(1, &["attempts to sub-class erroneous class com.Shelter"]);
}

#[test]
fn names_go_in_and_come_out_as_in_the_source() {
    let mapping =
        "org.Home -> com.Shelter:\n    void start() -> open\norg.Lion -> com.Cat:\norg.Animal -> com.Pet:\n";
    let scratch = Scratch::new().file("app.dex", fs::read(root(SKEW)).unwrap()).file("mapping.txt", mapping);
    let expected =
        ["org.Home: rejected", "in start()V", "v0 holds: org.Lion", "needed: org.Animal", "# org.Lion"];
    scratch.run("verify app.dex --mapping mapping.txt").says(1, &expected);
    scratch.run("verify app.dex org.Home --mapping mapping.txt").says(1, &expected);
}

#[test]
fn a_file_that_does_not_open_fails_the_gate() {
    let mut dex = fs::read(root(SKEW)).unwrap();
    dex[0x80] ^= 1;
    let scratch = Scratch::new().zip("app.apk", &[("classes.dex", &dex)]).zip("empty.jar", &[("a.txt", b"")]);
    scratch.run("verify app.apk").says(1, &["does not open", "0 classes; 1 file not opened"]);
    let records = scratch.run("verify app.apk --format json").records();
    assert_eq!(
        (records.len(), &records[0]["ok"], &records[0]["path"]),
        (1, &false.into(), &"app.apk".into())
    );
    scratch.run("verify empty.jar").says(0, &["0 classes"]);
}

#[test]
fn every_loader_is_covered_and_each_winner_once() {
    let loaders = "[[loader]]\nname = 'plugin'\ndex-path = ['app.dex', 'app.dex']\n[[loader]]\nname = 'other'\ndex-path = []\n";
    let scratch = Scratch::new().file("app.dex", fs::read(root(SKEW)).unwrap()).file("loaders.toml", loaders);
    scratch.run("verify loaders.toml").says(1, &["5 classes: 3 accepted, 2 rejected"]);
}

#[test]
fn a_method_past_the_limit_is_refused_and_not_judged() {
    dexload("verify testdata/verify/wide.dex").says(2, &["void com.Wide.run()", "a limit of dexload"]);
}

#[test]
fn steps_are_limited_for_a_method_and_for_the_app() {
    let verify = |classes| dexload(&format!("verify testdata/verify/slow.dex {classes}"));
    verify("com.Slow").says(2, &["void com.Slow.run() takes more than 268435456 steps"]);
    verify("com.First").says(0, &["accepted"]);
    verify("com.First com.Second").says(2, &["more than 64 steps for each byte of dex"]);
}

/// Whether an instruction that `testdata/verify/rules` marks with `condition` fails.
fn fails(condition: &str, api: u32, target: u32) -> bool {
    let is_uncut = api >= 34 && target >= 32;
    match condition {
        "" => true,
        ": after-14" => api > 34,
        ": uncut" => is_uncut,
        ": uncut-or-old-target" => is_uncut || target < 28,
        ": strict-return" => api == 30 && target >= 30,
        _ => panic!("{condition}"),
    }
}

/// Each method of a smali file that is marked to fail, with the instruction's name.
fn marked_failures(smali: &str, api: u32, target: u32) -> BTreeSet<(String, String)> {
    let failure = |method: &str| {
        let (instruction, condition) = method.lines().find_map(|line| line.split_once("# fails"))?;
        let name = method.lines().next()?.rsplit(' ').next()?.into();
        fails(condition, api, target).then_some((name, instruction.split_whitespace().next()?.into()))
    };
    smali.split(".method ").filter_map(failure).collect()
}

#[test]
fn each_rule_fails_where_it_is_marked_and_nowhere_else() {
    let scratch = Scratch::new().file("rules.dex", fs::read(root("testdata/verify/rules.dex")).unwrap());
    let mut compared = 0;
    for (api, target) in [30, 34, 35].into_iter().flat_map(|api| [27, 28, 30, 32].map(|target| (api, target)))
    {
        let loaders = format!("target-sdk = {target}\n[[loader]]\nname = 'app'\ndex-path = ['rules.dex']\n");
        fs::write(scratch.path().join("app.toml"), loaders).unwrap();
        for record in scratch.run(&format!("verify app.toml --api {api} --format json")).records() {
            let class = record["class"].as_str().unwrap().trim_start_matches("p.");
            let smali = fs::read_to_string(root(&format!("testdata/verify/rules/{class}.smali"))).unwrap();
            let found = record["failures"].as_array().into_iter().flatten().map(|failure| {
                let at = failure["code"].as_array().unwrap().iter().find(|it| it["pc"] == failure["pc"]);
                let name = at.unwrap()["text"].as_str().unwrap().split(' ').next().unwrap();
                (failure["method"].as_str().unwrap().to_owned(), name.to_owned())
            });
            let (found, marked): (BTreeSet<_>, _) = (found.collect(), marked_failures(&smali, api, target));
            let differing: Vec<_> = found.symmetric_difference(&marked).collect();
            assert!(differing.is_empty(), "{class}, API {api}, target {target}: {differing:?}");
            compared += marked.len();
        }
    }
    assert!(compared > 400, "{compared}");
}

/// The failure of `com.Shelter.open()V` once its first code units are `units`.
fn patched_failure(units: &[u16], api: u32) -> Value {
    let mut dex = fs::read(root(SKEW)).unwrap();
    let body = method_bodies(&dex).into_iter().find(|body| dex[body.start] == 0x22).unwrap();
    let padded = units.iter().chain(std::iter::repeat(&0)).flat_map(|unit| unit.to_le_bytes());
    dex[body].iter_mut().zip(padded).for_each(|(byte, new)| *byte = new);
    let run = Scratch::new()
        .file("app.dex", resealed(dex))
        .run(&format!("verify app.dex com.Shelter --api {api} --format json"));
    run.records()[0]["failures"][0]["message"].clone()
}

#[test]
fn layout_and_opcodes_are_checked_in_dead_code_too() {
    const RETURN: u16 = 0x0e;
    assert_eq!(patched_failure(&[RETURN], 34), Value::Null);
    assert_eq!(patched_failure(&[], 34), "Execution can walk off end of code area");
    assert_eq!(patched_failure(&[0x0400, RETURN], 34), "encountered data table in instruction stream");
    assert_eq!(patched_failure(&[RETURN, 0x0400], 34), Value::Null);
    assert_eq!(patched_failure(&[RETURN, 0, 0x0100, 2], 34), "code did not end where expected (10 vs. 9)");
    for opcode in [0x3e, 0x43, 0x73, 0x79, 0x7a, 0xe3, 0xf2, 0xf3, 0xf9] {
        let message = format!("unexpected opcode unused-{opcode:02x}");
        assert_eq!(patched_failure(&[RETURN, opcode], 34), message);
        let is_quickened = matches!(opcode, 0x73 | 0xe3..=0xf2);
        assert_eq!(patched_failure(&[RETURN, opcode], 30).is_null(), is_quickened, "{opcode:x}");
    }
}

fn resealed(mut dex: Vec<u8>) -> Vec<u8> {
    let checksum = libdeflater::adler32(&dex[12..]);
    dex[8..12].copy_from_slice(&checksum.to_le_bytes());
    dex
}

/// Where the instructions of each method lie in a dex file.
fn method_bodies(dex: &[u8]) -> Vec<std::ops::Range<usize>> {
    let word = |at: usize| u32::from_le_bytes(dex[at..at + 4].try_into().unwrap()) as usize;
    let leb128 = |at: &mut usize| {
        let bytes = &dex[*at..][..=dex[*at..].iter().position(|&byte| byte < 0x80).unwrap()];
        *at += bytes.len();
        bytes.iter().rev().fold(0, |value, byte| value << 7 | usize::from(byte & 0x7f))
    };
    let mut bodies = Vec::new();
    for mut at in (0..word(0x60)).map(|class| word(word(0x64) + 32 * class + 24)).filter(|&data| data != 0) {
        let [fields, methods] = [(); 2].map(|()| leb128(&mut at) + leb128(&mut at));
        let members: Vec<_> = (0..2 * fields + 3 * methods).map(|_| leb128(&mut at)).collect();
        let code_items = members[2 * fields..].chunks(3).map(|method| method[2]).filter(|&code| code != 0);
        bodies.extend(code_items.map(|code| code + 16..code + 16 + 2 * word(code + 12)));
    }
    bodies
}

#[test]
fn damaged_code_never_panics() {
    let original = fs::read(root("testdata/conformance/verifier-mutants/batch-01/classes.dex")).unwrap();
    let mut random = 1u64;
    for api in [30, 34].repeat(20) {
        let mut dex = original.clone();
        for body in method_bodies(&original) {
            random = random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            dex[body.start + (random >> 40) as usize % body.len()] = (random >> 32) as u8;
        }
        let run = Scratch::new().file("app.dex", resealed(dex)).run(&format!("verify app.dex --api {api}"));
        assert!(!run.says(1, &[" rejected"]).stdout.contains("not opened"));
    }
}
