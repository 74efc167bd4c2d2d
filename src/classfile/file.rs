//! A class file's declarations (JVMS 4.1), checked in the order of HotSpot's ClassFileParser.

use std::hash::Hash;

use foldhash::HashSet;

use super::member::{Member, MemberParser, attribute};
use super::pool::{Pool, Reader};
use super::{ClassFileError, JavaRelease};
use crate::java::{AccessFlags, Descriptor, DescriptorBuf};

const MAGIC: u32 = 0xcafe_babe;
const CLASS_FLAGS: u16 = 0x7631;
/// ACC_SUPER, which has no meaning for linking and no place in a dex file.
const SUPER: AccessFlags = AccessFlags::SYNCHRONIZED;

/// Who defines a class.
#[derive(Clone, Copy, Debug)]
pub enum Definer {
    /// The boot loader, whose classes are taken on trust.
    Boot,
    /// Any other loader in a JVM of this release.
    Jvm(JavaRelease),
}

/// What a class file declares. Flags are as a dex file would have them.
#[derive(Debug)]
pub struct ClassFile<'a> {
    pub flags: AccessFlags,
    pub superclass: Option<DescriptorBuf>,
    pub interfaces: Vec<DescriptorBuf>,
    pub fields: Vec<Member<'a>>,
    pub methods: Vec<Member<'a>>,
    /// Present if the class is sealed.
    pub permitted_subclasses: Option<Vec<DescriptorBuf>>,
}

impl<'a> ClassFile<'a> {
    /// Reads the file as a JVM does when it defines the class `requested`.
    pub fn parse(
        bytes: &'a [u8],
        requested: Descriptor<'a>,
        definer: Definer,
    ) -> Result<Self, ClassFileError> {
        let mut reader = Reader(bytes);
        let (magic, minor, major) = (reader.u32()?, reader.u16()?, reader.u16()?);
        if magic != MAGIC {
            return Err(ClassFileError::BadMagic(magic));
        }
        if let Definer::Jvm(jvm) = definer {
            jvm.accept(major, minor)?;
        }
        let name = requested.internal_name().unwrap_or_default();
        let pool = Pool::read(&mut reader, name, matches!(definer, Definer::Boot))?;
        Parser { reader, pool, requested, release: JavaRelease::of_major(major) }.class()
    }
}

struct Parser<'a> {
    reader: Reader<'a>,
    pool: Pool<'a>,
    requested: Descriptor<'a>,
    release: JavaRelease,
}

impl<'a> Parser<'a> {
    fn class(mut self) -> Result<ClassFile<'a>, ClassFileError> {
        let (flags, this, superclass) = (self.reader.u16()?, self.reader.u16()?, self.reader.u16()?);
        let flags = self.class_flags(flags)?;
        self.check_name(this)?;
        let (superclass, interfaces) = (self.superclass(superclass)?, self.interfaces()?);

        let pool = &self.pool;
        let members = MemberParser { pool, in_interface: flags.is_interface(), release: self.release };
        let fields = distinct(self.reader.list(|reader| members.field(reader))?, "field", pool)?;
        let methods = distinct(self.reader.list(|reader| members.method(reader))?, "method", pool)?;
        let permitted_subclasses = self.permitted_subclasses(flags)?;

        let pool = &self.pool;
        pool.require(self.reader.0.is_empty(), || {
            format!("Extra bytes at the end of class file {}", pool.owner)
        })?;
        let extends_object = superclass.as_ref().is_some_and(|class| class.get() == Descriptor::OBJECT);
        pool.require(extends_object || !flags.is_interface(), || {
            pool.fault("Interfaces must have java.lang.Object as superclass")
        })?;
        Ok(ClassFile { flags, superclass, interfaces, fields, methods, permitted_subclasses })
    }

    fn class_flags(&self, bits: u16) -> Result<AccessFlags, ClassFileError> {
        let mut flags = AccessFlags::from_bits_retain((bits & CLASS_FLAGS).into());
        if flags.is_interface() && self.release < JavaRelease::EXPLICIT_ABSTRACT {
            flags |= AccessFlags::ABSTRACT;
        }
        let legal = if flags.is_abstract() { !flags.is_final() } else { !flags.is_interface() };
        self.pool.require(legal, || {
            format!("Illegal class modifiers in class {}: 0x{:X}", self.pool.owner, flags.bits())
        })?;
        Ok(flags - SUPER)
    }

    fn check_name(&self, index: u16) -> Result<(), ClassFileError> {
        match self.pool.class(index) {
            None => Err(self.pool.malformed(&format!("Invalid this class index {index} in constant pool"))),
            Some(defined) if defined.get() != self.requested => Err(ClassFileError::WrongName(defined)),
            Some(_) => Ok(()),
        }
    }

    fn superclass(&self, index: u16) -> Result<Option<DescriptorBuf>, ClassFileError> {
        match self.pool.class(index) {
            None if index != 0 || self.requested != Descriptor::OBJECT => {
                Err(self.pool.malformed(&format!("Invalid superclass index {index}")))
            }
            superclass => Ok(superclass),
        }
    }

    fn interfaces(&mut self) -> Result<Vec<DescriptorBuf>, ClassFileError> {
        let interfaces = class_list(&mut self.reader, &self.pool, |index| {
            format!("Interface name has bad constant pool index {index}")
        })?;
        if let Some(interface) = duplicate(&interfaces, |interface| interface.get()) {
            let name = interface.get().internal_name().unwrap_or_default();
            return Err(self.pool.malformed(&format!("Duplicate interface name \"{name}\"")));
        }
        Ok(interfaces)
    }

    fn permitted_subclasses(
        &mut self,
        flags: AccessFlags,
    ) -> Result<Option<Vec<DescriptorBuf>>, ClassFileError> {
        let bad_name = "Attribute name has bad constant pool index";
        let found = attribute(&mut self.reader, &self.pool, "PermittedSubclasses", bad_name)?;
        let Some(list) = found.filter(|_| self.release >= JavaRelease::SEALED_CLASSES) else {
            return Ok(None);
        };
        self.pool
            .require(!flags.is_final(), || self.pool.fault("PermittedSubclasses attribute in final class"))?;
        let fault = |index| format!("Permitted subclass class_info_index {index} has bad constant type");
        class_list(&mut Reader(list), &self.pool, fault).map(Some)
    }
}

fn class_list(
    reader: &mut Reader<'_>,
    pool: &Pool<'_>,
    fault: impl Fn(u16) -> String,
) -> Result<Vec<DescriptorBuf>, ClassFileError> {
    reader.list(|reader| {
        let index = reader.u16()?;
        pool.class(index).ok_or_else(|| pool.malformed(&fault(index)))
    })
}

fn distinct<'a>(
    members: Vec<Member<'a>>,
    kind: &str,
    pool: &Pool<'_>,
) -> Result<Vec<Member<'a>>, ClassFileError> {
    match duplicate(&members, |member| (member.name, member.descriptor)) {
        Some(Member { name, descriptor, .. }) => {
            Err(pool.malformed(&format!("Duplicate {kind} name \"{name}\" with signature \"{descriptor}\"")))
        }
        None => Ok(members),
    }
}

fn duplicate<'a, T, K: Eq + Hash>(items: &'a [T], key: impl Fn(&'a T) -> K) -> Option<&'a T> {
    let mut seen = HashSet::default();
    items.iter().find(|item| !seen.insert(key(item)))
}
