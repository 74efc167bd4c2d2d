//! The tables that switches and `fill-array-data` keep among the instructions.

use super::Instruction;
use crate::dex::CodeItem;

/// A payload's kind, whose value is its first code unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
pub enum PayloadKind {
    PackedSwitch = 0x100,
    SparseSwitch = 0x200,
    ArrayData = 0x300,
}

impl PayloadKind {
    #[inline]
    pub(super) fn of(unit: u16) -> Option<Self> {
        match unit {
            _ if unit & 0xff != 0 => None,
            0x100 => Some(Self::PackedSwitch),
            0x200 => Some(Self::SparseSwitch),
            0x300 => Some(Self::ArrayData),
            _ => None,
        }
    }
}

/// The cases of a switch.
#[derive(Clone, Copy, Debug)]
pub struct Switch<'a> {
    pc: u32,
    is_packed: bool,
    /// Only the first, if packed.
    keys: &'a [[u8; 4]],
    offsets: &'a [[u8; 4]],
}

impl<'a> Switch<'a> {
    /// Each case's key and target pc.
    pub fn cases(self) -> impl ExactSizeIterator<Item = (i32, u32)> + Clone + 'a {
        (0..self.offsets.len()).map(move |case| (self.key(case), self.case_target(case)))
    }

    /// Where `value` leads; `None` for the default, which is the next instruction.
    pub fn target(self, value: i32) -> Option<u32> {
        let case = if self.is_packed {
            usize::try_from(i64::from(value) - i64::from(self.key(0))).ok()?
        } else {
            self.keys.binary_search_by_key(&value, |&key| i32::from_le_bytes(key)).ok()?
        };
        (case < self.offsets.len()).then(|| self.case_target(case))
    }

    fn key(self, case: usize) -> i32 {
        let (position, step) = if self.is_packed { (0, case as i32) } else { (case, 0) };
        i32::from_le_bytes(self.keys[position]).wrapping_add(step)
    }

    fn case_target(self, case: usize) -> u32 {
        self.pc.wrapping_add(u32::from_le_bytes(self.offsets[case]))
    }
}

/// The elements that `fill-array-data` stores.
#[derive(Clone, Copy, Debug)]
pub struct ArrayData<'a> {
    /// Bytes for each element.
    pub width: u16,
    pub count: u32,
    /// The elements, little-endian.
    pub bytes: &'a [u8],
}

impl<'a> CodeItem<'a> {
    /// The payload of the switch `instruction`; `None` if it is not one, or is cut off.
    pub fn switch(&self, instruction: Instruction) -> Option<Switch<'a>> {
        let header = self.instruction(instruction.target());
        let count = usize::from(header.unit(1));
        let (is_packed, key_count) = match header.payload_kind()? {
            PayloadKind::PackedSwitch => (true, 1),
            PayloadKind::SparseSwitch => (false, count),
            PayloadKind::ArrayData => return None,
        };
        let words = self.units.get(header.pc as usize + 2..)?.as_flattened().as_chunks().0;
        let (keys, offsets) = words.get(..key_count + count)?.split_at(key_count);
        Some(Switch { pc: instruction.pc, is_packed, keys, offsets })
    }

    /// The payload of the `fill-array-data` `instruction`; `None` if it is not one, or is cut off.
    pub fn array_data(&self, instruction: Instruction) -> Option<ArrayData<'a>> {
        let header = self.instruction(instruction.target());
        header.payload_kind().filter(|&kind| kind == PayloadKind::ArrayData)?;
        let (width, count) = (header.unit(1), u32::from(header.unit(2)) | u32::from(header.unit(3)) << 16);
        let length = usize::from(width).checked_mul(count as usize)?;
        let bytes = self.units.get(header.pc as usize + 4..)?.as_flattened().get(..length)?;
        Some(ArrayData { width, count, bytes })
    }
}
