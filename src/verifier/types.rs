//! The verifier's only way to the linker.
//!
//! Every answer narrows [`Types::levels`], and whatever the boot table cannot settle comes back as
//! something that passes every check.

use std::sync::OnceLock;

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::reg_type::{RegType, UnresolvedName};
use super::screen::Pools;
use crate::dex::{DexFile, FieldIdx, MethodIdx, StringIdx, TypeIdx};
use crate::java::{AccessFlags, Descriptor, Mutf8};
use crate::linker::{Answer, DexCache, Linker, MemberName, Miss};
use crate::loader::{ClassId, LoaderId};
use crate::platform::Levels;

/// The types that instructions produce or need without naming them.
#[derive(Clone, Copy)]
pub(super) struct Roots {
    pub object: RegType,
    pub string: RegType,
    pub class: RegType,
    pub throwable: RegType,
    pub method_handle: RegType,
    pub method_type: RegType,
}

impl Roots {
    /// A release that lacks one of them also refuses the dex version that has its instruction.
    pub fn new(linker: &Linker<'_>) -> Self {
        let root = |descriptor| {
            let found = linker.try_class(LoaderId::BOOT, Descriptor::of(descriptor)).result;
            found.map_or(RegType::UNSETTLED, RegType::of_class)
        };
        Self {
            object: root("Ljava/lang/Object;"),
            string: root("Ljava/lang/String;"),
            class: root("Ljava/lang/Class;"),
            throwable: root("Ljava/lang/Throwable;"),
            method_handle: root("Ljava/lang/invoke/MethodHandle;"),
            method_type: root("Ljava/lang/invoke/MethodType;"),
        }
    }
}

/// A field or method, as far as the verifier cares.
#[derive(Clone, Copy)]
pub(super) struct Member {
    /// The declaring class.
    pub class: ClassId,
    pub flags: AccessFlags,
}

/// The outcome of looking for a member.
#[derive(Clone, Copy)]
pub(super) enum Lookup {
    Found(Member),
    Absent,
    /// It may be among the members that the boot table does not list.
    Unsettled,
}

impl Lookup {
    #[inline]
    fn of(result: Result<Member, Miss>) -> Self {
        match result {
            Ok(member) => Self::Found(member),
            Err(Miss::Class | Miss::Member) => Self::Absent,
            Err(Miss::CannotTell | Miss::Limit) => Self::Unsettled,
        }
    }

    #[inline]
    pub fn found(self) -> Option<Member> {
        if let Self::Found(member) = self { Some(member) } else { None }
    }

    pub fn is_unsettled(self) -> bool {
        matches!(self, Self::Unsettled)
    }
}

/// The classes that a register may hold, of which `names` cannot be loaded.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct UnresolvedMerge {
    /// The merge of the others; zero if there are none.
    pub resolved: RegType,
    pub names: Vec<RegType>,
}

/// What a type index stands for. Nearly every instruction asks, so it is kept ready to use.
#[derive(Clone, Copy)]
pub(super) struct Declared {
    pub reg_type: RegType,
    levels: Levels,
    /// Whether any class may name it: see [`Types::is_usable`].
    pub is_usable_by_all: bool,
    pub is_interface: bool,
    /// Whether the class is abstract and final, and so can have no instance.
    pub is_empty: bool,
}

/// What the verifier keeps for one dex file.
pub(super) struct Known {
    /// By type index.
    declared: Box<[OnceLock<Declared>]>,
    /// The names `<init>` and `<clinit>`.
    pub init: Option<StringIdx>,
    pub clinit: Option<StringIdx>,
    pub pools: Pools,
}

impl Known {
    pub fn new(dex: &DexFile) -> Self {
        let [init, clinit] = ["<init>", "<clinit>"].map(|name| dex.find_string(Mutf8(name.as_bytes())));
        let declared = (0..dex.header().type_ids.size).map(|_| OnceLock::new()).collect();
        Self { declared, init, clinit, pools: Pools::new(dex) }
    }
}

