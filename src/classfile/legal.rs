//! Which strings, names and modifiers a class file may hold (JVMS 4.2 to 4.6).

use super::JavaRelease;
use crate::java::{AccessFlags, Descriptor, MethodDescriptor};

const VISIBILITY: AccessFlags = AccessFlags::PUBLIC.union(AccessFlags::PRIVATE).union(AccessFlags::PROTECTED);
const MAX_DIMENSIONS: usize = 255;

pub fn is_modified_utf8(mut text: &[u8]) -> bool {
    loop {
        text = match text {
            [] => return true,
            [0x01..=0x7f, rest @ ..]
            | [0xc0..=0xdf, 0x80..=0xbf, rest @ ..]
            | [0xe0..=0xef, 0x80..=0xbf, 0x80..=0xbf, rest @ ..] => rest,
            _ => return false,
        };
    }
}

pub fn is_field_name(name: &[u8]) -> bool {
    !name.is_empty() && !name.iter().any(|byte| b".;[/".contains(byte))
}

pub fn is_method_name(name: &[u8]) -> bool {
    is_constructor(name) || is_field_name(name) && memchr::memchr2(b'<', b'>', name).is_none()
}

pub fn is_constructor(name: &[u8]) -> bool {
    name == b"<init>" || name == b"<clinit>"
}

/// The name in a Class constant, which may be an array's descriptor.
pub fn is_class_name(name: &[u8]) -> bool {
    if name.starts_with(b"[") { is_field_type(name) } else { is_internal_name(name) }
}

fn is_internal_name(name: &[u8]) -> bool {
    !name.is_empty() && !name.iter().any(|byte| b".;[".contains(byte))
}

pub fn is_field_type(descriptor: &[u8]) -> bool {
    let (dimensions, element) = (Descriptor(descriptor).dimensions(), Descriptor(descriptor).element());
    let is_primitive = matches!(element.0, [letter] if b"ZBCSIJFD".contains(letter));
    dimensions <= MAX_DIMENSIONS
        && (is_primitive || element.internal_name().is_some_and(|name| is_internal_name(name.0)))
}

pub fn is_method_type(descriptor: &[u8]) -> bool {
    let method = MethodDescriptor(descriptor);
    let result = method.return_type().0;
    descriptor.starts_with(b"(")
        && descriptor[..descriptor.len() - result.len()].ends_with(b")")
        && method.parameters().all(|parameter| is_field_type(parameter.0))
        && (result == b"V" || is_field_type(result))
}

pub fn are_field_modifiers(flags: AccessFlags, in_interface: bool) -> bool {
    if in_interface {
        return flags - AccessFlags::SYNTHETIC
            == AccessFlags::PUBLIC | AccessFlags::STATIC | AccessFlags::FINAL;
    }
    (flags & VISIBILITY).bits().count_ones() <= 1
        && !flags.contains(AccessFlags::FINAL | AccessFlags::VOLATILE)
}

/// For any method but `<clinit>`, whose modifiers are ignored.
pub fn are_method_modifiers(flags: AccessFlags, in_interface: bool, release: JavaRelease) -> bool {
    let never_virtual = AccessFlags::STATIC | AccessFlags::FINAL | AccessFlags::NATIVE;
    let forbidden = if flags.is_constructor() {
        never_virtual | AccessFlags::SYNCHRONIZED | AccessFlags::ABSTRACT
    } else if flags.is_abstract() {
        never_virtual | AccessFlags::PRIVATE
    } else if in_interface {
        AccessFlags::FINAL | AccessFlags::NATIVE | AccessFlags::SYNCHRONIZED | AccessFlags::PROTECTED
    } else {
        AccessFlags::empty()
    };
    let suits_interface = match release >= JavaRelease::DEFAULT_METHODS {
        true => flags.is_public() != flags.is_private(),
        false => flags.is_public() && flags.is_abstract(),
    };
    (flags & VISIBILITY).bits().count_ones() <= 1
        && !flags.intersects(forbidden)
        && (!in_interface || suits_interface)
}
