use crate::Error;
use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use super::*;
use crate::check::{Basis, Cause};
use crate::platform::Abi;

fn finding(class: &str, basis: Basis, levels: &str) -> Finding {
    Finding {
        rule: Rule::NewApi,
        severity: basis.severity(),
        basis,
        class: Some(class.into()),
        method: Some("run()V".into()),
        file: None,
        line: None,
        subject: "android.New".into(),
        error: None,
        levels: levels.parse().unwrap(),
        app: "app.apk".into(),
        loader: "app".into(),
        abi: None,
        fingerprint: String::new(),
        message: String::new(),
        cause: Cause { key: String::new(), title: String::new() },
        path: None,
        nearest: None,
        versions: Vec::new(),
        fix: String::new(),
    }
}

fn error(class: &str) -> Finding {
    finding(class, Basis::Reached, "21-25")
}

fn app(findings: &[Finding]) -> AppResult<Report> {
    AppResult {
        app: "app.apk".into(),
        result: Ok(Report { findings: findings.to_vec(), ..Report::default() }),
    }
}

fn gate(baseline: Option<Baseline>) -> Gate {
    let (ignores, scope) = (Vec::new(), Scope::default());
    Gate { fail_on: Severity::Error, ignores, baseline, scope, shows_notes: false, shows_accepted: false }
}

fn accepting(findings: &[Finding]) -> Gate {
    let mut gate = gate(None);
    gate.accept(&[app(findings)]).unwrap();
    gate
}

/// The blamed classes of what is printed, and how many entries or ignores are unused.
fn judged(gate: &Gate, findings: &[Finding]) -> (String, usize) {
    let verdict = gate.judge(vec![app(findings)]);
    let classes = Vec::from_iter(verdict.shown().filter_map(|it| it.finding.class.as_deref()));
    (classes.join(" "), verdict.unused.len())
}

fn saved(text: &str) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("file.toml");
    fs::write(&path, text).unwrap();
    (folder, path)
}

#[test]
fn a_baseline_accepts_the_same_or_better() {
    let gate = accepting(&[error("A"), error("B")]);
    let now = [finding("A", Basis::Reached, "22"), finding("B", Basis::Unreached, "21-25")];
    assert_eq!(judged(&gate, &now), (String::new(), 0));
}

#[test]
fn a_finding_that_has_become_worse_comes_back() {
    let gate = accepting(&[finding("A", Basis::Unreached, "21-25"), error("B")]);
    let verdict = gate.judge(vec![app(&[error("A"), finding("B", Basis::Reached, "19-25")])]);
    let was = |was: &str| Standing::Worse { was: was.into() };
    let standings = Vec::from_iter(verdict.shown().map(|it| it.standing.clone()));
    assert_eq!(standings, [was("warning on API 21-25"), was("error on API 21-25")]);
    assert!(verdict.fails() && verdict.unused.is_empty());
}

#[test]
fn one_flavours_warning_does_not_widen_anothers_error() {
    let mut gate = gate(None);
    gate.accept(&[app(&[error("A")]), app(&[finding("A", Basis::Unreached, "21-30")])]).unwrap();
    assert_eq!(judged(&gate, &[finding("A", Basis::Reached, "21-30")]).0, "A");
    assert_eq!(judged(&gate, &[finding("A", Basis::Unreached, "21-30")]).0, "");
}

#[test]
fn a_fixed_or_guarded_finding_leaves_a_stale_entry() {
    let gate = accepting(&[error("A"), error("B")]);
    assert_eq!(judged(&gate, &[finding("A", Basis::Guarded, "21-25")]), (String::new(), 2));
}

#[test]
fn an_entry_follows_one_renumbered_class_and_no_more() {
    let gate = accepting(&[error("A$1")]);
    assert_eq!(judged(&gate, &[finding("A$1", Basis::Guarded, "21-25"), error("A$2")]), (String::new(), 0));
    assert_eq!(judged(&gate, &[error("A$1"), error("A$2")]), ("A$2".into(), 0));
    assert_eq!(judged(&gate, &[error("A$2"), error("A$3"), error("B$1")]), ("A$3 B$1".into(), 0));
}

