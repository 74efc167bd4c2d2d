//! Installs the app and loads its native libraries, on each kind of device.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::analysis::Analysis;
use super::entries::apps;
use super::guards::{Guard, Handlers, LibraryCall};
use super::program::MethodNo;
use super::rules::{bad_library, missing_jni, missing_library, not_installable};
use super::suspect::{Blame, Problem, Suspect};
use super::{Basis, CheckOptions, Rule};
use crate::Error;
use crate::java::AccessFlags;
use crate::loader::{ClassLoader, ClassLoaders, LoaderId};
use crate::native::{FailureKind, LibraryFiles, LibraryLoad, NativeProcess};
use crate::platform::{Abi, Api, Device, Levels, PageSize, checking, install};
use crate::setup::Target;

/// The meta-data by which a NativeActivity names its library.
const NATIVE_ACTIVITY_LIBRARY: &str = "android.app.lib_name";

/// The kinds of device to try.
pub struct Devices<'t> {
    target: &'t Target,
    options: &'t CheckOptions,
    shipped: Vec<Abi>,
    files: LibraryFiles,
}

impl<'t> Devices<'t> {
    pub fn new(target: &'t Target, options: &'t CheckOptions) -> Self {
        Self { target, options, shipped: target.shipped_abis(), files: LibraryFiles::default() }
    }

    /// The ABIs that are tried.
    pub fn abis(&self) -> Vec<Abi> {
        match &self.options.abis {
            Some(asked) => asked.iter().copied().find(|abi| self.shipped.contains(abi)).into_iter().collect(),
            None => self.shipped.clone(),
        }
    }

    /// The device on which the dex code is checked: unless the user says, one that takes the app.
    pub fn usual(&self) -> Device {
        let mut device = self.target.device();
        match &self.options.abis {
            Some(asked) => device.abis.clone_from(asked),
            None => {
                device.abis.extend(self.shipped.iter().filter(|abi| !self.target.device().abis.contains(abi)))
            }
        }
        Device { page_size: self.options.page_size.unwrap_or(device.page_size), ..device }
    }

    /// Each device of one release, and whether the user is to be held to it.
    fn of_release(&self, api: Api) -> Vec<(Device, bool)> {
        let usual = Device { api, ..self.usual() };
        let alone = |&abi: &Abi| Device { abis: vec![abi], ..usual.clone() };
        let exists = |abi: &&Abi| api.has(install::SIXTY_FOUR_BIT) || !abi.is_64_bit();
        let devices = match self.options.abis.is_some() || self.shipped.is_empty() {
            true => vec![usual.clone()],
            false => self.shipped.iter().filter(exists).map(alone).collect(),
        };
        let tries_large_pages = self.options.page_size.is_none() && api.has(checking::LARGE_PAGES);
        let is_64_bit = |device: &&Device| {
            device.abis.iter().find(|abi| self.shipped.contains(abi)).is_some_and(|abi| abi.is_64_bit())
        };
        let large = devices.iter().filter(|_| tries_large_pages).filter(is_64_bit);
        let large: Vec<_> =
            large.map(|device| (Device { page_size: PageSize::Kb16, ..device.clone() }, false)).collect();
        devices.into_iter().map(|device| (device, true)).chain(large).collect()
    }

    /// `not-installable`, `missing-library`, `bad-library` and `missing-jni`.
    pub fn check(&self, analysis: &Analysis<'_, '_>) -> Result<Vec<Suspect>, Error> {
        let code = NativeCode::of(analysis);
        let mut found: IndexMap<(Blame, Rule, String, Option<Abi>, Basis), Suspect> = IndexMap::new();
        for api in analysis.program.levels().iter() {
            let mut known = HashSet::default();
            for (device, is_required) in self.of_release(api) {
                let abi = |abi| Some(abi).filter(|_| !self.shipped.is_empty());
                let (suspects, process_abi) = self.try_device(analysis, &code, &device)?;
                for mut suspect in suspects {
                    let problem = std::sync::Arc::make_mut(&mut suspect.problem);
                    problem.abi = abi(process_abi).filter(|_| problem.rule != Rule::NotInstallable);
                    // Larger pages add only what they alone cause.
                    let is_new = known.insert((suspect.blame.clone(), problem.subject.clone(), problem.abi));
                    if !is_required && (!is_new || problem.rule == Rule::MissingJni) {
                        continue;
                    }
                    if !is_required {
                        problem.ceiling = Basis::Unsettled;
                    }
                    let key = (
                        suspect.blame.clone(),
                        problem.rule,
                        problem.subject.clone(),
                        problem.abi,
                        problem.ceiling,
                    );
                    found.entry(key).or_insert(suspect).levels |= Levels::only(api);
                }
            }
        }
        Ok(found.into_values().collect())
    }

