//! Where running starts: what manifests, layouts and service files name, and what tests and libraries expose.

mod exposed;
mod manifest;
mod resources;

use std::sync::Arc;

pub use resources::Resources;

use super::graph::{Link, Node};
use super::guards::When;
use super::loading::Loading;
use super::program::{ClassNo, Program};
use super::suspect::Place;
use crate::java::DescriptorBuf;
use crate::linker::{History, MemberName};
use crate::loader::{ClassLoaders, LoaderId};
use crate::manifest::ComponentKind;
use crate::package::{Apk, InstalledApp};
use crate::platform::Levels;

/// A class that is named outside the code, for the platform or a framework to make.
pub struct Named {
    /// Its binary name in the dex.
    pub class: String,
    pub loader: LoaderId,
    pub role: Role,
    pub place: Arc<Place>,
    /// When it is made, if `resource` is used.
    pub when: When,
    /// The layout or service file that names it.
    pub resource: Option<u32>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Role {
    Component(ComponentKind),
    /// A component whose code is in this split, which is not installed.
    InAbsentSplit(ComponentKind, String),
    /// Meta-data that may be a class's name, as initializers and registrars are declared.
    MetaData,
    /// What a plugin framework loads, and what names it.
    Plugin(String),
    View,
    Fragment,
    /// An implementation of this service type.
    Provider(String),
}

impl Named {
    /// `activity in AndroidManifest.xml`.
    pub fn describe(&self) -> String {
        let entry = self.place.entry.as_deref().unwrap_or(&self.place.app);
        match &self.role {
            Role::Component(kind) | Role::InAbsentSplit(kind, _) => format!("{kind} in {entry}"),
            Role::MetaData => format!("meta-data in {entry}"),
            Role::Plugin(named_by) => format!("entry point in {named_by}"),
            Role::View => format!("view in {entry}"),
            Role::Fragment => format!("fragment in {entry}"),
            Role::Provider(_) => format!("provider in {entry}"),
        }
    }

    /// The constructor that is called.
    pub fn constructor(&self) -> MemberName<'static> {
        let is_view = self.role == Role::View;
        MemberName::method(
            "<init>",
            if is_view { "(Landroid/content/Context;Landroid/util/AttributeSet;)V" } else { "()V" },
        )
    }

    /// The definitions that the name leads to, whether or not they link.
    fn definitions(&self, program: &Program<'_>) -> Vec<(ClassNo, Levels)> {
        let descriptor = DescriptorBuf::from_binary_name(&self.class);
        let answers = program.answers(program.levels(), |release, levels| {
            let found = release.linker.find_class(self.loader, descriptor.get(), &mut History::default());
            release.class_no(found.within(levels).map_or_else(|it| it.cause()?.definition(), Some)?)
        });
        answers.filter_map(|it| Some((it.answer?, program.or_unchecked(it.levels)))).collect()
    }
}

/// A node that is reached without any code of the app leading there.
#[derive(Clone, Copy)]
pub struct Root {
    pub node: Node,
    pub when: When,
    /// An index into [`Entries::origins`].
    pub origin: u32,
}

#[derive(Default)]
pub struct Entries {
    /// What the manifests and plugin frameworks name.
    pub named: Vec<Named>,
    /// Why each root is one.
    pub origins: Vec<String>,
    /// From each resource to what using it makes.
    pub links: Vec<Link>,
    roots: Vec<Root>,
    /// The classes all of whose members can be called from outside, with their origins.
    exposed: Vec<(ClassNo, u32)>,
}

impl Entries {
    pub fn new(program: &Program<'_>, loading: &Loading, resources: &Resources) -> Self {
        let (mut entries, named) = (Self::default(), manifest::named(program.loaders()));
        for named in named.iter().chain(&resources.named) {
            entries.add(program, loading, named);
        }
        let includes =
            resources.includes.iter().map(|&(outer, inner)| (Node::Resource(outer), Node::Resource(inner)));
        entries.links.extend(includes.map(|(outer, inner)| Link::new(program, outer, inner, Levels::ALL)));
        entries.expose(program);
        Self { named, ..entries }
    }

