//! Pipes, odd paths and the cache, through the real binary.

mod common;

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use tempfile::TempDir;

const APP: &str = "testdata/demo/app.apk";

fn classes(cache: Option<&Path>) -> std::process::Command {
    let mut command = common::command(&common::root(""));
    command.args(["classes", APP, "--format", "json"]).envs(cache.map(|cache| ("DEXLOAD_CACHE_DIR", cache)));
    command
}

fn answer(cache: Option<&Path>) -> (i32, String, String) {
    let run = common::run(&mut classes(cache), b"");
    (run.status, run.stdout, run.stderr)
}

#[test]
#[cfg(unix)]
fn an_app_can_come_through_a_pipe() {
    let mut command = common::command(&common::root(""));
    command.args(["find-class", "/dev/stdin", "com.Foo", "--format", "json"]);
    let run = common::run(&mut command, &fs::read(common::root(APP)).unwrap());
    assert_eq!(run.records()[0]["ok"], true, "{}", run.stderr);
}

#[test]
#[cfg(target_os = "linux")]
fn a_path_may_hold_spaces_and_bytes_that_are_not_utf8() {
    use std::os::unix::ffi::OsStrExt;

    let (directory, name) = (TempDir::new().unwrap(), std::ffi::OsStr::from_bytes(b"my caf\xe9.apk"));
    fs::copy(common::root(APP), directory.path().join(name)).unwrap();
    let run = common::run(common::command(directory.path()).arg("find-class").arg(name).arg("com.Foo"), b"");
    assert_eq!(run.status, 0, "{}", run.stderr);
}

#[test]
fn concurrent_calls_share_a_cache() {
    let (cache, expected) = (TempDir::new().unwrap(), answer(None));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..2).for_each(|_| assert_eq!(answer(Some(cache.path())), expected)));
        }
    });
    assert!(cache.path().read_dir().unwrap().count() >= 2);
}

#[test]
fn a_call_killed_at_any_moment_leaves_a_usable_cache() {
    const STEPS: u32 = 12;
    let (expected, start) = (answer(None), Instant::now());
    answer(Some(TempDir::new().unwrap().path()));
    let duration = start.elapsed();
    for step in 0..STEPS {
        let cache = TempDir::new().unwrap();
        let mut child = classes(Some(cache.path())).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(duration * step / STEPS);
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(answer(Some(cache.path())), expected);
    }
}

#[test]
fn a_cache_that_cannot_be_written_is_only_a_warning() {
    let (status, stdout, stderr) = answer(Some(&common::root("Cargo.toml/cache")));
    assert_eq!((status, stdout), (0, answer(None).1));
    assert_eq!(stderr.matches("cannot write to the cache directory").count(), 1, "{stderr}");
}
