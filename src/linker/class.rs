//! A linked class.

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::member::Members;
use super::{ClassId, Linker};
use crate::boot::Outline;
use crate::dex::ClassDef;
use crate::java::{AccessFlags, Descriptor};
use crate::loader::{LoaderId, SourceId};
use crate::platform::Levels;

/// Where a class's members are read from.
#[derive(Clone, Copy)]
pub enum Definition<'a> {
    Dex(SourceId, ClassDef<'a>),
    /// A class without code: of the boot table, or a JVM class file.
    Outline(Outline<'a>),
    /// An array or a primitive.
    Generated,
}

/// A class that has linked.
pub struct Class<'a> {
    pub descriptor: Descriptor<'a>,
    /// The defining loader.
    pub loader: LoaderId,
    pub definition: Definition<'a>,
    /// Where the boot table is unsure, the lenient value.
    pub flags: AccessFlags,
    pub superclass: Option<ClassId>,
    pub direct_interfaces: SmallVec<[ClassId; 4]>,
    /// ART's iftable: the superclass's interfaces, then each direct one after its own.
    pub interfaces: Arc<[ClassId]>,
    /// Whether its own flags are known at all. If not, it may even be an interface.
    pub has_known_flags: bool,
    /// Whether every supertype is known. Hidden boot classes may have more than are listed.
    pub has_known_supertypes: bool,
    /// Where it links, with the same flags and superclasses.
    pub levels: Levels,
    /// Where, besides, it has the same `interfaces`.
    pub interface_levels: Levels,
    /// The length of its longest chain of supertypes.
    pub(super) depth: u16,
    pub(super) methods: OnceLock<Members>,
    pub(super) fields: OnceLock<Members>,
    pub(super) vtable: OnceLock<VtableSummary>,
}

/// What linking a subclass needs to know of a vtable, which itself is never built.
#[derive(Clone, Copy, Default)]
pub(super) struct VtableSummary {
    /// A Bloom filter over the keys of the final methods.
    pub finals: u64,
    /// The same over the non-public methods that have a body.
    pub non_public: u64,
    /// At least the number of slots.
    pub slots: usize,
}

impl<'a> Class<'a> {
    /// A class that has no supertypes yet.
    pub(super) fn new(
        descriptor: Descriptor<'a>,
        loader: LoaderId,
        definition: Definition<'a>,
        flags: AccessFlags,
    ) -> Self {
        Self {
            descriptor,
            loader,
            definition,
            flags,
            superclass: None,
            direct_interfaces: SmallVec::new(),
            interfaces: Arc::default(),
            has_known_flags: true,
            has_known_supertypes: true,
            levels: Levels::ALL,
            interface_levels: Levels::ALL,
            depth: 0,
            methods: OnceLock::new(),
            fields: OnceLock::new(),
            vtable: OnceLock::new(),
        }
    }

    #[inline]
    pub fn is_interface(&self) -> bool {
        self.flags.is_interface()
    }

    #[inline]
    pub fn is_object(&self) -> bool {
        self.superclass.is_none() && self.descriptor == Descriptor::OBJECT
    }

    /// Its definition, if that is in a dex file and so has code.
    #[inline]
    pub fn class_def(&self) -> Option<ClassDef<'a>> {
        match self.definition {
            Definition::Dex(_, class_def) => Some(class_def),
            _ => None,
        }
    }

    /// Whether its members are known. Those of the boot table's hidden classes are not.
    pub fn lists_members(&self) -> bool {
        match self.definition {
            Definition::Outline(outline) => outline.lists_members(),
            _ => self.has_known_flags,
        }
    }
}

/// The classes that no file defines.
pub(super) struct Generated<'a> {
    pub array: Class<'a>,
    pub primitive: Class<'a>,
    pub erroneous: Class<'a>,
}

impl<'a> Generated<'a> {
    pub fn new(linker: &Linker<'a>) -> Self {
        let class = |descriptor, flags| {
            Class::new(Descriptor::of(descriptor), LoaderId::BOOT, Definition::Generated, flags)
        };
        let boot = |descriptor| linker.try_class(LoaderId::BOOT, descriptor).result.ok();
        let sealed = AccessFlags::PUBLIC | AccessFlags::FINAL | AccessFlags::ABSTRACT;
        let interfaces = ["Ljava/lang/Cloneable;", "Ljava/io/Serializable;"].map(Descriptor::of);
        let interfaces: SmallVec<_> = interfaces.into_iter().filter_map(boot).collect();
        Self {
            array: Class {
                superclass: boot(Descriptor::OBJECT),
                interfaces: interfaces.as_slice().into(),
                direct_interfaces: interfaces,
                depth: 1,
                ..class("[", sealed)
            },
            primitive: class("", sealed),
            erroneous: Class {
                has_known_flags: false,
                has_known_supertypes: false,
                ..class("?", AccessFlags::PUBLIC)
            },
        }
    }
}