    fn try_device(
        &self,
        analysis: &Analysis<'_, '_>,
        code: &NativeCode<'_>,
        device: &Device,
    ) -> Result<(Vec<Suspect>, Abi), Error> {
        let plan = self.target.plan(device)?;
        let (abi, levels) = (plan.abi, Levels::only(device.api));
        let refusals = not_installable::check(&plan.loaders, levels);
        let has_libraries = || {
            !self.shipped.is_empty()
                || plan.loaders.iter().any(|it| it.apps.is_empty() && !it.library_path.is_empty())
        };
        // An app that is not installed loads nothing.
        if !refusals.is_empty() || code.calls.is_empty() && code.methods.is_empty() && !has_libraries() {
            return Ok((refusals, abi));
        }
        let loaders = ClassLoaders::open(plan)?;
        let process = NativeProcess::new(&loaders, &self.files);
        let mut trial = Trial {
            analysis,
            loaders: &loaders,
            process,
            levels,
            met: HashSet::default(),
            unknown: HashSet::default(),
            has_computed_names: false,
            suspects: Vec::new(),
        };
        code.calls.iter().try_for_each(|call| trial.call(call))?;
        loaders.declared().iter().try_for_each(|loader| trial.load_the_rest(loader))?;
        // A library that does not load is the one fault behind all of its methods.
        let is_needed = |it: &Suspect| {
            it.trigger.map_or(it.problem.ceiling <= Basis::Conditional, |it| it.guard.caught.is_empty())
        };
        if !trial.suspects.iter().any(|it| it.problem.error.is_some() && is_needed(it)) {
            trial.bind(&code.methods);
        }
        Ok((trial.suspects, abi))
    }
}

/// The code that has to do with native libraries.
struct NativeCode<'a> {
    calls: Vec<(MethodNo, u32, LibraryCall<'a>)>,
    methods: Vec<MethodNo>,
}

impl<'a> NativeCode<'a> {
    fn of(analysis: &Analysis<'_, 'a>) -> Self {
        let (program, mut calls) = (analysis.program, Vec::new());
        for (&method, flow) in &analysis.guards.flows {
            let Some(code) = program.code(method) else { continue };
            for (&pc, &call) in &flow.library_calls {
                let caught = Handlers::new(program.unit(program.class_of(method)).dex, code).caught_at(pc);
                let mut call = call;
                call.guard = call.guard.within(Guard { when: flow.when(pc), caught });
                calls.push((method, pc, call));
            }
        }
        let methods = (0..program.method_count() as u32).map(MethodNo);
        Self {
            calls,
            methods: methods.filter(|&it| program.flags(it).contains(AccessFlags::NATIVE)).collect(),
        }
    }
}

/// One process on one device.
struct Trial<'t, 'a> {
    analysis: &'t Analysis<'t, 'a>,
    loaders: &'t ClassLoaders,
    process: NativeProcess<'t>,
    levels: Levels,
    /// The libraries that some load has come to.
    met: HashSet<(LoaderId, String)>,
    /// The loaders that may have a library whose exports have not been seen.
    unknown: HashSet<LoaderId>,
    /// Whether some call loads a library whose name only run time knows.
    has_computed_names: bool,
    suspects: Vec<Suspect>,
}

