//! A class file's bytes and its constant pool (JVMS 4.4).

use std::cell::Cell;

use super::{ClassFileError, legal};
use crate::java::{DescriptorBuf, Mutf8};
use crate::limits::boot::MAX_NAME_REUSE;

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

/// The constant pool, and how the class that owns it is being checked.
pub(super) struct Pool<'a> {
    constants: Vec<Constant<'a>>,
    /// The class that is being defined, for messages.
    pub owner: Mutf8<'a>,
    trusted: bool,
    /// Bytes of text that may still be handed out; `None` once they ran out.
    allowance: Cell<Option<usize>>,
}

#[derive(Clone, Copy)]
enum Constant<'a> {
    Utf8(Mutf8<'a>),
    Class(u16),
    /// A String or a MethodType.
    Text(u16),
    NameAndType(u16, u16),
    /// A field's or method's class, and its NameAndType.
    Member(u16, u16),
    Other,
}

impl<'a> Pool<'a> {
    pub fn read(reader: &mut Reader<'a>, owner: Mutf8<'a>, trusted: bool) -> Result<Self, ClassFileError> {
        let allowance = Cell::new(Some(reader.0.len().saturating_mul(MAX_NAME_REUSE)));
        let mut pool = Self { constants: vec![Constant::Other], owner, trusted, allowance };
        let count = reader.u16()?.into();
        pool.require(count != 0, || pool.fault("Illegal constant pool size 0"))?;
        while pool.constants.len() < count {
            pool.read_constant(reader)?;
        }
        if !trusted {
            pool.constants.iter().try_for_each(|&constant| pool.check_references(constant))?;
            pool.check_class_names()?;
        }
        Ok(pool)
    }

    fn read_constant(&mut self, reader: &mut Reader<'a>) -> Result<(), ClassFileError> {
        let [tag] = reader.array()?;
        let constant = match tag {
            1 => {
                let length = reader.u16()?;
                let text = reader.bytes(length.into())?;
                let fault = || self.fault("Illegal UTF8 string in constant pool");
                self.require(legal::is_modified_utf8(text), fault)?;
                Constant::Utf8(Mutf8(text))
            }
            7 => Constant::Class(reader.u16()?),
            8 | 16 => Constant::Text(reader.u16()?),
            9..=11 => Constant::Member(reader.u16()?, reader.u16()?),
            12 => Constant::NameAndType(reader.u16()?, reader.u16()?),
            // MethodHandle.
            15 => reader.bytes(3).map(|_| Constant::Other)?,
            // Integer, Float, Dynamic, InvokeDynamic.
            3 | 4 | 17 | 18 => reader.bytes(4).map(|_| Constant::Other)?,
            // Long and Double take two places.
            5 | 6 => {
                self.constants.push(Constant::Other);
                reader.bytes(8).map(|_| Constant::Other)?
            }
            _ => return Err(self.malformed(&format!("Unknown constant tag {tag}"))),
        };
        self.constants.push(constant);
        Ok(())
    }

    fn check_references(&self, constant: Constant<'a>) -> Result<(), ClassFileError> {
        let refers = |index, is_right| {
            self.require(is_right, || self.fault(&format!("Invalid constant pool index {index}")))
        };
        let text = |index| refers(index, matches!(self.get(index), Constant::Utf8(_)));
        match constant {
            Constant::Class(index) | Constant::Text(index) => text(index),
            Constant::NameAndType(name, descriptor) => text(name).and(text(descriptor)),
            Constant::Member(class, member) => refers(class, matches!(self.get(class), Constant::Class(_)))
                .and(refers(member, matches!(self.get(member), Constant::NameAndType(..)))),
            Constant::Utf8(_) | Constant::Other => Ok(()),
        }
    }

    fn check_class_names(&self) -> Result<(), ClassFileError> {
        let mut names = self.constants.iter().filter_map(|constant| match *constant {
            Constant::Class(name) => self.text(name),
            _ => None,
        });
        match names.find(|name| !legal::is_class_name(name.0)) {
            Some(name) => Err(self.malformed(&format!("Illegal class name \"{name}\""))),
            None => Ok(()),
        }
    }

    fn get(&self, index: u16) -> Constant<'a> {
        self.constants.get(usize::from(index)).copied().unwrap_or(Constant::Other)
    }

    pub fn text(&self, index: u16) -> Option<Mutf8<'a>> {
        let Constant::Utf8(text) = self.get(index) else { return None };
        self.allowance.update(|left| left?.checked_sub(text.0.len()));
        self.allowance.get().and(Some(text))
    }

    pub fn class(&self, index: u16) -> Option<DescriptorBuf> {
        let Constant::Class(name) = self.get(index) else { return None };
        Some(DescriptorBuf([b"L", self.text(name)?.0, b";"].concat().into()))
    }

    /// A check that HotSpot spares the bootstrap loader's classes.
    pub fn require(&self, holds: bool, message: impl FnOnce() -> String) -> Result<(), ClassFileError> {
        if holds || self.trusted { Ok(()) } else { Err(ClassFileError::Malformed(message())) }
    }

    /// The usual form of HotSpot's messages.
    pub fn fault(&self, what: &str) -> String {
        format!("{what} in class file {}", self.owner)
    }

    /// The error for a fault, unless it only seems one because the allowance ran out.
    pub fn malformed(&self, what: &str) -> ClassFileError {
        match self.allowance.get() {
            Some(_) => ClassFileError::Malformed(self.fault(what)),
            None => ClassFileError::Limit(
                self.fault(&format!("names add up to over {MAX_NAME_REUSE} times the bytes")),
            ),
        }
    }
}
