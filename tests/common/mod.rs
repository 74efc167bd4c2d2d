//! Runs the real binary.
#![allow(dead_code, reason = "each test crate uses its own part")]

pub mod dex;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// The output, as JSON Lines.
    pub fn records(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }

    /// Asserts the exit status, and that each piece was printed, to either stream.
    #[track_caller]
    pub fn says(&self, status: i32, pieces: &[&str]) -> &Self {
        let printed = format!("{}{}", self.stderr, self.stdout);
        assert_eq!(self.status, status, "{printed}");
        for piece in pieces {
            assert!(printed.contains(piece), "no `{piece}` in:\n{printed}");
        }
        self
    }
}

/// A scratch directory to run commands in.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.path().join(name), content).unwrap();
        self
    }

    pub fn dex(self, name: &str, classes: &[dex::Class]) -> Self {
        self.file(name, dex::dex(classes))
    }

    pub fn zip(self, name: &str, entries: &[(&str, &[u8])]) -> Self {
        let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        for (name, content) in entries {
            zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(content).unwrap();
        }
        self.file(name, zip.finish().unwrap().into_inner())
    }

    pub fn run(&self, line: &str) -> Run {
        dexload_in(self.path(), line)
    }
}

/// A path under the repository's root.
pub fn root(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The binary, in `directory`, free of the settings of whoever runs the tests.
pub fn command(directory: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dexload"));
    for variable in ["DEXLOAD_CACHE_DIR", "RUST_LOG", "CLICOLOR_FORCE", "NO_COLOR"] {
        command.env_remove(variable);
    }
    command.current_dir(directory);
    command
}

/// Runs a command line, split as a shell would, from the repository's root.
pub fn dexload(line: &str) -> Run {
    dexload_in(&root(""), line)
}

pub fn dexload_in(directory: &Path, line: &str) -> Run {
    run(command(directory).args(shlex::split(line).expect(line)), b"")
}

pub fn run(command: &mut Command, input: &[u8]) -> Run {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // A command that takes no names closes the pipe unread.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        status: output.status.code().expect("killed by a signal"),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}