/// The types that one class's code can see.
pub(super) struct Types<'l, 'a> {
    linker: &'l Linker<'a>,
    cache: DexCache<'l, 'a>,
    pub known: &'l Known,
    pub dex: &'a DexFile,
    /// The class being verified.
    pub class: ClassId,
    pub roots: Roots,
    /// Where every answer so far would have been the same.
    pub levels: Levels,
    /// The work done so far, as `limits::verifier` counts it.
    pub steps: u64,
    /// A type whose lookup passed one of the linker's limits.
    pub past_limit: Option<TypeIdx>,
    /// Those of the current method.
    pub merges: IndexSet<UnresolvedMerge, RandomState>,
}

impl<'l, 'a> Types<'l, 'a> {
    pub fn new(cache: DexCache<'l, 'a>, known: &'l Known, class: ClassId, roots: Roots) -> Self {
        let (linker, dex, merges) = (cache.linker, cache.dex, IndexSet::default());
        Self {
            linker,
            cache,
            known,
            dex,
            class,
            roots,
            levels: Levels::ALL,
            steps: 0,
            past_limit: None,
            merges,
        }
    }

    pub fn device_has(&mut self, behaviour: Levels) -> bool {
        self.levels.observe(self.linker.api(), behaviour)
    }

    pub fn target_has(&mut self, targets: Levels) -> bool {
        self.linker.targets(targets, &mut self.levels)
    }

    /// The devices on which the app's target SDK is one of `targets`.
    pub fn target_levels(&self, targets: Levels) -> Levels {
        let mut alike = Levels::ALL;
        if self.linker.targets(targets, &mut alike) { alike } else { !alike }
    }

    /// The type of a variable that is declared with `index`. `void` is a conflict.
    #[inline(always)]
    pub fn declared(&mut self, index: TypeIdx) -> RegType {
        self.named(index).reg_type
    }

    /// The same, with what an instruction that names it needs to know.
    #[inline(always)]
    pub fn named(&mut self, index: TypeIdx) -> Declared {
        let declared = match self.known.declared.get(index.0 as usize).and_then(OnceLock::get) {
            Some(&declared) => declared,
            None => self.declare(index),
        };
        self.levels &= declared.levels;
        declared
    }

    #[cold]
    fn declare(&mut self, index: TypeIdx) -> Declared {
        let Answer { result, levels } = self.cache.class(index);
        let is_open =
            |class: ClassId| self.linker.class(class.element()).flags.is_public() && self.is_usable(class);
        let is_usable_by_all = result.is_ok_and(|class| !class.is_primitive() && is_open(class));
        let is_interface = result.is_ok_and(|class| self.is_interface(class));
        let is_empty = result.is_ok_and(|class| self.is_empty(class));
        let declared =
            Declared { reg_type: type_of(index, result), levels, is_usable_by_all, is_interface, is_empty };
        if result == Err(Miss::Limit) {
            self.past_limit = Some(index);
        } else if let Some(slot) = self.known.declared.get(index.0 as usize) {
            slot.get_or_init(|| declared);
        }
        declared
    }

    /// [`Self::declared`], for a type that it has already been asked.
    pub fn declared_again(&self, index: TypeIdx) -> RegType {
        type_of(index, self.cache.class(index).result)
    }

    /// The type `index`, which is `ours` here, as the loader of `declaring` sees it.
    #[inline]
    pub fn as_seen_from(&mut self, declaring: ClassId, index: TypeIdx, ours: RegType) -> RegType {
        let loaders = self.linker.loaders;
        let theirs = loaders.loader_of(declaring);
        if theirs == self.cache.loader || ours.class().is_some_and(|class| loaders.loader_of(class) == theirs)
        {
            return ours;
        }
        let found = self.linker.try_class(theirs, self.dex.descriptor(index)).within(&mut self.levels);
        found.map_or(ours, RegType::of_class)
    }

