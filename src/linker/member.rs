//! The fields and methods that a class declares.

use smallvec::SmallVec;

use super::{Class, ClassId, Definition, Linker, MemberName, Signature};
use crate::boot::{Outline, OutlineMember};
use crate::dex::{CodeItem, FieldIdx, MethodIdx, NO_INDEX};
use crate::java::{AccessFlags, Descriptor, MethodDescriptor, Mutf8};
use crate::platform::Levels;

/// Up to this many members, a scan beats a binary search.
const SCANNED: usize = 24;
/// Comparing indices reads no name, so that scan pays for longer.
const SCANNED_BY_INDEX: usize = 64;
/// The key of a boot member with a `?` in its type, which any type may match.
const WILDCARD: u32 = 0;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name {
            /// The declaring class.
            pub class: ClassId,
            /// Its place among the class's declarations. It is the same at every API level.
            pub position: u32,
            /// Where the boot table is unsure, the lenient value.
            pub flags: AccessFlags,
        }
    )*};
}

handles! {
    /// A declared method. In a dex, direct methods come first.
    Method,
    /// A declared field. In a dex, static fields come first, in the order of the static values.
    Field,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Field,
    Method,
}

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub key: u32,
    pub flags: AccessFlags,
    /// In a dex: its field or method index, and its code.
    index: u32,
    code_offset: u32,
}

impl Member {
    /// Its bit in a Bloom filter over keys.
    pub fn bloom(self) -> u64 {
        bloom(self.key)
    }
}

/// Whether such a method may not stand for an interface's.
pub(super) fn is_non_public_body(flags: AccessFlags) -> bool {
    !flags.is_public() && !flags.is_abstract()
}

/// A class's fields or methods, of every API level.
#[derive(Default)]
pub(super) struct Members {
    pub list: Box<[Member]>,
    /// Positions in order of key; empty for a list short enough to scan.
    by_key: Box<[u32]>,
    /// A Bloom filter over the keys. Most lookups pass through classes that lack the member.
    bloom: u64,
}

impl Members {
    fn new(list: Box<[Member]>) -> Self {
        let mut by_key: Box<[u32]> =
            (0..list.len() as u32).take(if list.len() > SCANNED { usize::MAX } else { 0 }).collect();
        by_key.sort_unstable_by_key(|&position| (list[position as usize].key, position));
        Self { bloom: list.iter().fold(0, |bloom, member| bloom | member.bloom()), list, by_key }
    }

    /// Adds the positions of the members that have `key`.
    #[inline]
    fn find_key(&self, key: u32, positions: &mut Positions) {
        let key_at = |position: u32| self.list[position as usize].key;
        if self.by_key.is_empty() {
            (0..)
                .zip(&self.list)
                .filter(|(_, member)| member.key == key)
                .for_each(|(position, _)| positions.push(position));
        } else {
            let sorted = &self.by_key[self.by_key.partition_point(|&position| key_at(position) < key)..];
            sorted
                .iter()
                .take_while(|&&position| key_at(position) == key)
                .for_each(|&position| positions.push(position));
        }
    }
}

type Positions = SmallVec<[u32; 4]>;

fn bloom(key: u32) -> u64 {
    if key == WILDCARD { !0 } else { 1 << (key % u64::BITS) }
}

impl<'a> Linker<'a> {
    /// The methods that the class declares in this release.
    pub fn methods(&self, class: ClassId) -> impl Iterator<Item = Method> {
        let count = self.members(self.class(class), Kind::Method).list.len() as u32;
        (0..count).filter_map(move |position| self.present_method(class, position, &mut { Levels::ALL }))
    }

    /// The fields that the class declares in this release.
    pub fn fields(&self, class: ClassId) -> impl Iterator<Item = Field> {
        let count = self.members(self.class(class), Kind::Field).list.len() as u32;
        (0..count).filter_map(move |position| self.present_field(class, position, &mut { Levels::ALL }))
    }

    /// The method of this name and signature that the class itself declares.
    pub fn declared_method(
        &self,
        class: ClassId,
        name: MemberName<'_>,
        levels: &mut Levels,
    ) -> Option<Method> {
        self.declared_method_keyed(class, name, name.key(), levels)
    }

    /// The method that the class itself declares with the name and signature of `method`.
    #[inline]
    pub fn redeclared(&self, class: ClassId, method: Method, levels: &mut Levels) -> Option<Method> {
        let key = self.method_key(method);
        let candidate = self.candidates(self.class(class), Kind::Method, key).next();
        candidate.and_then(|_| self.declared_method_keyed(class, self.method_name(method), key, levels))
    }

    #[inline]
    pub(super) fn method_key(&self, method: Method) -> u32 {
        self.member(self.class(method.class), Kind::Method, method.position).key
    }

