//! Code that is called from outside as a whole: a library's API, and tests.

use rayon::prelude::*;

use super::Entries;
use crate::check::graph::Node;
use crate::check::program::{ClassNo, Program, Unit};
use crate::java::AccessFlags;
use crate::manifest::ComponentKind;
use crate::package::InstalledApp;

/// Which of a dex file's classes are entry points.
#[derive(Clone, Copy)]
enum Exposure {
    /// Code without a manifest, or with one that names nothing.
    Library,
    /// A test APK that runs with its target.
    Test,
    /// An APK that declares an instrumentation, and is checked without a target.
    Instrumentation,
}

impl Entries {
    pub(super) fn expose(&mut self, program: &Program<'_>) {
        for unit in &program.units {
            let Some(exposure) = Exposure::of(unit) else { continue };
            let origin = self.origin(match exposure {
                Exposure::Library => format!("public API of {}", unit.path()),
                Exposure::Test | Exposure::Instrumentation => format!("test in {}", unit.path()),
            });
            let classes = Vec::from_iter(unit.classes()).into_par_iter();
            let exposed = classes.filter(|&class| exposure.covers(program, class));
            self.exposed.par_extend(exposed.map(|class| (class, origin)));
        }
    }
}

impl Exposure {
    fn of(unit: &Unit<'_>) -> Option<Self> {
        let spec = &unit.loader.spec;
        let holds = |app: &InstalledApp| app.apks.iter().any(|apk| apk.path() == unit.path());
        let kinds = || {
            let apks = spec.apps.iter().flat_map(|app| &app.apks);
            apks.flat_map(|apk| &apk.manifest.components).map(|component| component.kind)
        };
        match &spec.apps[..] {
            [test, _, ..] if holds(test) => Some(Self::Test),
            [app] if holds(app) && kinds().any(|kind| kind == ComponentKind::Instrumentation) => {
                Some(Self::Instrumentation)
            }
            _ if spec.entry_points.is_empty()
                && kinds().all(|kind| kind == ComponentKind::AppComponentFactory) =>
            {
                Some(Self::Library)
            }
            _ => None,
        }
    }

    fn covers(self, program: &Program<'_>, class: ClassNo) -> bool {
        let class_def = program.class_def(class);
        let (flags, name) = (class_def.flags(), class_def.descriptor().0);
        // What follows the last `$` of an anonymous class or a lambda is a number.
        let nested = memchr::memrchr(b'$', name).map(|dollar| &name[dollar + 1..]);
        if flags.contains(AccessFlags::SYNTHETIC)
            || nested.is_some_and(|it| it.first().is_some_and(u8::is_ascii_digit))
        {
            return false;
        }
        match self {
            Self::Library => flags.is_public(),
            Self::Test => flags.is_public() || nested.is_none(),
            Self::Instrumentation => program.methods(class).any(|method| {
                let mut annotations = class_def.method_annotations(program.encoded(method).index);
                annotations.any(|(_, annotation)| annotation.0.ends_with(b"/Test;"))
            }),
        }
    }
}

/// All that outside code can do with a class.
pub fn nodes<'p>(program: &'p Program<'_>, class: ClassNo) -> impl Iterator<Item = Node> + 'p {
    let members = program.methods(class).filter_map(|method| {
        let flags = program.flags(method);
        let is_open = (flags.is_public() || flags.is_protected()) && !flags.contains(AccessFlags::SYNTHETIC);
        is_open.then_some(if flags.is_direct() { Node::Run(method) } else { Node::Call(method) })
    });
    // Outside code can make a class, or a subclass, only through a constructor that it may call.
    let is_open_constructor = |method| {
        let flags = program.flags(method);
        flags.is_constructor() && !flags.is_static() && (flags.is_public() || flags.is_protected())
    };
    let can_make =
        program.class_def(class).flags().is_interface() || program.methods(class).any(is_open_constructor);
    [Node::Init(class)].into_iter().chain(can_make.then_some(Node::New(class))).chain(members)
}