impl Trial<'_, '_> {
    fn call(&mut self, &(method, pc, call): &(MethodNo, u32, LibraryCall<'_>)) -> Result<(), Error> {
        let class = self.analysis.program.class_of(method);
        let loader = self.analysis.program.loader_of(class);
        if (self.analysis.loading.levels(class) & self.levels).is_empty() {
            return Ok(());
        }
        let load = match call.constant_name().map(|name| name.to_str()) {
            Some(path) if call.is_path => self.process.load(loader, &path)?,
            Some(name) => self.process.load_library(loader, &name)?,
            None => {
                self.has_computed_names |= !call.is_in_helper();
                // A name can only be one of the loader's own libraries, which are all tried.
                self.unknown.extend(call.is_path.then_some(loader));
                return Ok(());
            }
        };
        let suspect =
            |problem: Problem| Suspect::at_site(problem.into(), self.levels, (method, pc, call.guard));
        let suspects: Vec<_> = self.problems(&load).map(suspect).collect();
        self.suspects.extend(suspects);
        self.note(&load);
        Ok(())
    }

    /// Loads each library that no constant names: something that cannot be followed may.
    fn load_the_rest(&mut self, loader: &ClassLoader) -> Result<(), Error> {
        let mut names = loader.path_list.library_names()?;
        // A computed name may as well be one that only other ABIs have.
        let entries = loader.spec.apps.iter().flat_map(|app| &app.native_entries);
        let is_searched = self.has_computed_names && !names.is_empty();
        names.extend(entries.filter(|it| is_searched && it.abi().is_some()).map(|it| it.file_name.clone()));
        let named = self.met.clone();
        for name in names {
            // Even one that has come in as a dependency is loaded, since that binds no native method.
            let load = self.process.load_file_named(loader.id, &name)?;
            let is_started = self.is_for_native_activity(&name);
            if is_started || !named.contains(&(loader.id, name)) {
                self.blame_file(loader, &load, is_started);
            }
            self.note(&load);
        }
        Ok(())
    }

    fn blame_file(&mut self, loader: &ClassLoader, load: &LibraryLoad, is_started: bool) {
        let (app, entry) = match &load.path {
            Some(path) => path.split_once("!/").map_or((&**path, None), |(app, entry)| (app, Some(entry))),
            None => (loader.spec.files().next().map_or(loader.name(), |file| file.path()), None),
        };
        let blame = Blame::file(self.loaders, loader.id, app, entry);
        let suspect = |problem: Problem| {
            // Apps ship data and executables under a library's name, so a bad one is seldom meant to load.
            let ceiling = match problem.rule {
                _ if is_started => Basis::Certain,
                Rule::MissingLibrary if self.has_computed_names => Basis::Conditional,
                _ => Basis::Unreached,
            };
            Suspect::regardless(problem.at_most(ceiling), self.levels, blame.clone())
        };
        let suspects: Vec<_> =
            self.problems(load).filter(|it| is_started || !self.is_reported(it)).map(suspect).collect();
        self.suspects.extend(suspects);
    }

    fn bind(&mut self, methods: &[MethodNo]) {
        let program = self.analysis.program;
        for &method in methods {
            let is_settled = !self.unknown.contains(&program.loader_of(program.class_of(method)));
            self.suspects.extend(missing_jni::check(
                self.analysis,
                (&self.process, self.loaders),
                method,
                is_settled,
            ));
        }
    }

    fn is_reported(&self, problem: &Problem) -> bool {
        self.suspects
            .iter()
            .any(|it| (it.problem.rule, &it.problem.subject) == (problem.rule, &problem.subject))
    }

    fn is_for_native_activity(&self, file_name: &str) -> bool {
        let components = apps(self.loaders).flat_map(|(_, app)| &app.manifest().components);
        let mut names =
            components.flat_map(|it| &it.meta_data).filter(|data| data.name == NATIVE_ACTIVITY_LIBRARY);
        names.any(|data| data.value.text().is_some_and(|name| file_name == format!("lib{name}.so")))
    }

    fn problems(&self, load: &LibraryLoad) -> impl Iterator<Item = Problem> {
        let failures = load.failures.iter().map(|failure| match failure.kind {
            FailureKind::Missing => missing_library::problem(self.loaders, failure),
            _ => bad_library::problem(failure),
        });
        failures.chain(load.doubts.iter().map(missing_library::doubt))
    }

    fn note(&mut self, load: &LibraryLoad) {
        let names = load.tree.iter().flat_map(|tree| tree.libraries()).map(|library| library.file_name());
        self.met.extend(names.chain([&*load.file_name]).map(|name| (load.loader, name.to_owned())));
        self.unknown.extend((load.ok() != Some(true)).then_some(load.loader));
    }
}