    pub(super) fn declared_method_keyed(
        &self,
        class: ClassId,
        name: MemberName<'_>,
        key: u32,
        levels: &mut Levels,
    ) -> Option<Method> {
        self.matching(self.class(class), Kind::Method, name, key)
            .find_map(|at| self.present_method(class, at, levels))
    }

    pub(super) fn declared_field_keyed(
        &self,
        class: ClassId,
        name: MemberName<'_>,
        key: u32,
        levels: &mut Levels,
    ) -> Option<Field> {
        self.matching(self.class(class), Kind::Field, name, key)
            .find_map(|at| self.present_field(class, at, levels))
    }

    pub fn method_name(&self, method: Method) -> MemberName<'a> {
        self.member_name(self.class(method.class), Kind::Method, method.position)
    }

    pub fn field_name(&self, field: Field) -> MemberName<'a> {
        self.member_name(self.class(field.class), Kind::Field, field.position)
    }

    /// ART's PrettyMethod: `void a.B.m(int)`.
    pub fn pretty_method(&self, method: Method) -> String {
        self.method_name(method).pretty(&self.pretty_class(method.class))
    }

    /// Its index in its own dex file, if it is in one.
    pub fn method_index(&self, method: Method) -> Option<MethodIdx> {
        let class = self.class(method.class);
        class.class_def().map(|_| MethodIdx(self.member(class, Kind::Method, method.position).index))
    }

    /// Its body. Abstract and native methods have none, nor has any of the boot table.
    #[inline]
    pub fn code(&self, method: Method) -> Option<CodeItem<'a>> {
        let class = self.class(method.class);
        CodeItem::at(class.class_def()?.dex, self.member(class, Kind::Method, method.position).code_offset)
    }

    /// What the boot table or a class file says of it: its levels, and how sure its flags are.
    pub fn method_outline(&self, method: Method) -> Option<OutlineMember<'a>> {
        let Definition::Outline(outline) = self.class(method.class).definition else { return None };
        Some(outline.method(method.position))
    }

    /// Whether the boot table has it from outside the SDK, and so is too unsure of it to fail a class.
    pub(super) fn is_sighted(&self, method: Method) -> bool {
        self.method_outline(method).is_some_and(|outline| outline.hidden)
    }

    /// What the boot table or a class file says of a field.
    pub fn field_outline(&self, field: Field) -> Option<OutlineMember<'a>> {
        let Definition::Outline(outline) = self.class(field.class).definition else { return None };
        Some(outline.field(field.position))
    }

    /// The levels at which one of the class's platform supertypes declares such a member.
    pub fn levels_of_member(&self, class: ClassId, name: MemberName<'_>) -> Levels {
        let kind = if name.is_field() { Kind::Field } else { Kind::Method };
        let holders = self.superclasses(class).chain(self.class(class).interfaces.iter().copied());
        let mut levels = Levels::NONE;
        for holder in holders.map(|id| self.class(id)) {
            if let Definition::Outline(outline) = holder.definition {
                let positions = self.matching(holder, kind, name, name.key());
                positions.for_each(|position| levels |= outline_member(outline, kind, position).levels);
            }
        }
        levels
    }

    /// The positions of the members that match, whatever their levels.
    #[inline]
    pub(super) fn matching(
        &self,
        class: &Class<'a>,
        kind: Kind,
        name: MemberName<'_>,
        key: u32,
    ) -> impl Iterator<Item = u32> {
        self.candidates(class, kind, key)
            .filter(move |&position| self.member_name(class, kind, position).matches(name))
    }

    /// The positions of the members whose key allows a match.
    #[inline]
    fn candidates<'c>(
        &self,
        class: &'c Class<'a>,
        kind: Kind,
        key: u32,
    ) -> impl Iterator<Item = u32> + use<'c> {
        let members = self.members(class, kind);
        let mut positions = Positions::new();
        if key == WILDCARD {
            // A name with a `?` of its own has no key that another class's member would have.
            positions.extend(0..members.list.len() as u32);
        } else if members.bloom & bloom(key) != 0 {
            members.find_key(key, &mut positions);
            if members.bloom == bloom(WILDCARD) && matches!(class.definition, Definition::Outline(_)) {
                members.find_key(WILDCARD, &mut positions);
            }
        }
        positions.into_iter()
    }

    /// The method that a class declares under `index` of its own dex file, if a short scan finds it.
    #[inline]
    pub(super) fn method_by_index(&self, class: ClassId, index: MethodIdx) -> Option<Method> {
        let members = self.members(self.class(class), Kind::Method).list.iter().take(SCANNED_BY_INDEX);
        let (position, member) = (0..).zip(members).find(|(_, member)| member.index == index.0)?;
        Some(Method { class, position, flags: member.flags })
    }

    /// The same for a field.
    #[inline]
    pub(super) fn field_by_index(&self, class: ClassId, index: FieldIdx) -> Option<Field> {
        let fields = self.class(class).class_def()?.data().fields().take(SCANNED_BY_INDEX);
        let (position, field) = (0..).zip(fields).find(|(_, field)| field.index == index)?;
        Some(Field { class, position, flags: field.flags })
    }

    pub(super) fn present_method(
        &self,
        class: ClassId,
        position: u32,
        levels: &mut Levels,
    ) -> Option<Method> {
        self.flags_if_present(class, Kind::Method, position, levels).map(|flags| Method {
            class,
            position,
            flags,
        })
    }

    fn present_field(&self, class: ClassId, position: u32, levels: &mut Levels) -> Option<Field> {
        self.flags_if_present(class, Kind::Field, position, levels).map(|flags| Field {
            class,
            position,
            flags,
        })
    }

    fn flags_if_present(
        &self,
        class: ClassId,
        kind: Kind,
        position: u32,
        levels: &mut Levels,
    ) -> Option<AccessFlags> {
        let class = self.class(class);
        if let Definition::Outline(outline) = class.definition {
            let member = outline_member(outline, kind, position);
            if !self.loaders.is_jvm() && !levels.observe(self.api, member.levels) {
                return None;
            }
            *levels &= member.flags(self.api).1;
        }
        Some(self.member(class, kind, position).flags)
    }

    #[inline]
    pub(super) fn member(&self, class: &Class<'a>, kind: Kind, position: u32) -> Member {
        let absent = Member { key: WILDCARD, flags: AccessFlags::empty(), index: NO_INDEX, code_offset: 0 };
        self.members(class, kind).list.get(position as usize).copied().unwrap_or(absent)
    }

    pub(super) fn member_name(&self, class: &Class<'a>, kind: Kind, position: u32) -> MemberName<'a> {
        let index = || self.member(class, kind, position).index;
        match (class.definition, kind) {
            (Definition::Dex(_, class_def), Kind::Field) => {
                MemberName::of_field(class_def.dex, FieldIdx(index()))
            }
            (Definition::Dex(_, class_def), Kind::Method) => {
                MemberName::of_method(class_def.dex, MethodIdx(index()))
            }
            (Definition::Outline(outline), _) => outline_name(outline_member(outline, kind, position), kind),
            (Definition::Generated, _) => MemberName::field("?", "?"),
        }
    }

    #[inline]
    pub(super) fn members<'c>(&self, class: &'c Class<'a>, kind: Kind) -> &'c Members {
        let members = if kind == Kind::Method { &class.methods } else { &class.fields };
        members.get_or_init(|| Members::new(self.read_members(class.definition, kind)))
    }

    fn read_members(&self, definition: Definition<'a>, kind: Kind) -> Box<[Member]> {
        match (definition, kind) {
            (Definition::Dex(_, class_def), Kind::Field) => (class_def.data().fields())
                .map(|field| {
                    let key = MemberName::of_field(class_def.dex, field.index).key();
                    Member { key, flags: field.flags, index: field.index.0, code_offset: 0 }
                })
                .collect(),
            (Definition::Dex(source, class_def), Kind::Method) => {
                let cache = self.dex_cache_of(source, class_def.dex);
                (class_def.data().methods())
                    .map(|method| {
                        let (name, key) = cache.method_name(method.index);
                        Member {
                            key,
                            flags: method.flags | implied_flags(name.name),
                            index: method.index.0,
                            code_offset: method.code_offset,
                        }
                    })
                    .collect()
            }
            (Definition::Outline(outline), _) => {
                let count = if kind == Kind::Method { outline.method_count() } else { outline.field_count() };
                (0..count)
                    .map(|index| {
                        let member = outline_member(outline, kind, index);
                        let key = if member.descriptor.contains(&b'?') {
                            WILDCARD
                        } else {
                            outline_name(member, kind).key()
                        };
                        Member {
                            key,
                            flags: member.flags(self.api).0 | implied_flags(member.name),
                            index,
                            code_offset: 0,
                        }
                    })
                    .collect()
            }
            (Definition::Generated, _) => Box::default(),
        }
    }
}

/// ART marks a constructor where an old compiler left the flag out.
fn implied_flags(name: Mutf8<'_>) -> AccessFlags {
    if name.0.starts_with(b"<") { AccessFlags::CONSTRUCTOR } else { AccessFlags::empty() }
}

fn outline_member(outline: Outline<'_>, kind: Kind, position: u32) -> OutlineMember<'_> {
    if kind == Kind::Method { outline.method(position) } else { outline.field(position) }
}

fn outline_name(member: OutlineMember<'_>, kind: Kind) -> MemberName<'_> {
    let signature = match kind {
        Kind::Field => Signature::Field(Descriptor(member.descriptor)),
        Kind::Method => Signature::Text(MethodDescriptor(member.descriptor)),
    };
    MemberName { name: member.name, signature }
}
