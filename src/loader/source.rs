//! Where definitions come from: a dex file, the boot table, or JVM class files.

use std::sync::Arc;

use super::{ClassId, LoaderId};
use crate::boot::ClassPathEntry;
use crate::boot::table::{self, Tier};
use crate::dex::{ClassDefIdx, DexFile};
use crate::input::OpenedDex;
use crate::java::Descriptor;

/// Names one [`ClassSource`]. A file that two loaders open is two sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SourceId(pub(super) u32);

impl SourceId {
    /// Its position in [`ClassLoaders::sources`](super::ClassLoaders::sources).
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One table of definitions within an element.
pub struct ClassSource {
    pub id: SourceId,
    pub loader: LoaderId,
    /// The index in its loader's dexElements.
    pub element: usize,
    pub kind: SourceKind,
    pub(super) first: ClassId,
}

pub enum SourceKind {
    Dex(Box<OpenedDex>),
    /// The boot table's classes that are on the boot class path.
    BootTable,
    /// The boot table's classes of one `uses-library`.
    Library(String),
    ClassFiles(Arc<ClassPathEntry>),
}

impl SourceKind {
    /// How many numbers it takes. A library takes the whole table's, to share its indices.
    pub(super) fn len(&self) -> u32 {
        match self {
            Self::Dex(opened) => opened.dex.class_defs().len() as u32,
            Self::BootTable | Self::Library(_) => table::len(),
            Self::ClassFiles(files) => files.len(),
        }
    }
}

impl ClassSource {
    pub fn opened_dex(&self) -> Option<&OpenedDex> {
        match &self.kind {
            SourceKind::Dex(opened) => Some(opened),
            _ => None,
        }
    }

    pub fn dex(&self) -> Option<&DexFile> {
        self.opened_dex().map(|opened| &opened.dex)
    }

    /// The class at `index`: in a dex, a `ClassDefIdx`.
    pub fn class_id(&self, index: u32) -> ClassId {
        ClassId(self.first.0 + index)
    }

    /// The inverse of [`Self::class_id`].
    pub fn index_of(&self, class: ClassId) -> u32 {
        class.element().0 - self.first.0
    }

    /// Every definition that it holds. Those of the boot table may be absent from a given release.
    pub fn classes(&self) -> impl Iterator<Item = ClassId> {
        (0..self.kind.len()).filter(|&index| self.holds(index)).map(|index| self.class_id(index))
    }

    pub fn descriptor(&self, class: ClassId) -> Descriptor<'_> {
        let index = self.index_of(class);
        match &self.kind {
            SourceKind::Dex(opened) => opened.dex.class_def(ClassDefIdx(index)).descriptor(),
            SourceKind::BootTable | SourceKind::Library(_) => table::class(index).descriptor(),
            SourceKind::ClassFiles(files) => files.descriptor(index),
        }
    }

    pub(super) fn find(&self, descriptor: Descriptor<'_>) -> Option<ClassId> {
        let index = match &self.kind {
            SourceKind::Dex(opened) => opened.dex.find_class_def(descriptor)?.0,
            SourceKind::BootTable | SourceKind::Library(_) => table::find(descriptor)?,
            SourceKind::ClassFiles(files) => files.find(descriptor)?,
        };
        self.holds(index).then(|| self.class_id(index))
    }

    fn holds(&self, index: u32) -> bool {
        match &self.kind {
            SourceKind::Library(name) => {
                matches!(table::tier(index), Tier::Library(library) if library == name)
            }
            _ => true,
        }
    }
}