    fn add(&mut self, program: &Program<'_>, loading: &Loading, named: &Named) {
        let origin = self.origin(named.describe());
        for (class, mut levels) in named.definitions(program) {
            if named.waits_for_platform(program, loading, class) {
                levels &= program.or_unchecked(loading.levels(class));
            }
            let constructor = program.declared_method(class, named.constructor()).map(Node::Run);
            for node in [Node::Init(class), Node::New(class)].into_iter().chain(constructor) {
                let when = named.when & When::on(levels);
                self.links
                    .extend(named.resource.map(|it| Link::new(program, Node::Resource(it), node, when.may)));
                // Only code that asks for a service type makes its providers, and only code reads meta-data.
                let is_sure = !matches!(named.role, Role::Provider(_) | Role::InAbsentSplit(..))
                    && (named.role != Role::MetaData || constructor.is_some());
                self.roots.push(Root { node, when: if is_sure { when } else { when.doubted() }, origin });
            }
        }
    }

    fn origin(&mut self, description: String) -> u32 {
        self.origins.push(description);
        self.origins.len() as u32 - 1
    }

    pub fn roots<'e>(&'e self, program: &'e Program<'_>) -> impl Iterator<Item = Root> + 'e {
        let exposed = self.exposed.iter().flat_map(|&(class, origin)| {
            exposed::nodes(program, class).map(move |node| Root { node, when: When::ALWAYS, origin })
        });
        self.roots.iter().copied().chain(exposed)
    }

    /// How many classes are entry points.
    pub fn class_count(&self) -> usize {
        let named = self
            .roots
            .iter()
            .filter_map(|root| if let Node::New(class) = root.node { Some(class) } else { None });
        named.chain(self.exposed.iter().map(|exposed| exposed.0)).collect::<foldhash::HashSet<_>>().len()
    }
}

impl Named {
    /// Whether it is a service of a kind that only newer releases have, and that older ones never start.
    pub fn waits_for_platform(&self, program: &Program<'_>, loading: &Loading, class: ClassNo) -> bool {
        let is_service =
            matches!(self.role, Role::Component(ComponentKind::Service | ComponentKind::Receiver));
        let newest = &program.release(crate::platform::Api::NEWEST);
        let linker = &newest.linker;
        let of_platform =
            || linker.superclasses(program.id(newest, class)).find(|&it| newest.class_no(it).is_none());
        let is_dated = |base| !(program.levels() - linker.class(base).levels).is_empty();
        is_service && loading.levels(class) != program.levels() && of_platform().is_some_and(is_dated)
    }
}

/// Each installed app, with the loader of its base APK.
pub fn apps(loaders: &ClassLoaders) -> impl Iterator<Item = (LoaderId, &Arc<InstalledApp>)> {
    let mut seen = foldhash::HashSet::default();
    let all = loaders.iter().flat_map(|loader| loader.spec.apps.iter().map(|app| (loader.id, app)));
    all.filter(move |(_, app)| seen.insert(Arc::as_ptr(app)))
}

/// The loader that makes an APK's components: an isolated split's own, else `base`.
pub fn loader_of(loaders: &ClassLoaders, (base, app): (LoaderId, &Arc<InstalledApp>), apk: &Apk) -> LoaderId {
    let mut of_app = loaders.iter().filter(|loader| loader.spec.apps.iter().any(|it| Arc::ptr_eq(it, app)));
    of_app
        .find(|loader| loader.spec.files().any(|file| Arc::ptr_eq(file, &apk.input)))
        .map_or(base, |it| it.id)
}

fn place(loaders: &ClassLoaders, loader: LoaderId, app: &str, entry: Option<&str>, line: u32) -> Arc<Place> {
    let (app, loader) = (app.to_owned(), loaders[loader].name().to_owned());
    Arc::new(Place {
        app,
        loader,
        entry: entry.map(str::to_owned),
        line: Some(line).filter(|&line| line > 0),
    })
}
