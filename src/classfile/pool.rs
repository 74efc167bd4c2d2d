//! A class file's bytes and its constant pool (JVMS 4.4).

use super::ClassFileError;
use crate::java::{DescriptorBuf, Mutf8};

/// The unread rest of a class file.
pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8], ClassFileError> {
        self.0.split_off(..count).ok_or(ClassFileError::Truncated)
    }

    pub fn u16(&mut self) -> Result<u16, ClassFileError> {
        self.array().map(u16::from_be_bytes)
    }

    pub fn u32(&mut self) -> Result<u32, ClassFileError> {
        self.array().map(u32::from_be_bytes)
    }

    /// A 16-bit count, then that many items.
    pub fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T, ClassFileError>,
    ) -> Result<Vec<T>, ClassFileError> {
        (0..self.u16()?).map(|_| item(self)).collect()
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], ClassFileError> {
        let (array, rest) = self.0.split_first_chunk().ok_or(ClassFileError::Truncated)?;
        self.0 = rest;
        Ok(*array)
    }
}

/// The constants that name things, and the class that is being defined, for messages.
pub(super) struct Pool<'a> {
    constants: Vec<Constant<'a>>,
    owner: Mutf8<'a>,
}

#[derive(Clone, Copy)]
enum Constant<'a> {
    Utf8(Mutf8<'a>),
    Class(u16),
    Other,
}

impl<'a> Pool<'a> {
    pub fn read(reader: &mut Reader<'a>, owner: Mutf8<'a>) -> Result<Self, ClassFileError> {
        let mut pool = Self { constants: vec![Constant::Other], owner };
        let count = reader.u16()?.into();
        if count == 0 {
            return Err(pool.malformed("Illegal constant pool size 0"));
        }
        while pool.constants.len() < count {
            pool.read_constant(reader)?;
        }
        for constant in &pool.constants {
            if let Constant::Class(name) = *constant {
                pool.utf8(name, "")?;
            }
        }
        Ok(pool)
    }

    fn read_constant(&mut self, reader: &mut Reader<'a>) -> Result<(), ClassFileError> {
        let [tag] = reader.array()?;
        let (constant, unread) = match tag {
            1 => {
                let length = reader.u16()?;
                (Constant::Utf8(Mutf8(reader.bytes(length.into())?)), 0)
            }
            7 => (Constant::Class(reader.u16()?), 0),
            // String, MethodType.
            8 | 16 => (Constant::Other, 2),
            // MethodHandle.
            15 => (Constant::Other, 3),
            // Integer, Float, member references, NameAndType, Dynamic, InvokeDynamic.
            3 | 4 | 9..=12 | 17 | 18 => (Constant::Other, 4),
            // Long and Double take two places.
            5 | 6 => {
                self.constants.push(Constant::Other);
                (Constant::Other, 8)
            }
            _ => return Err(self.malformed(&format!("Unknown constant tag {tag}"))),
        };
        self.constants.push(constant);
        reader.bytes(unread).map(drop)
    }

    /// `role` is what HotSpot's message says after the index.
    pub fn utf8(&self, index: u16, role: &str) -> Result<Mutf8<'a>, ClassFileError> {
        self.text(index).ok_or_else(|| self.malformed(&format!("Invalid constant pool index {index}{role}")))
    }

    pub fn text(&self, index: u16) -> Option<Mutf8<'a>> {
        match self.constants.get(usize::from(index))? {
            Constant::Utf8(text) => Some(*text),
            _ => None,
        }
    }

    pub fn class(&self, index: u16) -> Option<DescriptorBuf> {
        match self.constants.get(usize::from(index))? {
            Constant::Class(name) => Some(DescriptorBuf([b"L", self.text(*name)?.0, b";"].concat().into())),
            _ => None,
        }
    }

    pub fn malformed(&self, fault: &str) -> ClassFileError {
        ClassFileError::Malformed(format!("{fault} in class file {}", self.owner))
    }
}
