//! `find-library` and `dexopt`, where the conformance cases leave off.

#[path = "../common/mod.rs"]
mod common;
mod dexopt;
mod elf;
mod jni;
mod linker;
mod packaging;

use std::fs;
use std::io::Read;

use common::Run;
use elf::Lib;

/// It declares the native method `Raw_Io.read_all()I`.
const APP: &str = "testdata/conformance/native/jni-underscores/plain.apk";
/// It holds `base.apk`, `config.en.apk` and `maps.apk`.
const SPLITS: &str = "testdata/conformance/apps/config-split-on-path";

/// Two loaders for [`APP`], over one folder of libraries.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new(libraries: &[(&str, Lib<'_>)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("app.apk", &fs::read(common::root(APP)).unwrap());
        fs::create_dir(folder.0.path().join("libs")).unwrap();
        libraries.iter().for_each(|(name, library)| folder.write(&format!("libs/{name}"), &library.bytes()));
        folder.describe("");
        folder
    }

    fn write(&self, name: &str, content: &[u8]) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// `settings` go at the top of `loaders.toml`.
    fn describe(&self, settings: &str) {
        let loader = |name, kind| {
            format!(
                "[[loader]]\nname = '{name}'\ntype = '{kind}'\n\
                 dex-path = ['app.apk']\nlibrary-path = ['libs']\n"
            )
        };
        self.write(
            "loaders.toml",
            format!("{settings}\n{}{}", loader("plugin", "dex"), loader("app", "path")).as_bytes(),
        );
    }

    fn find(&self, arguments: &str) -> Run {
        common::dexload_in(self.0.path(), &format!("find-library loaders.toml {arguments}"))
    }

    /// For each record: `ok`, the error's message, or `?` and the reason for not knowing.
    fn answers(&self, arguments: &str) -> Vec<String> {
        let run = self.find(&format!("{arguments} --format json"));
        assert_ne!(run.status, 2, "{}", run.stderr);
        let answer = |record: &serde_json::Value| match record["ok"].as_bool() {
            Some(true) => "ok".to_owned(),
            Some(false) => {
                record["error"]["message"].as_str().unwrap().trim_start_matches("dlopen failed: ").to_owned()
            }
            None => format!("? {}", record["reason"].as_str().unwrap()),
        };
        run.records().iter().map(answer).collect()
    }

    fn answer(&self, arguments: &str) -> String {
        self.answers(arguments).pop().unwrap()
    }
}

fn needing<'a>(needed: &'a [&'a str]) -> Lib<'a> {
    Lib { needed, ..Lib::default() }
}

fn entry_of(apk: &str, name: &str) -> Vec<u8> {
    let mut apk = zip::ZipArchive::new(fs::File::open(common::root(apk)).unwrap()).unwrap();
    let mut content = Vec::new();
    apk.by_name(name).unwrap().read_to_end(&mut content).unwrap();
    content
}
