//! Holds the binary to every case under `testdata/conformance`, whose README gives their format.

mod common;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::Value;

#[test]
fn every_case_gives_its_expected_records() {
    let folders = |path: PathBuf| {
        path.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir())
    };
    let mut cases: Vec<_> = folders(common::root("testdata/conformance")).flat_map(folders).collect();
    cases.sort();
    assert!(!cases.is_empty());
    let faults: Vec<String> = cases.par_iter().flat_map_iter(|case| faults_of(case)).collect();
    assert!(faults.is_empty(), "{} queries fail:\n{}", faults.len(), faults.join("\n"));
}

fn faults_of(case: &Path) -> Vec<String> {
    let expect: Value = serde_json::from_slice(&std::fs::read(case.join("expect.json")).unwrap()).unwrap();
    let mut faults = Vec::new();
    for query in expect["queries"].as_array().unwrap() {
        let args: Vec<_> =
            query["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap()).collect();
        for (api, wanted) in query["expect"].as_object().unwrap() {
            if let Err(fault) = ask(case, &args, api, query, wanted) {
                faults.push(format!("{}: {} --api {api}: {fault}", case.display(), args.join(" ")));
            }
        }
    }
    faults
}

fn ask(case: &Path, args: &[&str], api: &str, query: &Value, wanted: &Value) -> Result<(), String> {
    let run = common::run(common::command(case).args(args).args(["--api", api, "--format", "json"]), b"");
    let mut records = run.records();
    let status = status_for(args[0], &records);
    if run.status != status {
        return Err(format!("exit {}, but its records call for {status}; {}", run.status, run.stderr));
    }
    records.retain(|record| query.get("where").is_none_or(|filter| compare(filter, record, "").is_ok()));
    if query["first"] == true {
        records.truncate(1);
    }
    compare(wanted, &records.into(), "records")
}

fn status_for(command: &str, records: &[Value]) -> i32 {
    let any = |key: &str, value: Value| records.iter().any(|record| record[key] == value);
    match command {
        "elements" | "classes" | "loaders" | "dexopt" => 0,
        "check" => any("severity", "error".into()).into(),
        _ if records.is_empty() || any("ok", false.into()) => 1,
        _ if any("ok", Value::Null) => 3,
        _ => 0,
    }
}

/// An object matches on the wanted keys alone, and a key that ends in `^` on a prefix.
fn compare(wanted: &Value, got: &Value, at: &str) -> Result<(), String> {
    match (wanted, got) {
        (Value::Object(wanted), Value::Object(got)) => wanted.iter().try_for_each(|(key, wanted)| {
            let name = key.trim_end_matches('^');
            let (at, got) = (format!("{at}.{name}"), got.get(name).cloned().unwrap_or("<absent>".into()));
            let has_prefix = name != key
                && got.as_str().zip(wanted.as_str()).is_some_and(|(got, start)| got.starts_with(start));
            if has_prefix { Ok(()) } else { compare(wanted, &got, &at) }
        }),
        (Value::Array(wanted), Value::Array(got)) if wanted.len() == got.len() => wanted
            .iter()
            .zip(got)
            .enumerate()
            .try_for_each(|(index, (wanted, got))| compare(wanted, got, &format!("{at}[{index}]"))),
        (Value::Number(a), Value::Number(b)) if (a.is_f64() || b.is_f64()) && a.as_f64() == b.as_f64() => {
            Ok(())
        }
        _ if wanted == got => Ok(()),
        _ => Err(format!("{at}: wanted {wanted}, got {got}")),
    }
}