    pub fn unresolved_descriptor(&self, unresolved: RegType) -> Descriptor<'a> {
        let name = unresolved.unresolved_name();
        Descriptor(self.dex.descriptor(name.index).0.get(name.stripped.into()..).unwrap_or_default())
    }

    #[inline(always)]
    pub fn field(&mut self, index: FieldIdx) -> Lookup {
        let found = self.cache.field(index).within(&mut self.levels);
        Lookup::of(found.map(|field| Member { class: field.class, flags: field.flags }))
    }

    #[inline(always)]
    pub fn method(&mut self, index: MethodIdx, named_class: RegType) -> Lookup {
        match (self.cache.method(index).within(&mut self.levels), named_class.class()) {
            // ART then tries the interface as if it were a class, which finds the rest of Object's methods.
            (Err(Miss::Member), Some(named)) if self.is_interface(named) => self.method_above(named, index),
            (found, _) => Lookup::of(found.map(|method| Member { class: method.class, flags: method.flags })),
        }
    }

    /// The method of `class`'s superclass that has the name and type of `index`.
    #[cold]
    pub fn method_above(&mut self, class: ClassId, index: MethodIdx) -> Lookup {
        let Some(superclass) = self.superclass(class) else { return Lookup::Absent };
        let found = self.linker.find_method(superclass, MemberName::of_method(self.dex, index));
        Lookup::of(
            found.within(&mut self.levels).map(|method| Member { class: method.class, flags: method.flags }),
        )
    }

    /// Whether `method` is an interface's, abstract, and was reached through a class.
    #[inline]
    pub fn is_miranda(&self, method: Member, named_class: RegType) -> bool {
        let is_through_class = || named_class.class().is_some_and(|named| !self.is_interface(named));
        method.flags.is_abstract() && self.is_interface(method.class) && is_through_class()
    }

    #[inline]
    pub fn can_access(&self, member: Member) -> bool {
        self.linker.can_access_member(self.class, member.class, member.flags)
    }

    /// Whether an instruction may name the class.
    #[inline]
    pub fn is_usable(&self, class: ClassId) -> bool {
        !self.is_empty(class) && self.linker.can_access(self.class, class)
    }

    #[inline]
    fn is_empty(&self, class: ClassId) -> bool {
        !class.is_array()
            && !class.is_primitive()
            && self.linker.class(class).flags.contains(AccessFlags::ABSTRACT | AccessFlags::FINAL)
    }

    pub fn is_instantiable(&self, class: ClassId) -> bool {
        !self.linker.class(class).flags.intersects(AccessFlags::ABSTRACT | AccessFlags::INTERFACE)
    }

    #[inline]
    pub fn is_interface(&self, class: ClassId) -> bool {
        self.linker.class(class).is_interface()
    }

    /// ART's `CannotBeAssignedFromOtherTypes`.
    #[inline]
    pub fn has_no_subtypes(&self, class: ClassId) -> bool {
        self.linker.class(class.element()).flags.is_final()
    }

    /// By Java's rule; `None` where the boot table cannot settle it.
    #[inline]
    pub fn is_subtype(&mut self, class: ClassId, supertype: ClassId) -> Option<bool> {
        self.linker.is_assignable(supertype, class, &mut self.levels)
    }

    pub fn superclass(&self, class: ClassId) -> Option<ClassId> {
        self.linker.class(class).superclass
    }

    /// All its interfaces in ART's order, and last itself if it is one.
    pub fn interfaces(&mut self, id: ClassId) -> Vec<ClassId> {
        let class = self.linker.class(id);
        self.levels &= class.interface_levels;
        class.interfaces.iter().copied().chain(class.is_interface().then_some(id)).collect()
    }

    /// `com.Foo[]`
    pub fn name(&self, class: ClassId) -> String {
        self.linker.pretty_class(class)
    }

    /// What a [`Self::name`] was before obfuscation.
    pub fn source_name(&self, name: String) -> String {
        let element = name.trim_end_matches("[]");
        let mapping = self.linker.loaders[self.cache.loader].spec.mapping.as_ref();
        match mapping.and_then(|mapping| mapping.source_class(element)) {
            Some(source) => format!("{source}{}", &name[element.len()..]),
            None => name,
        }
    }
}

#[inline]
fn type_of(index: TypeIdx, found: Result<ClassId, Miss>) -> RegType {
    match found {
        Ok(class) => RegType::of_class(class),
        Err(Miss::Class | Miss::Member) => RegType::unresolved(UnresolvedName { index, stripped: 0 }),
        Err(Miss::CannotTell | Miss::Limit) => RegType::UNSETTLED,
    }
}
