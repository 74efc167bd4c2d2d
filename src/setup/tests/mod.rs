//! Plans made from small apps and loader files. No dex file is opened, so they hold none.

mod apps;
mod loaders_file;
mod presets;

use std::io::{Cursor, Write};

use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

use super::{Options, Target};
use crate::loader::{LoaderId, LoaderSpec, LookupSource, LookupStep, PathEntry, Plan};
use crate::manifest::compile::binary_xml;
use crate::platform::Api;

/// Entries are stored and aligned to 4 KB, unless their name says `deflated`.
fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        let method =
            if name.contains("deflated") { CompressionMethod::Deflated } else { CompressionMethod::Stored };
        writer
            .start_file(*name, SimpleFileOptions::default().compression_method(method).with_alignment(4096))
            .unwrap();
        writer.write_all(content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// An APK of package `p`, from the attributes and content of its `<manifest>`, and the names of further entries.
fn apk(attributes: &str, content: &str, others: &[&str]) -> Vec<u8> {
    let manifest = binary_xml(&format!("<manifest package='p' {attributes}>{content}</manifest>"));
    let names = ["classes.dex"].iter().chain(others);
    let mut entries: Vec<(&str, &[u8])> = names.map(|&name| (name, &b"content"[..])).collect();
    entries.push(("AndroidManifest.xml", &manifest));
    zip(&entries)
}

/// A scratch directory. Names given to it, and the text that it returns, are relative to it.
struct Scene {
    directory: tempfile::TempDir,
    options: Options,
}

impl Scene {
    fn new(files: &[(&str, Vec<u8>)]) -> Self {
        let scene = Self { directory: tempfile::tempdir().unwrap(), options: Options::default() };
        files
            .iter()
            .for_each(|(name, content)| std::fs::write(scene.directory.path().join(name), content).unwrap());
        scene
    }

    /// A `loaders.toml`, beside an empty file for each name in `files`.
    fn of_loaders(text: &str, files: &[&str]) -> Self {
        let files = files.iter().map(|&name| (name, Vec::new()));
        Self::new(&files.chain([("loaders.toml", text.into())]).collect::<Vec<_>>())
    }

    fn path(&self, names: &str) -> std::ffi::OsString {
        std::env::join_paths(names.split(':').map(|name| self.directory.path().join(name))).unwrap()
    }

    fn relative(&self, text: impl ToString) -> String {
        text.to_string()
            .replace(&format!("{}{}", self.directory.path().display(), std::path::MAIN_SEPARATOR), "")
    }

    fn try_plan(&self, app: &str, api: u32) -> Result<Plan, String> {
        let options = Options { api: Some(Api::new(api).unwrap()), ..self.options.clone() };
        let plan = Target::open(&self.path(app), &options).and_then(|target| target.plan(&target.device()));
        plan.map_err(|error| self.relative(error))
    }

    fn plan(&self, app: &str, api: u32) -> Plan {
        self.try_plan(app, api).unwrap()
    }

    fn error(&self, app: &str, api: u32) -> String {
        self.try_plan(app, api).err().expect("it should be refused")
    }

    /// Each loader as `name<parent[dex path]{libraries} steps`.
    fn loaders(&self, app: &str, api: u32) -> Vec<String> {
        let plan = self.plan(app, api);
        plan.loaders.iter().map(|loader| self.relative(describe(loader, &plan))).collect()
    }

    fn refusals(&self, app: &str, api: u32) -> Vec<String> {
        self.plan(app, api).loaders[0].apps[0].refusals.iter().map(|refusal| self.relative(refusal)).collect()
    }
}

fn name(id: LoaderId, plan: &Plan) -> &str {
    id.index().checked_sub(1).map_or("boot", |position| &plan.loaders[position].name)
}

fn describe(loader: &LoaderSpec, plan: &Plan) -> String {
    let entries = loader.patch.iter().chain(&loader.dex_path).chain(&loader.add_dex_path);
    let path = entries.map(|entry| match entry {
        PathEntry::Input(input) => input.path().to_owned(),
        PathEntry::PlatformLibrary(name) => name.clone(),
        PathEntry::UnknownLibrary { name, .. } => format!("{name}?"),
    });
    let mut text =
        format!("{}<{}[{}]", loader.name, name(loader.parent, plan), Vec::from_iter(path).join(" "));
    if !loader.shared_libraries.is_empty() {
        let libraries: Vec<_> = loader.shared_libraries.iter().map(|&id| name(id, plan)).collect();
        text += &format!("{{{}}}", libraries.join(" "));
    }
    text + &loader.lookup.iter().flatten().map(|step| describe_step(step, plan)).collect::<String>()
}

fn describe_step(step: &LookupStep, plan: &Plan) -> String {
    let from = if let LookupSource::Loader(id) = step.from { name(id, plan) } else { "self" };
    let patterns =
        step.patterns.as_ref().map(|patterns| Vec::from_iter(patterns.iter().map(ToString::to_string)));
    let patterns = patterns.map(|patterns| format!("({})", patterns.join(" "))).unwrap_or_default();
    let alias = step.alias.as_ref().map(|alias| format!("={alias}")).unwrap_or_default();
    format!(" {from}{patterns}{alias}{}", if step.is_final { "!" } else { "" })
}

fn native_path(scene: &Scene, loader: &LoaderSpec) -> Vec<String> {
    loader
        .library_path
        .iter()
        .chain(&loader.add_native_path)
        .map(|entry| scene.relative(&entry.text))
        .collect()
}
