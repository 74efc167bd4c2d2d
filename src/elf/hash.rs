//! The two symbol hash tables. A symbol that its table does not lead to is not exported.
//!
//! The `object` crate searches these only together with section headers, which bionic does without.

use bytes::Bytes;
use object::{LittleEndian as Le, U32, elf};

use super::headers::items;
use super::{Budget, Image, PastLimit, SymbolName};
use crate::limits::native as limits;

/// Which table a lookup uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HashStyle {
    /// `DT_HASH`.
    Sysv,
    /// `DT_GNU_HASH`.
    Gnu,
}

pub(super) struct HashTable {
    pub style: HashStyle,
    /// `DT_GNU_HASH` leaves out the symbols before this one.
    first_symbol: u32,
    buckets: Bytes,
    chains: Bytes,
}

fn word(table: &[u8], index: u32) -> Option<u32> {
    items::<U32<Le>>(table).get(index as usize).map(|word| word.get(Le))
}

impl HashTable {
    /// The table of that style, if the file has one with any bucket.
    pub fn read(image: &Image, style: HashStyle) -> Option<Self> {
        let mut table = image.shared_table(match style {
            HashStyle::Sysv => elf::DT_HASH,
            HashStyle::Gnu => elf::DT_GNU_HASH,
        });
        let bucket_count = word(&table, 0).filter(|&count| count != 0)?;
        // The Bloom filter only saves time, so it is stepped over.
        let (first_symbol, header_size) = match style {
            HashStyle::Sysv => (0, 8),
            HashStyle::Gnu => (word(&table, 1)?, 16 + u64::from(word(&table, 2)?) * image.word_size() as u64),
        };
        let mut take = |size: u64| (size <= table.len() as u64).then(|| table.split_to(size as usize));
        take(header_size)?;
        let buckets = take(u64::from(bucket_count) * 4)?;
        Some(Self { style, first_symbol, buckets, chains: table })
    }

    /// Makes sure, once, that no lookup can take long.
    pub fn check_chains(&self, budget: &mut Budget) -> Result<(), PastLimit> {
        (0..self.bucket_count()).try_for_each(|bucket| {
            match self.chain(bucket).take(limits::HASH_CHAIN + 1).count() {
                length if length > limits::HASH_CHAIN => Err(PastLimit::HashChain),
                length => budget.spend(length),
            }
        })
    }

    /// The indices of the symbols that may have `name`.
    pub fn candidates(&self, name: &SymbolName<'_>) -> impl Iterator<Item = u32> {
        let hash = match self.style {
            HashStyle::Sysv => elf::hash(name.bytes),
            HashStyle::Gnu => name.gnu_hash,
        };
        self.chain(hash % self.bucket_count()).filter(move |&symbol| {
            self.style == HashStyle::Sysv || self.link(symbol).is_some_and(|stored| stored | 1 == hash | 1)
        })
    }

    /// The index of every symbol in the table.
    pub fn symbols(&self) -> impl Iterator<Item = u32> {
        (0..self.bucket_count()).flat_map(|bucket| self.chain(bucket))
    }

    fn bucket_count(&self) -> u32 {
        (self.buckets.len() / 4) as u32
    }

    /// A symbol's word in the chains: the next symbol, or for GNU its hash and a stop bit.
    fn link(&self, symbol: u32) -> Option<u32> {
        word(&self.chains, symbol.checked_sub(self.first_symbol)?)
    }

    fn chain(&self, bucket: u32) -> impl Iterator<Item = u32> {
        let next = |&symbol: &u32| match (self.style, self.link(symbol)?) {
            (HashStyle::Sysv, next) => Some(next),
            (HashStyle::Gnu, hash) => symbol.checked_add(1).filter(|_| hash & 1 == 0),
        };
        std::iter::successors(word(&self.buckets, bucket), next).take_while(|&symbol| symbol != 0)
    }
}
