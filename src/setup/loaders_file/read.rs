//! Checks a `loaders.toml` and opens what it names. Each error names its line.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;

use super::schema::{self, List, Text, items};
use super::steps::Step;
use super::{Code, Declared, LoadersFile};
use crate::Error;
use crate::input::Input;
use crate::java::names;
use crate::limits::app::LOADERS;
use crate::loader::{LoaderId, LoaderKind, LoaderSpec, NativePath, PathEntry};
use crate::package::Package;
use crate::platform::Api;
use crate::setup::app::App;
use crate::setup::draft::BOOT;
use crate::setup::files::Files;
use crate::setup::paths::entries;
use crate::setup::presets::Preset;

/// `ClassLoader.getSystemClassLoader()`, which in an app's process answers as the boot loader does.
const SYSTEM: &str = "system";

type Span = Range<usize>;

pub struct Reader<'a> {
    path: &'a str,
    text: &'a str,
    newlines: Vec<usize>,
    directory: &'a Path,
    files: &'a mut Files,
    names: IndexSet<String>,
}

impl<'a> Reader<'a> {
    pub fn new(path: &'a str, text: &'a str, directory: &'a Path, files: &'a mut Files) -> Self {
        let newlines = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        Self { path, text, newlines, directory, files, names: IndexSet::new() }
    }

    pub fn read(mut self) -> Result<LoadersFile, Error> {
        let file: schema::File = toml::from_str(self.text).map_err(|error| self.syntax_error(&error))?;
        if file.loader.len() > LOADERS {
            return Err(Error::Limit(format!("{}: more than {LOADERS} loaders", self.path)));
        }
        let last = file
            .loader
            .len()
            .checked_sub(1)
            .ok_or_else(|| Error::invalid(self.path, "it declares no [[loader]]"))?;
        file.loader.iter().try_for_each(|loader| self.declare_name(&loader.name))?;
        let api = file.api.map(|api| Api::new(*api.get_ref()).map_err(|error| self.error(api.span(), error)));
        Ok(LoadersFile {
            path: self.path.to_owned(),
            api: api.transpose()?,
            target_sdk: file.target_sdk,
            default: self.reference(&file.default)?.unwrap_or(LoaderId::declared(last)),
            loaders: file.loader.iter().map(|loader| self.loader(loader)).collect::<Result<_, _>>()?,
        })
    }

    fn line(&self, span: Span) -> usize {
        self.newlines.partition_point(|&newline| newline < span.start) + 1
    }

    /// `loaders.toml:12`
    pub fn place(&self, span: Span) -> String {
        format!("{}:{}", self.path, self.line(span))
    }

    pub fn error(&self, span: Span, reason: impl std::fmt::Display) -> Error {
        Error::invalid(self.path, format!("line {}: {reason}", self.line(span)))
    }

    fn syntax_error(&self, error: &toml::de::Error) -> Error {
        let span = error.span().unwrap_or_default();
        let line = self.text.lines().nth(self.line(span.clone()) - 1).unwrap_or_default().trim();
        let hint = if line.contains(['“', '”', '‘', '’']) {
            "; replace the curly quotes with straight ones"
        } else if line
            .contains(|c: char| c.is_whitespace() && !matches!(c, ' ' | '\t' | '\r') || c == '\u{feff}')
        {
            "; the line holds an invisible character that is not a plain space"
        } else if line.contains('\\') {
            "; write a path with `/`, or in 'single quotes'"
        } else if line == "[loader]" {
            "; each loader starts with [[loader]]"
        } else {
            ""
        };
        // serde's words are Rust's.
        let words =
            [(" field ", " key "), (" variant ", " type or preset "), ("expected u32", "expected a number")];
        let message =
            words.iter().fold(error.message().to_owned(), |text, (from, to)| text.replace(from, to));
        self.error(span, message + hint)
    }

    fn declare_name(&mut self, name: &Text) -> Result<(), Error> {
        let reason = match name.get_ref().trim() {
            "" => "a loader's name cannot be empty".to_owned(),
            BOOT => "`boot` is the boot loader's name; its classes are chosen with --boot".to_owned(),
            taken if !self.names.insert(taken.to_owned()) => {
                format!("there is already a loader named `{taken}`")
            }
            _ => return Ok(()),
        };
        Err(self.error(name.span(), reason))
    }

    pub fn loader_named(&self, name: &str, span: Span) -> Result<LoaderId, Error> {
        let declared = self.names.get_index_of(name.trim()).map(LoaderId::declared);
        declared.or(matches!(name.trim(), BOOT | SYSTEM).then_some(LoaderId::BOOT)).ok_or_else(|| {
            let known: Vec<&str> = self.names.iter().map(String::as_str).chain([BOOT]).collect();
            self.error(span, format!("there is no loader named `{name}`; choose from {}", known.join(", ")))
        })
    }

    fn reference(&self, name: &Option<Text>) -> Result<Option<LoaderId>, Error> {
        name.as_ref().map(|name| self.loader_named(name.get_ref(), name.span())).transpose()
    }

    fn libraries(&self, list: &Option<List>) -> Result<Vec<LoaderId>, Error> {
        let Some(list) = list else { return Ok(Vec::new()) };
        list.get_ref().iter().map(|name| self.loader_named(name, list.span())).collect()
    }

