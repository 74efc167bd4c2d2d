//! What scripts rely on: exit statuses, streams, spellings, and text that stays text.

mod common;

use std::process::Stdio;

use common::dex::{class, dex};
use common::{Scratch, command, dexload, root, run};

const APP: &str = "testdata/demo/app.apk";

#[test]
fn exit_statuses() {
    dexload(&format!("find-class {APP} com.Foo")).says(0, &[]);
    dexload(&format!("find-class {APP} com.Foo com.Bar")).says(1, &[]);
    dexload("find-class nowhere.apk com.Foo").says(2, &["nowhere.apk"]);
    dexload(&format!("find-class {APP} com.Foo --api 18")).says(2, &["19"]);
    dexload(&format!("resolve {APP} java.lang.String")).says(3, &["cannot tell"]);
    dexload(&format!("resolve {APP} java.lang.String com.Bar")).says(1, &[]);
}

#[test]
fn names_from_standard_input_may_be_saved_in_any_way() {
    let ask = |input: &[u8]| run(command(&root("")).args(["find-class", APP, "-"]), input);
    let clean = ask(b"com.Foo\ncom.Foo\ncom.Foo\n").says(0, &[]).stdout.clone();
    let typed = "\u{feff}com.Foo\r\n\r\n# a comment\r\n  com/Foo \t\r\nLcom/Foo;";
    assert_eq!(ask(typed.as_bytes()).stdout, clean);
    assert_eq!(ask(&typed.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).stdout, clean);
    ask(b"com.\xff").says(2, &["not UTF-8"]);
    ask(b"\n").says(2, &["no names"]);
}

#[test]
fn warnings_and_logs_stay_out_of_standard_output() {
    let scratch = Scratch::new().file("bad.dex", "dex\n035\0").dex("a.dex", &[class("p.A")]);
    let run = scratch.run("find-class bad.dex:a.dex p.A --format json -v");
    assert_eq!(run.says(0, &["warning: bad.dex is not loaded", "loadClass"]).records().len(), 1);
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_status() {
    let mut command = command(&root(""));
    command.args(["find-class", APP]).args(std::iter::repeat_n("com.Foo", 3000)).arg("com.Bar");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::create("/dev/full").unwrap();
    let output = command(&root("")).args(["classes", APP]).stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write the output"));
}

#[test]
#[cfg(target_os = "linux")]
fn odd_paths_and_pipes_are_read() {
    use std::os::unix::ffi::OsStrExt;
    let (scratch, name) = (Scratch::new(), std::ffi::OsStr::from_bytes(b"my \xff.dex"));
    std::fs::write(scratch.path().join(name), dex(&[class("p.A")])).unwrap();
    run(command(scratch.path()).arg("find-class").arg(name).arg("p.A"), b"").says(0, &[]);
    run(command(scratch.path()).args(["find-class", "/dev/stdin", "p.A"]), &dex(&[class("p.A")]))
        .says(0, &[]);
}

#[test]
fn colour_is_for_terminals_and_can_be_forced_or_refused() {
    let has_colour = |variables: &[&str]| {
        let settings = variables.iter().map(|name| (name, "1"));
        run(command(&root("")).args(["find-class", APP, "com.Foo"]).envs(settings), b"")
            .stdout
            .contains('\x1b')
    };
    assert_eq!(
        [has_colour(&[]), has_colour(&["CLICOLOR_FORCE"]), has_colour(&["CLICOLOR_FORCE", "NO_COLOR"])],
        [false, true, false]
    );
}

#[test]
#[cfg(unix)]
fn names_stay_text_in_every_format() {
    let path = "a\x1b[2J\n\"]<b>.dex";
    let loaders = r#"loader = [{ name = "app", dex-path = ["a\u001b[2J\n\"]<b>.dex"] }]"#;
    let scratch = Scratch::new().dex(path, &[class("p.A")]).file("loaders.toml", loaders);
    for line in [
        "find-class loaders.toml p.A p.B --trace",
        "elements loaders.toml",
        "classes loaders.toml",
        "loaders loaders.toml",
    ] {
        let printed = scratch.run(line).stdout;
        assert!(printed.contains(r"a\u{1b}[2J\n") && !printed.contains('\x1b'), "{printed}");
    }
    scratch.run("loaders loaders.toml --format dot").says(0, &[r#"a\\u{1b}[2J\\n\"]<b>.dex""#]);
    scratch.run("loaders loaders.toml --format mermaid").says(0, &["#34;#93;#60;b#62;.dex\"]"]);
    assert_eq!(scratch.run("elements loaders.toml --format json").records()[0]["path"], path);
}

#[test]
fn classes_takes_prefixes_globs_and_shadowed() {
    let names = |arguments: &str| -> Vec<String> {
        let records = dexload(&format!("classes {APP} {arguments} --format json")).records();
        records
            .iter()
            .map(|record| format!("{} {}", record["class"].as_str().unwrap(), record["shadowed"]))
            .collect()
    };
    assert_eq!(names("com.F"), ["com.Foo false", "com.Foo true"]);
    assert_eq!(names("Lcom/example/demo/O"), ["com.example.demo.Orphan false"]);
    assert_eq!(names("'*.P*Greeter'"), ["com.example.demo.PoliteGreeter false"]);
    assert_eq!(names("--shadowed"), ["com.Foo true"]);
}

#[test]
fn every_command_has_examples_completions_and_a_manual_page() {
    let help = dexload("--help").stdout;
    let listed = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands =
        listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    let scratch = Scratch::new();
    scratch.run("man --out-dir pages").says(0, &[]);
    let completions = dexload("completions bash").stdout;
    for name in commands.filter(|&name| name != "help") {
        dexload(&format!("{name} --help")).says(0, &[&format!("  dexload {name}")]);
        assert!(
            completions.contains(name) && scratch.path().join(format!("pages/dexload-{name}.1")).exists(),
            "{name}"
        );
    }
}

#[test]
fn a_hierarchy_past_the_limit_is_refused_and_one_below_it_loads() {
    let link = |index: usize| class(&format!("p.C{index}")).extends(&format!("p.C{}", index + 1));
    let chain: Vec<_> = (0..2000).map(link).chain([class("p.C2000")]).collect();
    let scratch = Scratch::new().dex("deep.dex", &chain);
    scratch.run("find-class deep.dex p.C1500").says(0, &[]);
    scratch.run("find-class deep.dex p.C0").says(2, &["deep", "a limit of dexload"]);
    // Linking from the top down must not get around it.
    scratch.run("find-class deep.dex p.C1600 p.C1200").says(2, &["a limit of dexload"]);
}
