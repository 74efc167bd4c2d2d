//! Sets fuzzed files up as an app, and asks it what the commands would.

use std::io::{Cursor, Write};
use std::path::PathBuf;

use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use super::consume;
use crate::dexopt::Dexopt;
use crate::{Api, App, Options, Runtime};

/// How many classes or loaders one input is asked about, which keeps a run short.
const ASKED: usize = 24;

/// Files in a scratch directory. The first is the one that is opened.
pub struct Files {
    pub first: PathBuf,
    options: Options,
    _directory: TempDir,
}

impl Files {
    pub fn new(files: &[(&str, &[u8])], api: Api) -> Self {
        let directory = TempDir::new().expect("a scratch directory");
        for (name, bytes) in files {
            std::fs::write(directory.path().join(name), bytes).expect("room for a file");
        }
        let options = Options { api: Some(api), allow_missing: true, ..Options::default() };
        Self { first: directory.path().join(files[0].0), options, _directory: directory }
    }

    pub fn apk(entries: &[(&str, &[u8])], api: Api) -> Self {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        for (name, bytes) in entries {
            zip.start_file(*name, stored).expect("distinct names");
            zip.write_all(bytes).expect("a buffer takes all");
        }
        Self::new(&[("app.apk", zip.finish().expect("a buffer takes all").get_ref())], api)
    }

    pub fn open(&self) -> Option<App> {
        App::open(&self.first, &self.options).ok()
    }

    /// Every question that does not depend on the bytecode, then `check`.
    pub fn ask_all(&self) {
        let Some(app) = self.open() else { return };
        consume(app.elements());
        consume(Dexopt::new(&app).map(|dexopt| dexopt.records()));
        let mut runtime = Runtime::new(&app);
        runtime.trace();
        let names = class_names(&runtime);
        for loader in app.loaders().take(ASKED) {
            consume(runtime.ask(loader.loader));
            consume(names.iter().take(2).map(|name| runtime.find_class(name)));
            consume(runtime.find_class("com.Absent"));
            consume(runtime.find_resources("config/demo.properties"));
            consume(runtime.find_libraries(&["main".into()]));
        }
        self.check();
    }

    pub fn check(&self) {
        consume(crate::check(&self.first, &self.options, None));
    }
}

pub fn class_names(runtime: &Runtime<'_>) -> Vec<String> {
    runtime.classes(|_| true).take(ASKED).map(|record| record.class).collect()
}
