//! ART's DexCache: what each type, field and method index of one dex file resolves to.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::lazy_table::LazyTable;
use super::{Answer, ClassId, Field, Linker, MemberName, Method, Miss, Signature};
use crate::dex::{DexFile, FieldIdx, MethodIdx, TypeIdx};
use crate::loader::{LoaderId, SourceId};

pub(super) struct DexTables<'a> {
    types: LazyTable<Answer<ClassId>>,
    fields: LazyTable<Answer<Field>>,
    methods: LazyTable<Answer<Method>>,
    /// Each prototype's hash, or 0 until it is needed.
    protos: Box<[AtomicU32]>,
    /// By class definition: whether Dalvik's dexopt would flag it.
    pub pre_verified: LazyTable<bool>,
    pub dexopt: OnceLock<Box<Linker<'a>>>,
}

/// Resolves one dex file's indices through its defining loader, each once. It checks neither access
/// nor kind, which depend on the instruction: see [`Self::resolve`].
#[derive(Clone, Copy)]
pub struct DexCache<'l, 'a> {
    pub linker: &'l Linker<'a>,
    pub dex: &'a DexFile,
    pub source: SourceId,
    pub loader: LoaderId,
    pub(super) tables: &'l DexTables<'a>,
}

impl<'a> Linker<'a> {
    /// The cache of the dex file that defines `class`, if one does.
    #[inline]
    pub fn dex_cache(&self, class: ClassId) -> Option<DexCache<'_, 'a>> {
        let source = self.loaders.source_of(class).filter(|_| !class.is_array())?;
        Some(self.dex_cache_of(source.id, source.dex()?))
    }

    #[inline]
    pub(super) fn dex_cache_of(&self, source: SourceId, dex: &'a DexFile) -> DexCache<'_, 'a> {
        let tables = self.dex_tables[source.index()].get_or_init(|| {
            let header = dex.header();
            DexTables {
                types: LazyTable::new(header.type_ids.size as usize),
                fields: LazyTable::new(header.field_ids.size as usize),
                methods: LazyTable::new(header.method_ids.size as usize),
                protos: (0..header.proto_ids.size).map(|_| AtomicU32::new(0)).collect(),
                pre_verified: LazyTable::new(header.class_defs.size as usize),
                dexopt: OnceLock::new(),
            }
        });
        DexCache { linker: self, dex, source, loader: self.loaders[source].loader, tables }
    }
}

impl<'a> DexCache<'_, 'a> {
    #[inline]
    pub fn class(self, index: TypeIdx) -> Answer<ClassId> {
        let find = || self.linker.try_class(self.loader, self.dex.descriptor(index));
        self.tables.types.get_or_compute(index.0 as usize, find)
    }

    /// `FindResolvedMethod`. A member that hidden-API rules deny looks absent.
    #[inline]
    pub fn method(self, index: MethodIdx) -> Answer<Method> {
        self.tables.methods.get_or_compute(index.0 as usize, || {
            Answer::of(|levels| {
                let class = self.class(self.dex.method_id(index).class).within(levels)?;
                if let Some(own) =
                    self.defines(class).then(|| self.linker.method_by_index(class, index)).flatten()
                {
                    return Ok(own);
                }
                let (name, key) = self.method_name(index);
                let method = self.linker.find_method_keyed(class, name, key).within(levels)?;
                self.may_use_method(class, method, levels).then_some(method).ok_or(Miss::Member)
            })
        })
    }

    /// `ResolveFieldJLS`. A member that hidden-API rules deny looks absent.
    #[inline]
    pub fn field(self, index: FieldIdx) -> Answer<Field> {
        self.tables.fields.get_or_compute(index.0 as usize, || {
            Answer::of(|levels| {
                let class = self.class(self.dex.field_id(index).class).within(levels)?;
                if let Some(own) =
                    self.defines(class).then(|| self.linker.field_by_index(class, index)).flatten()
                {
                    return Ok(own);
                }
                let field =
                    self.linker.find_field(class, MemberName::of_field(self.dex, index)).within(levels)?;
                self.may_use_field(field, levels).then_some(field).ok_or(Miss::Member)
            })
        })
    }

    /// Whether this dex file defines the class, whose members it then knows by their indices.
    fn defines(self, class: ClassId) -> bool {
        !class.is_array()
            && self.linker.loaders.source_of(class).is_some_and(|source| source.id == self.source)
    }

    /// A method's name and its key.
    #[inline]
    pub(super) fn method_name(self, index: MethodIdx) -> (MemberName<'a>, u32) {
        let name = MemberName::of_method(self.dex, index);
        let slot = match name.signature {
            Signature::Proto(_, proto) => self.tables.protos.get(proto.0 as usize),
            _ => None,
        };
        let hash = slot.map(|slot| slot.load(Relaxed)).filter(|&hash| hash != 0).unwrap_or_else(|| {
            let hash = name.signature.hash();
            slot.inspect(|slot| slot.store(hash, Relaxed));
            hash
        });
        (name, name.key_with(hash))
    }
}