    fn loader(&mut self, written: &schema::Loader) -> Result<Declared, Error> {
        self.check_keys(written)?;
        let kind = written.kind.as_ref().map(|kind| *kind.get_ref()).unwrap_or_default();
        let dex_path = self.code_path(&written.dex_path, kind)?;
        let mapping = written
            .mapping
            .as_ref()
            .map(|path| self.files.mapping(path.get_ref(), &self.directory.join(path.get_ref())));
        let spec = LoaderSpec {
            parent: self.reference(&written.parent)?.unwrap_or(LoaderId::BOOT),
            library_path: self.native_path(&written.library_path)?,
            shared_libraries: self.libraries(&written.shared_libraries)?,
            shared_libraries_after: self.libraries(&written.shared_libraries_after)?,
            resources_follow_lookup: written.resources_follow_lookup,
            optimized_directory: written.optimized_directory.as_ref().map(|text| text.get_ref().clone()),
            writable: written.writable,
            add_dex_path: self.code_path(&written.add_dex_path, kind)?,
            add_native_path: self.native_path(&written.add_native_path)?,
            patch: self.code_path(&written.patch, kind)?,
            preloaded: items(&written.preloaded).iter().map(|name| names::binary_name(name)).collect(),
            mapping: mapping.transpose()?,
            dex_path,
            ..LoaderSpec::new(written.name.get_ref().trim(), kind)
        };
        let steps =
            written.lookup.as_ref().map(|steps| steps.iter().map(|step| Step::read(step, self)).collect());
        Ok(Declared {
            line: self.line(written.name.span()),
            steps: steps.transpose()?,
            preset: self.preset(written, &spec)?,
            code: self.code(written, &spec)?,
            spec,
        })
    }

    /// Refuses keys that would be ignored.
    fn check_keys(&self, written: &schema::Loader) -> Result<(), Error> {
        let kind = written.kind.as_ref().map(|kind| *kind.get_ref());
        let (has_app, has_preset) = (written.app.is_some(), written.preset.is_some());
        let is_jvm = kind == Some(LoaderKind::Jvm);
        let has_dex_keys = [&written.patch, &written.shared_libraries, &written.shared_libraries_after]
            .iter()
            .any(|list| !items(list).is_empty());
        let conflicts = [
            (has_app && written.dex_path.is_some(), "`app` makes the dex path, so it takes no `dex-path`"),
            (
                has_app && kind.is_some(),
                "the manifest of `app` chooses the loader's class, so it takes no `type`",
            ),
            (written.test.is_some() && !has_app, "`test` needs the `app` that it instruments"),
            (has_preset && kind.is_some(), "`preset` chooses the loader's class, so it takes no `type`"),
            (has_preset && written.lookup.is_some(), "`preset` makes the steps, so it takes no `lookup`"),
            (
                written.settings.is_some() && !has_preset,
                "`settings` are those of a `preset`, and it has none",
            ),
            (
                written.resources_follow_lookup && written.lookup.is_none(),
                "`resources-follow-lookup` needs a `lookup`",
            ),
            (
                written.optimized_directory.is_some() && kind != Some(LoaderKind::Dex),
                "only `type = \"dex\"` takes an `optimized-directory`",
            ),
            (is_jvm && has_dex_keys, "a JVM's loader has no `patch` and no shared libraries"),
        ];
        match conflicts.into_iter().find(|(applies, _)| *applies) {
            Some((_, reason)) => {
                Err(self.error(written.name.span(), format!("loader `{}`: {reason}", written.name.get_ref())))
            }
            None => Ok(()),
        }
    }

    fn preset(&mut self, written: &schema::Loader, spec: &LoaderSpec) -> Result<Option<Preset>, Error> {
        let Some(name) = &written.preset else { return Ok(None) };
        let settings = written.settings.clone().unwrap_or_default();
        let loader_named = |loader: &str| self.loader_named(loader, name.span());
        let invalid =
            |reason: String| self.error(name.span(), format!("preset `{}`: {reason}", name.get_ref()));
        Preset::read(*name.get_ref(), settings, spec.parent, &loader_named, &invalid).map(Some)
    }

    fn code(&mut self, written: &schema::Loader, spec: &LoaderSpec) -> Result<Code, Error> {
        if written.app.is_some() {
            let test = written.test.is_some().then(|| self.inputs(&written.test)).transpose()?;
            return App::open(self.inputs(&written.app)?, test, self.files).map(Code::Installed);
        }
        if matches!(spec.kind, LoaderKind::Jvm | LoaderKind::InMemory) {
            return Ok(Code::Written(None));
        }
        Ok(Code::Written(App::find(self.inputs(&written.dex_path)?)?.package))
    }

    /// Opens each path of a list. A missing file is reported with its line.
    fn each<T>(
        &mut self,
        list: &Option<List>,
        open: impl Fn(&mut Files, &str, &Path) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let Some(list) = list else { return Ok(Vec::new()) };
        let opened: Result<_, _> =
            list.get_ref().iter().map(|path| open(self.files, path, self.directory)).collect();
        opened.map_err(
            |error| if matches!(error, Error::Limit(_)) { error } else { self.error(list.span(), error) },
        )
    }

    fn inputs(&mut self, list: &Option<List>) -> Result<Vec<Arc<Input>>, Error> {
        let opened = self.each(list, |files, path, directory| files.open(path, &directory.join(path)))?;
        Ok(opened.into_iter().flatten().collect())
    }

    fn code_path(&mut self, list: &Option<List>, kind: LoaderKind) -> Result<Vec<PathEntry>, Error> {
        let inputs = self.inputs(list)?;
        if let (Some(list), Some(bundle)) = (list, inputs.iter().find(|input| Package::is_bundle(input))) {
            let reason = format!("no loader opens a bundle; install it with `app = \"{}\"`", bundle.path());
            return Err(self.error(list.span(), reason));
        }
        if kind != LoaderKind::Jvm {
            self.files.hint_at_directories(&inputs);
        }
        Ok(entries(&inputs))
    }

    fn native_path(&mut self, list: &Option<List>) -> Result<Vec<NativePath>, Error> {
        self.each(list, Files::native_path)
    }
}
