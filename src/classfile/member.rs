//! Fields, methods and attributes (JVMS 4.5 to 4.7).

use super::pool::{Pool, Reader};
use super::{ClassFileError, JavaRelease, legal};
use crate::java::{AccessFlags, Mutf8};

const FIELD_FLAGS: u16 = 0x50df;
const METHOD_FLAGS: u16 = 0x1dff;

/// A field or method.
#[derive(Debug)]
pub struct Member<'a> {
    pub flags: AccessFlags,
    pub name: Mutf8<'a>,
    pub descriptor: Mutf8<'a>,
}

/// Reads the members of one class.
pub(super) struct MemberParser<'p, 'a> {
    pub pool: &'p Pool<'a>,
    pub in_interface: bool,
    pub release: JavaRelease,
}

impl<'a> MemberParser<'_, 'a> {
    pub fn field(&self, reader: &mut Reader<'a>) -> Result<Member<'a>, ClassFileError> {
        let (pool, class) = (self.pool, self.pool.owner);
        let text = |index, role| {
            let fault = || pool.malformed(&format!("Invalid constant pool index {index} for field {role}"));
            pool.text(index).ok_or_else(fault)
        };
        let flags = AccessFlags::from_bits_retain((reader.u16()? & FIELD_FLAGS).into());
        pool.require(legal::are_field_modifiers(flags, self.in_interface), || {
            format!("Illegal field modifiers in class {class}: 0x{:X}", flags.bits())
        })?;
        let (name, descriptor) = (text(reader.u16()?, "name")?, text(reader.u16()?, "signature")?);
        pool.require(legal::is_field_name(name.0), || {
            format!("Illegal field name \"{name}\" in class {class}")
        })?;
        pool.require(legal::is_field_type(descriptor.0), || {
            format!("Field \"{name}\" in class {class} has illegal signature \"{descriptor}\"")
        })?;
        attribute(reader, pool, "", "Invalid field attribute index")?;
        Ok(Member { flags, name, descriptor })
    }

    pub fn method(&self, reader: &mut Reader<'a>) -> Result<Member<'a>, ClassFileError> {
        let (pool, class) = (self.pool, self.pool.owner);
        let text = |index, role| {
            let fault = || pool.malformed(&format!("Illegal constant pool index {index} for method {role}"));
            pool.text(index).ok_or_else(fault)
        };
        let bits = reader.u16()? & METHOD_FLAGS;
        let (name, descriptor) = (text(reader.u16()?, "name")?, text(reader.u16()?, "signature")?);
        pool.require(legal::is_method_name(name.0), || {
            format!("Illegal method name \"{name}\" in class {class}")
        })?;
        let is_initializer = name == "<clinit>";
        let mut flags =
            if is_initializer { AccessFlags::STATIC } else { AccessFlags::from_bits_retain(bits.into()) };
        flags.set(AccessFlags::CONSTRUCTOR, legal::is_constructor(name.0));
        pool.require(
            is_initializer || legal::are_method_modifiers(flags, self.in_interface, self.release),
            || format!("Method {name} in class {class} has illegal modifiers: 0x{bits:X}"),
        )?;
        pool.require(legal::is_method_type(descriptor.0), || {
            format!("Method \"{name}\" in class {class} has illegal signature \"{descriptor}\"")
        })?;

        let has_code = attribute(reader, pool, "Code", "Invalid method attribute name index")?.is_some();
        let needs_code = !flags.is_native() && !flags.is_abstract();
        pool.require(needs_code || !has_code, || pool.fault("Code attribute in native or abstract methods"))?;
        // Jars that hold only an API's signatures fail here.
        pool.require(has_code || !needs_code, || {
            pool.fault("Absent Code attribute in method that is not native or abstract")
        })?;
        Ok(Member { flags, name, descriptor })
    }
}

/// Reads a list of attributes, and returns the contents of the one named `wanted`.
pub(super) fn attribute<'a>(
    reader: &mut Reader<'a>,
    pool: &Pool<'a>,
    wanted: &str,
    bad_name: &str,
) -> Result<Option<&'a [u8]>, ClassFileError> {
    let mut found = None;
    for _ in 0..reader.u16()? {
        let (index, length) = (reader.u16()?, reader.u32()?);
        let name = pool.text(index).ok_or_else(|| pool.malformed(&format!("{bad_name} {index}")))?;
        let contents = reader.bytes(length as usize)?;
        if name == wanted {
            found = Some(contents);
        }
    }
    Ok(found)
}
