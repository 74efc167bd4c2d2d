//! Dynamic symbols and their versions: what a library exports, and what it imports.

use bytes::Bytes;
use foldhash::{HashMap, HashSet};
use object::elf::{self, Sym32, Sym64, Verdaux, Verdef, Vernaux, Verneed, Versym, VersymIndex};
use object::read::elf::Sym;
use object::{LittleEndian as Le, Pod, ReadRef};

use super::hash::HashTable;
use super::headers::items;
use super::{Budget, Elf, HashStyle, Image, PastLimit, c_string, part};
use crate::limits::native as limits;

/// A name to look up in several libraries.
#[derive(Clone, Copy)]
pub struct SymbolName<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) gnu_hash: u32,
    version: Option<&'a [u8]>,
}

impl<'a> SymbolName<'a> {
    /// The default version of a symbol, as `dlsym` asks for it.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, gnu_hash: elf::gnu_hash(bytes), version: None }
    }
}

/// An undefined symbol that a relocation uses, and that is not weak.
pub struct Import {
    pub name: Bytes,
    version: Option<Bytes>,
    /// Which of [`Elf::version_sources`] had it when the library was linked.
    pub source: Option<usize>,
}

impl Import {
    /// Its name, with its version for a linker that knows of versions.
    pub fn symbol(&self, versioned: bool) -> SymbolName<'_> {
        SymbolName { version: self.version.as_deref().filter(|_| versioned), ..SymbolName::new(&self.name) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Symbol {
    name: u32,
    bind: elf::SymbolBind,
    /// `None` if it is undefined.
    pub address: Option<u64>,
}

pub(super) struct Symbols {
    is_64_bit: bool,
    table: Bytes,
    pub strings: Bytes,
    /// `DT_VERSYM`.
    versions: Bytes,
    defined_versions: HashMap<Bytes, elf::VersionIndex>,
    /// The one that bionic prefers comes first.
    hash_tables: Vec<HashTable>,
}

/// `DT_VERNEED`.
#[derive(Default)]
pub(super) struct NeededVersions {
    pub sources: Vec<String>,
    by_index: HashMap<elf::VersionIndex, (Bytes, usize)>,
}

/// Up to `count` records, each with the bytes from its start, and linked to the next by a distance.
fn linked<T: Pod>(data: &[u8], count: u64, next: fn(&T) -> u32) -> impl Iterator<Item = (&T, &[u8])> {
    fn record<T: Pod>(data: &[u8]) -> Option<(&T, &[u8])> {
        Some((data.read_at(0).ok()?, data))
    }
    let following = move |&(last, data): &(&T, _)| match next(last) {
        0 => None,
        distance => record(part(data, distance.into(), u64::MAX)),
    };
    std::iter::successors(record(data), following).take(count.try_into().unwrap_or(usize::MAX))
}

impl Symbols {
    pub fn new(image: &Image, budget: &mut Budget) -> Result<Self, PastLimit> {
        let tables = [HashStyle::Gnu, HashStyle::Sysv].map(|style| HashTable::read(image, style));
        let mut symbols = Self {
            is_64_bit: image.header.is_64_bit(),
            table: image.shared_table(elf::DT_SYMTAB),
            strings: image.shared_table(elf::DT_STRTAB),
            versions: image.shared_table(elf::DT_VERSYM),
            defined_versions: HashMap::default(),
            hash_tables: tables.into_iter().flatten().collect(),
        };
        symbols.hash_tables.iter().try_for_each(|table| table.check_chains(budget))?;
        let count = image.dynamic(elf::DT_VERDEFNUM).unwrap_or(0);
        for (version, data) in linked::<Verdef<Le>>(image.table(elf::DT_VERDEF), count, |v| v.vd_next.get(Le))
        {
            let names_the_file = version.vd_flags.get(Le).contains(elf::VER_FLG_BASE);
            if !names_the_file && let Ok(aux) = data.read_at::<Verdaux<Le>>(version.vd_aux.get(Le).into()) {
                let name = budget.name(&symbols.strings, aux.vda_name.get(Le).into())?;
                symbols.defined_versions.entry(name).or_insert(version.vd_ndx.get(Le));
            }
        }
        Ok(symbols)
    }

    pub fn needed_versions(&self, image: &Image, budget: &mut Budget) -> Result<NeededVersions, PastLimit> {
        let mut needed = NeededVersions::default();
        let count = image.dynamic(elf::DT_VERNEEDNUM).unwrap_or(0).min(limits::DEPENDENCIES as u64 + 1);
        for (file, data) in linked::<Verneed<Le>>(image.table(elf::DT_VERNEED), count, |v| v.vn_next.get(Le))
        {
            let data = part(data, file.vn_aux.get(Le).into(), u64::MAX);
            for (version, _) in
                linked::<Vernaux<Le>>(data, file.vn_cnt.get(Le).into(), |v| v.vna_next.get(Le))
            {
                let name = budget.name(&self.strings, version.vna_name.get(Le).into())?;
                needed.by_index.insert(version.vna_other.get(Le), (name, needed.sources.len()));
            }
            needed.sources.push(budget.text(&self.strings, file.vn_file.get(Le).into())?);
        }
        Ok(needed)
    }

    pub fn imports(
        &self,
        image: &Image,
        versions: &NeededVersions,
        budget: &mut Budget,
    ) -> Result<Vec<Import>, PastLimit> {
        let mut seen = HashSet::default();
        let mut imports = Vec::new();
        for index in image.relocations().map(|relocation| relocation.symbol).filter(|&index| index != 0) {
            let required = |symbol: &Symbol| symbol.address.is_none() && symbol.bind == elf::STB_GLOBAL;
            if let Some(symbol) = self.get(index).filter(required)
                && seen.insert(index)
            {
                let version = self.version(index).and_then(|version| versions.by_index.get(&version.index()));
                let (version, source) = version.cloned().unzip();
                budget.spend(version.as_ref().map_or(0, Bytes::len))?;
                imports.push(Import {
                    name: budget.name(&self.strings, symbol.name.into())?,
                    version,
                    source,
                });
            }
        }
        Ok(imports)
    }

    pub fn get(&self, index: u32) -> Option<Symbol> {
        fn widen<S: Sym<Endian = Le>>(table: &[u8], index: u32) -> Option<Symbol> {
            let symbol: &S = items(table).get(index as usize)?;
            let address = (symbol.st_shndx(Le) != elf::SHN_UNDEF).then(|| symbol.st_value(Le).into());
            Some(Symbol { name: symbol.st_name(Le), bind: symbol.st_bind(), address })
        }
        if self.is_64_bit {
            widen::<Sym64<Le>>(&self.table, index)
        } else {
            widen::<Sym32<Le>>(&self.table, index)
        }
    }

    fn version(&self, index: u32) -> Option<VersymIndex> {
        items::<Versym<Le>>(&self.versions).get(index as usize).map(|version| version.0.get(Le))
    }

    /// The string table from the name of a symbol on, if other libraries can see that symbol.
    fn exported_name(&self, index: u32) -> Option<&[u8]> {
        let symbol = self.get(index)?;
        let visible = symbol.address.is_some() && matches!(symbol.bind, elf::STB_GLOBAL | elf::STB_WEAK);
        visible.then(|| part(&self.strings, symbol.name.into(), u64::MAX))
    }

    /// bionic's check_symbol_version: a library that lacks the wanted version offers its plain symbols.
    fn has_version(&self, index: u32, wanted: Option<&[u8]>) -> bool {
        self.version(index).is_none_or(|version| match wanted {
            None => !version.is_hidden(),
            Some(name) => version.index() == *self.defined_versions.get(name).unwrap_or(&elf::VER_NDX_GLOBAL),
        })
    }
}

impl Elf {
    pub fn has_hash_table(&self, style: HashStyle) -> bool {
        self.symbols.hash_tables.iter().any(|table| table.style == style)
    }

    /// Whether a lookup of `name` ends in this library.
    pub fn exports(&self, name: &SymbolName<'_>) -> bool {
        let symbols = &self.symbols;
        symbols.hash_tables.iter().take(1).flat_map(|table| table.candidates(name)).any(|index| {
            let rest = symbols.exported_name(index).and_then(|text| text.strip_prefix(name.bytes));
            rest.is_some_and(|rest| rest.first() == Some(&0)) && symbols.has_version(index, name.version)
        })
    }

    /// The exports that are named for a Java method, in no particular order.
    pub fn jni_exports(&self) -> impl Iterator<Item = &[u8]> {
        let indices = self.symbols.hash_tables.iter().take(1).flat_map(HashTable::symbols);
        let names = indices.filter_map(|index| self.symbols.exported_name(index));
        names
            .filter(|text| text.starts_with(b"Java_"))
            .map(|text| c_string(part(text, 0, limits::JNI_TEXT as u64)))
    }
}
