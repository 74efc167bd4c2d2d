//! Dynamic relocations in each encoding that bionic applies: plain, Android's packed form, and RELR.

use object::LittleEndian as Le;
use object::elf::{self, DynamicTag, FileHeader32, FileHeader64};
use object::read::elf::{Crel, FileHeader, RelrIterator};

use super::headers::items;
use super::{Image, part};

/// One place that the linker fills in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Relocation {
    pub address: u64,
    pub kind: u32,
    /// 0 for none.
    pub symbol: u32,
    /// `None` if the place itself holds it.
    pub addend: Option<i64>,
}

impl Image {
    /// All but RELR, in the order in which they are applied.
    pub(super) fn relocations(&self) -> Box<dyn Iterator<Item = Relocation> + '_> {
        match self.header.is_64_bit() {
            true => Box::new(self.packed().chain(self.plain::<FileHeader64<Le>>())),
            false => Box::new(self.packed().chain(self.plain::<FileHeader32<Le>>())),
        }
    }

    /// The places, listed in a RELR table, that hold a pointer into the library.
    pub(super) fn relative_places(&self) -> Box<dyn Iterator<Item = u64> + '_> {
        let table = match self.sized(elf::DT_RELR, elf::DT_RELRSZ) {
            [] => self.sized(elf::DT_ANDROID_RELR, elf::DT_ANDROID_RELRSZ),
            table => table,
        };
        match self.header.is_64_bit() {
            true => Box::new(RelrIterator::<FileHeader64<Le>>::new(Le, items(table))),
            false => Box::new(RelrIterator::<FileHeader32<Le>>::new(Le, items(table)).map(u64::from)),
        }
    }

    /// How many relocations the packed table claims; a group of any size can take a few bytes.
    pub(super) fn packed_count(&self) -> usize {
        self.packed().remaining.try_into().unwrap_or(usize::MAX)
    }

    /// Looks for the type that a compiler emits for a shared library's own `thread_local`.
    pub(super) fn tls_relocation(&self) -> Option<u32> {
        self.segments_of(elf::PT_TLS).next()?;
        let kind = match self.header.machine {
            elf::EM_AARCH64 => elf::R_AARCH64_TLSDESC,
            elf::EM_ARM => elf::R_ARM_TLS_DTPMOD32,
            elf::EM_386 => elf::R_386_TLS_DTPMOD32,
            elf::EM_X86_64 => elf::R_X86_64_DTPMOD64,
            _ => return None,
        };
        self.relocations().map(|relocation| relocation.kind).find(|&found| found == kind.0)
    }

    fn sized(&self, tag: DynamicTag, size: DynamicTag) -> &[u8] {
        part(self.table(tag), 0, self.dynamic(size).unwrap_or(0))
    }

    fn packed(&self) -> Packed<'_> {
        match self.sized(elf::DT_ANDROID_RELA, elf::DT_ANDROID_RELASZ) {
            [] => {
                Packed::new(self.sized(elf::DT_ANDROID_REL, elf::DT_ANDROID_RELSZ), self.word_size(), false)
            }
            table => Packed::new(table, self.word_size(), true),
        }
    }

    fn plain<E: FileHeader<Endian = Le>>(&self) -> impl Iterator<Item = Relocation> {
        let plt_has_addends = self.dynamic(elf::DT_PLTREL) == u64::try_from(elf::DT_RELA.0).ok();
        let tables = [
            (self.sized(elf::DT_RELA, elf::DT_RELASZ), true),
            (self.sized(elf::DT_REL, elf::DT_RELSZ), false),
            (self.sized(elf::DT_JMPREL, elf::DT_PLTRELSZ), plt_has_addends),
        ];
        tables.into_iter().flat_map(|(table, has_addends)| {
            let (with, without) = if has_addends { (table, &[][..]) } else { (&[][..], table) };
            let with = items::<E::Rela>(with).iter().map(|item| Crel::from_rela(item, Le, false));
            let without = items::<E::Rel>(without).iter().map(|item| Crel::from_rel(item, Le));
            with.chain(without).map(move |item| Relocation {
                address: item.r_offset,
                kind: item.r_type.0,
                symbol: item.r_sym,
                addend: has_addends.then_some(item.r_addend),
            })
        })
    }
}

/// The `APS2` format: signed LEB128 numbers, in groups whose members may share fields.
#[derive(Default)]
struct Packed<'a> {
    data: object::Bytes<'a>,
    word_size: usize,
    has_addends: bool,
    remaining: u64,
    left_in_group: u64,
    group_flags: u64,
    group_step: u64,
    address: u64,
    info: u64,
    addend: u64,
}

impl<'a> Packed<'a> {
    const SHARED_INFO: u64 = 1;
    const SHARED_STEP: u64 = 2;
    const SHARED_ADDEND: u64 = 4;
    const ADDENDS: u64 = 8;

    fn new(table: &'a [u8], word_size: usize, has_addends: bool) -> Self {
        let data = object::Bytes(table.strip_prefix(b"APS2").unwrap_or_default());
        let mut packed = Self { data, word_size, has_addends, ..Self::default() };
        packed.remaining = packed.number().unwrap_or(0);
        packed.address = packed.number().unwrap_or(0);
        packed
    }

    fn number(&mut self) -> Option<u64> {
        self.data.read_sleb128().ok().map(|number| number as u64)
    }

    fn has(&self, flag: u64) -> bool {
        self.group_flags & flag != 0
    }

    /// Reads the fields that the group shares, or those that it does not.
    fn read_fields(&mut self, shared: bool) -> Option<()> {
        if self.has(Self::SHARED_STEP) == shared {
            self.group_step = self.number()?;
        }
        if self.has(Self::SHARED_INFO) == shared {
            self.info = self.number()?;
        }
        if !self.has(Self::ADDENDS) {
            self.addend = 0;
        } else if self.has(Self::SHARED_ADDEND) == shared {
            self.addend = self.addend.wrapping_add(self.number()?);
        }
        Some(())
    }
}

impl Iterator for Packed<'_> {
    type Item = Relocation;

    fn next(&mut self) -> Option<Relocation> {
        self.remaining = self.remaining.checked_sub(1)?;
        while self.left_in_group == 0 {
            (self.left_in_group, self.group_flags) = (self.number()?, self.number()?);
            self.read_fields(true)?;
        }
        self.left_in_group -= 1;
        self.read_fields(false)?;
        self.address = self.address.wrapping_add(self.group_step);
        let (address, kind, symbol) = match self.word_size {
            8 => (self.address, self.info as u32, (self.info >> 32) as u32),
            _ => (u64::from(self.address as u32), self.info as u8 as u32, self.info as u32 >> 8),
        };
        Some(Relocation { address, kind, symbol, addend: self.has_addends.then_some(self.addend as i64) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packed_groups_share_fields() {
        #[rustfmt::skip]
        let table = [
            b'A', b'P', b'S', b'2', 3, 0x10, // three relocations, counting from 0x10
            2, 1 | 2 | 8, 8, 23, 5, 0x7f,    // two with step 8 and type 23, whose addends are 5 and 5 - 1
            1, 0, 4, 0x95, 0x04,             // one, 4 further on, of type 21 for symbol 2
        ];
        let relocation =
            |address, kind, symbol, addend| Relocation { address, kind, symbol, addend: Some(addend) };
        let expected = [relocation(0x18, 23, 0, 5), relocation(0x20, 23, 0, 4), relocation(0x24, 21, 2, 0)];
        assert_eq!(Packed::new(&table, 4, true).collect::<Vec<_>>(), expected);
        assert_eq!(Packed::new(&table[..14], 4, true).count(), 2);
    }
}
