//! A class file's declarations (JVMS 4.1), checked in the order of HotSpot's ClassFileParser.

use std::hash::Hash;

use foldhash::HashSet;

use super::pool::{Pool, Reader};
use super::{ClassFileError, JavaRelease};
use crate::java::{AccessFlags, Descriptor, DescriptorBuf, Mutf8};

const MAGIC: u32 = 0xcafe_babe;
/// ACC_SUPER, which has no meaning for linking and no place in a dex file.
const SUPER: AccessFlags = AccessFlags::SYNCHRONIZED;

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

/// A field or method.
#[derive(Debug)]
pub struct Member<'a> {
    pub flags: AccessFlags,
    pub name: Mutf8<'a>,
    pub descriptor: Mutf8<'a>,
}

impl<'a> ClassFile<'a> {
    /// Reads the file as `jvm` does when it defines the class `requested`.
    pub fn parse(
        bytes: &'a [u8],
        requested: Descriptor<'a>,
        jvm: JavaRelease,
    ) -> Result<Self, ClassFileError> {
        let mut reader = Reader(bytes);
        let (magic, minor, major) = (reader.u32()?, reader.u16()?, reader.u16()?);
        if magic != MAGIC {
            return Err(ClassFileError::BadMagic(magic));
        }
        let release = jvm.accept(major, minor)?;
        let pool = Pool::read(&mut reader, requested.internal_name().unwrap_or_default())?;
        Parser { reader, pool, requested, release }.class()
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
        let class = ClassFile {
            flags,
            superclass: self.superclass(superclass)?,
            interfaces: self.interfaces()?,
            fields: self.members(MemberKind::Field)?,
            methods: self.members(MemberKind::Method)?,
            permitted_subclasses: self.permitted_subclasses(flags)?,
        };
        if !self.reader.0.is_empty() {
            return Err(ClassFileError::Malformed(format!(
                "Extra bytes at the end of class file {}",
                self.name()
            )));
        }
        if flags.is_interface()
            && class.superclass.as_ref().is_some_and(|class| class.get() != Descriptor::OBJECT)
        {
            return Err(self.pool.malformed("Interfaces must have java.lang.Object as superclass"));
        }
        Ok(class)
    }

    fn name(&self) -> Mutf8<'a> {
        self.requested.internal_name().unwrap_or_default()
    }

    fn class_flags(&self, bits: u16) -> Result<AccessFlags, ClassFileError> {
        const RECOGNIZED: u16 = 0x7631;
        let mut flags = AccessFlags::from_bits_retain((bits & RECOGNIZED).into());
        if flags.is_interface() && self.release < JavaRelease::EXPLICIT_ABSTRACT {
            flags |= AccessFlags::ABSTRACT;
        }
        if flags.is_abstract() && flags.is_final() || flags.is_interface() && !flags.is_abstract() {
            let text = format!("Illegal class modifiers in class {}: 0x{:X}", self.name(), flags.bits());
            return Err(ClassFileError::Malformed(text));
        }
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
        let interfaces =
            class_list(&mut self.reader, &self.pool, "Interface name has bad constant pool index")?;
        if let Some(interface) = duplicate(&interfaces, |interface| interface.get()) {
            let name = interface.get().internal_name().unwrap_or_default();
            return Err(self.pool.malformed(&format!("Duplicate interface name \"{name}\"")));
        }
        Ok(interfaces)
    }

    fn members(&mut self, kind: MemberKind) -> Result<Vec<Member<'a>>, ClassFileError> {
        let members = self.reader.list(|reader| match kind {
            MemberKind::Field => field(reader, &self.pool),
            MemberKind::Method => method(reader, &self.pool),
        })?;
        if let Some(Member { name, descriptor, .. }) =
            duplicate(&members, |member| (member.name, member.descriptor))
        {
            let fault = format!("Duplicate {} name \"{name}\" with signature \"{descriptor}\"", kind.noun());
            return Err(self.pool.malformed(&fault));
        }
        Ok(members)
    }

    fn permitted_subclasses(
        &mut self,
        flags: AccessFlags,
    ) -> Result<Option<Vec<DescriptorBuf>>, ClassFileError> {
        let attribute = attribute(&mut self.reader, &self.pool, "PermittedSubclasses")?;
        let Some(attribute) = attribute.filter(|_| self.release >= JavaRelease::SEALED_CLASSES) else {
            return Ok(None);
        };
        if flags.is_final() {
            return Err(self.pool.malformed("PermittedSubclasses attribute in final class"));
        }
        class_list(&mut Reader(attribute), &self.pool, "Permitted subclass has bad constant pool index")
            .map(Some)
    }
}

#[derive(Clone, Copy)]
enum MemberKind {
    Field,
    Method,
}

impl MemberKind {
    fn noun(self) -> &'static str {
        match self {
            Self::Field => "field",
            Self::Method => "method",
        }
    }
}

fn field<'a>(reader: &mut Reader<'a>, pool: &Pool<'a>) -> Result<Member<'a>, ClassFileError> {
    let (flags, name, descriptor) = (reader.u16()?, reader.u16()?, reader.u16()?);
    let (name, descriptor) =
        (pool.utf8(name, " for field name")?, pool.utf8(descriptor, " for field signature")?);
    attribute(reader, pool, "")?;
    Ok(Member { flags: AccessFlags::from_bits_retain(flags.into()), name, descriptor })
}

fn method<'a>(reader: &mut Reader<'a>, pool: &Pool<'a>) -> Result<Member<'a>, ClassFileError> {
    let text = |index, role| {
        pool.text(index)
            .ok_or_else(|| pool.malformed(&format!("Illegal constant pool index {index} for method {role}")))
    };
    let mut flags = AccessFlags::from_bits_retain(reader.u16()?.into());
    let (name, descriptor) = (text(reader.u16()?, "name")?, text(reader.u16()?, "signature")?);
    flags.set(AccessFlags::CONSTRUCTOR, name == "<init>" || name == "<clinit>");
    match (attribute(reader, pool, "Code")?, flags.is_native() || flags.is_abstract()) {
        (Some(_), true) => Err(pool.malformed("Code attribute in native or abstract methods")),
        // Jars that hold only an API's signatures are made this way.
        (None, false) => {
            Err(pool.malformed("Absent Code attribute in method that is not native or abstract"))
        }
        _ => Ok(Member { flags, name, descriptor }),
    }
}

/// Reads a list of attributes, and returns the contents of the one named `wanted`.
fn attribute<'a>(
    reader: &mut Reader<'a>,
    pool: &Pool<'a>,
    wanted: &str,
) -> Result<Option<&'a [u8]>, ClassFileError> {
    let mut found = None;
    for _ in 0..reader.u16()? {
        let (name, length) = (reader.u16()?, reader.u32()?);
        let contents = reader.bytes(length as usize)?;
        if pool.utf8(name, " for an attribute's name")? == wanted {
            found = Some(contents);
        }
    }
    Ok(found)
}

fn class_list(
    reader: &mut Reader<'_>,
    pool: &Pool<'_>,
    fault: &str,
) -> Result<Vec<DescriptorBuf>, ClassFileError> {
    reader.list(|reader| {
        let index = reader.u16()?;
        pool.class(index).ok_or_else(|| pool.malformed(&format!("{fault} {index}")))
    })
}

fn duplicate<'a, T, K: Eq + Hash>(items: &'a [T], key: impl Fn(&'a T) -> K) -> Option<&'a T> {
    let mut seen = HashSet::default();
    items.iter().find(|item| !seen.insert(key(item)))
}