#[test]
fn a_narrowed_run_neither_drops_nor_reports_what_it_cannot_see() {
    let native = Finding { abi: Some(Abi::X86), ..finding("B", Basis::Reached, "30") };
    let mut gate = accepting(&[error("A"), native]);
    let before = gate.baseline.clone().unwrap();
    gate.scope = Scope { levels: "24-".parse().ok(), abis: Some(vec![Abi::Arm64V8a]) };
    assert_eq!(judged(&gate, &[]).1, 0);
    assert_eq!(gate.accept(&[app(&[finding("A", Basis::Reached, "24-25")])]).unwrap(), &before);
}

#[test]
fn an_unchecked_app_makes_nothing_stale_and_nothing_is_written() {
    let mut gate = accepting(&[error("A")]);
    let reports =
        || vec![app(&[]), AppResult { app: "b.apk".into(), result: Err(Error::Usage("gone".into())) }];
    assert!(gate.judge(reports()).unused.is_empty());
    assert!(gate.accept(&reports()).is_err());
}

#[test]
fn ignores_need_all_their_conditions_and_stay_out_of_a_baseline() {
    let mut gate = gate(None);
    let ignore = |rule, package, subject| Ignore::new(rule, Some(package), subject).unwrap();
    gate.ignores = vec![
        ignore(Some(Rule::NewApi), "a", Some("android.*")),
        ignore(Some(Rule::MissingClass), "b", None),
        ignore(None, "b", Some("java.*")),
    ];
    let findings = [error("a.A"), error("b.B")];
    assert_eq!(judged(&gate, &findings), ("b.B".into(), 2));
    assert_eq!(gate.accept(&[app(&findings)]).unwrap().len(), 1);
}

#[test]
fn any_name_survives_the_file() {
    let names = ["a\"b'c", "x\n[[finding]]\r\n", "\0\x1b\\\u{feff}é", " '''\"\"\" "];
    let gate = accepting(&names.map(error));
    let (_folder, path) = saved("");
    gate.baseline.unwrap().write(&path).unwrap();
    let reopened = self::gate(Some(Baseline::open(&path).unwrap()));
    assert_eq!(judged(&reopened, &names.map(error)), (String::new(), 0));
}

#[test]
fn a_faulty_config_is_refused_with_its_line() {
    for (text, reason) in [
        ("\nfail_on = 'error'", "line 2: unknown key `fail_on`"),
        ("[[ignore]]\nrule = 'nope'", "line 2: `nope` is not a rule"),
        ("\n\n[[ignore]]\nreason = 'all'", "line 3: an ignore needs"),
        ("fail-on\u{a0}= 'error'", "fail-on\\u{a0}="),
        ("version = 2\nlater = true", "version 2"),
        (&"[[ignore]]\nrule = 'new-api'\n".repeat(crate::limits::gate::IGNORES + 1), "a limit of dexload"),
    ] {
        let error = Config::open(&saved(text).1).err().unwrap().to_string();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn a_source_is_located_only_where_it_is_the_one_match() {
    let folder = TempDir::new().unwrap();
    for file in ["m/src/a/A.kt", "m/build/a/A.kt", "m/src/build/C.kt", "m/src/a/B.kt", "n/src/a/B.kt"] {
        let path = folder.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, "")).unwrap();
    }
    let sources = Sources::index(&[folder.path().into()]).unwrap();
    assert!(sources.locate("a/A.kt").ends_with("/m/src/a/A.kt"));
    assert!(sources.locate("build/C.kt").ends_with("/m/src/build/C.kt"));
    assert_eq!([sources.locate("a/B.kt"), sources.locate("b/A.kt")], ["a/B.kt", "b/A.kt"]);
}
