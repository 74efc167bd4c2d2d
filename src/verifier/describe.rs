//! Register types and members as text: in ART's words for its messages, and in plain ones for ours.

use std::fmt;

use super::fault::{Clash, Fault};
use super::method::MethodVerifier;
use super::reg_type::{Kind, RegType, kinds};
use crate::dex::{FieldIdx, MethodIdx};
use crate::java::Descriptor;
use crate::linker::MemberName;
use crate::loader::ClassId;

/// What an instruction needs in a register.
pub(super) enum Need {
    Type(RegType),
    Phrase(&'static str),
}

impl From<RegType> for Need {
    fn from(needed: RegType) -> Self {
        Self::Type(needed)
    }
}

impl From<&'static str> for Need {
    fn from(phrase: &'static str) -> Self {
        Self::Phrase(phrase)
    }
}

impl MethodVerifier<'_, '_> {
    /// ART's `RegType::Dump`.
    #[cold]
    pub fn show(&self, shown: RegType) -> String {
        use Kind::*;
        let number = shown.value as i32;
        let number = if i16::try_from(number).is_ok() { number.to_string() } else { format!("{number:#x}") };
        match shown.kind {
            Undefined | Conflict | Boolean | Byte | Short | Char | Float => format!("{:?}", shown.kind),
            Int => "Integer".into(),
            Zero => "Zero/null".into(),
            Null => "null".into(),
            One => "Precise Constant: 1".into(),
            ZeroOrOne | PositiveByte | PositiveShort | CharConstant | ByteConstant | ShortConstant
            | IntConstant => {
                format!("Imprecise Constant: {number}")
            }
            LongLow => "Long (Low Half)".into(),
            LongHigh => "Long (High Half)".into(),
            DoubleLow => "Double (Low Half)".into(),
            DoubleHigh => "Double (High Half)".into(),
            ConstantLow => format!("Precise Low-half Constant: {number}"),
            ConstantHigh => format!("Precise High-half Constant: {number}"),
            ConstantsLow => format!("Imprecise Low-half Constant: {number}"),
            ConstantsHigh => format!("Imprecise High-half Constant: {number}"),
            Reference | Exact | Unresolved | Unsettled | UnresolvedMerge | Uninitialized
            | UninitializedThis => self.show_reference(shown),
        }
    }

    fn show_reference(&self, shown: RegType) -> String {
        let subject = self.subject(shown);
        let name = self.class_name(subject);
        let is_exact =
            shown.class().is_some_and(|class| shown.kind == Kind::Exact || self.types.has_no_subtypes(class));
        match shown.kind {
            Kind::Unresolved => format!("Unresolved Reference: {name}"),
            Kind::UnresolvedMerge => {
                let merge = self.types.parts(shown);
                let names: Vec<_> = merge.names.iter().map(|&name| self.show(name)).collect();
                format!("UnresolvedMergedReferences({} | {})", self.show(merge.resolved), names.join(", "))
            }
            Kind::Uninitialized => {
                let unresolved = if subject.kind == Kind::Unresolved { "Unresolved And " } else { "" };
                format!("{unresolved}Uninitialized Reference: {name} Allocation PC: {}", shown.value)
            }
            Kind::UninitializedThis => format!("Uninitialized This Reference: {name}Allocation PC: 0"),
            _ if is_exact => format!("Precise Reference: {name}"),
            _ => format!("Reference: {name}"),
        }
    }

    /// The type of which an uninitialized object will be an instance; any other type itself.
    pub fn subject(&self, reference: RegType) -> RegType {
        match reference.kind {
            Kind::UninitializedThis => RegType::of_class(self.types.class),
            Kind::Uninitialized => {
                self.types.declared_again(self.reader.instruction(reference.value).type_index())
            }
            _ => reference,
        }
    }

    fn class_name(&self, reference: RegType) -> String {
        match reference.class() {
            Some(class) => self.types.name(class),
            None if reference.kind == Kind::Unresolved => {
                self.types.unresolved_descriptor(reference).pretty()
            }
            None => Descriptor::OBJECT.pretty(),
        }
    }

    /// The class's name in the source, if there is a mapping.
    fn source_name(&self, reference: RegType) -> String {
        self.types.source_name(self.class_name(self.subject(reference)))
    }

    fn in_plain_words(&self, held: RegType) -> String {
        use Kind::*;
        let phrase = match held.kind {
            Undefined => "nothing: some path to here never writes it",
            Conflict => "nothing usable: the paths to here leave different kinds of value in it",
            Zero => "the constant 0, or null",
            One => "the constant 1",
            ZeroOrOne => "the constant 0 or 1",
            PositiveByte | PositiveShort | CharConstant => {
                return format!("a constant of up to {}", held.value);
            }
            ByteConstant | ShortConstant => {
                return format!("a constant that may be as low as {}", held.value as i32);
            }
            IntConstant => "a 32-bit constant",
            Boolean => "a boolean",
            Byte => "a byte",
            Short => "a short",
            Char => "a char",
            Int => "an int",
            Float => "a float",
            LongLow => "a long",
            DoubleLow => "a double",
            LongHigh => "the upper half of a long",
            DoubleHigh => "the upper half of a double",
            ConstantLow | ConstantsLow => "a 64-bit constant",
            ConstantHigh | ConstantsHigh => "the upper half of a 64-bit constant",
            Null => "an element of a null array",
            Unsettled => "a reference",
            UninitializedThis => "this, before the superclass's constructor has run",
            Uninitialized => {
                return format!(
                    "the new {} from {:#06x}, before its constructor has run",
                    self.source_name(held),
                    held.value
                );
            }
            Reference | Exact | Unresolved | UnresolvedMerge => {
                let merge = self.types.parts(held);
                let classes =
                    [merge.resolved].into_iter().chain(merge.names).filter(|&it| it != RegType::ZERO);
                let remark =
                    |class: RegType| if class.is(kinds::UNRESOLVED) { " (cannot be loaded)" } else { "" };
                return classes
                    .map(|class| self.source_name(class) + remark(class))
                    .collect::<Vec<_>>()
                    .join(" or ");
            }
        };
        phrase.into()
    }

    /// A hard failure for which `register` is to blame.
    #[cold]
    pub fn clash(&self, register: u32, needed: Need, detail: fmt::Arguments<'_>) -> Box<Fault> {
        let held = self.line.get(register);
        let (needed, needed_type) = match needed {
            Need::Type(needed) => (self.in_plain_words(needed), needed),
            Need::Phrase(phrase) => (phrase.into(), RegType::UNDEFINED),
        };
        let is_between_classes = held.is(kinds::OBJECT) && needed_type.is(kinds::OBJECT);
        let sides = [held, needed_type].into_iter().filter(|_| is_between_classes);
        let mut unloadable: Vec<_> =
            sides.flat_map(|side| self.types.parts(side).names).map(|name| self.source_name(name)).collect();
        unloadable.dedup();
        let clash =
            Clash { register, held: self.in_plain_words(held), needed, is_between_classes, unloadable };
        Box::new(Fault::Hard { detail: detail.to_string(), clash: Some(clash) })
    }

    /// ART's `PrettyMethod`, for the method that `class` declares with the name and type of `index`.
    #[cold]
    pub fn method_text(&self, class: ClassId, index: MethodIdx) -> String {
        MemberName::of_method(self.dex, index).pretty(&self.types.name(class))
    }

    /// ART's `PrettyField`, likewise.
    #[cold]
    pub fn field_text(&self, class: ClassId, index: FieldIdx) -> String {
        MemberName::of_field(self.dex, index).pretty(&self.types.name(class))
    }
}
