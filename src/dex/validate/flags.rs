//! Members' access flags: ART's CheckFieldAccessFlags and CheckMethodAccessFlags.

use super::File;
use super::fault::{Checked, ensure};
use super::names::Name;
use crate::dex::{FieldIdx, MethodIdx};
use crate::java::AccessFlags as Flags;
use crate::platform::dex_format::{ART_VERIFIER, INITIALIZERS_CHECKED, MEMBER_RULES};

/// The bits that a class file has too.
pub(super) const JAVA_FLAGS: u32 = 0xffff;
const METHOD_FLAGS: u32 = JAVA_FLAGS | Flags::CONSTRUCTOR.bits() | Flags::DECLARED_SYNCHRONIZED.bits();
const VISIBILITY: Flags = Flags::PUBLIC.union(Flags::PROTECTED).union(Flags::PRIVATE);

/// As much of a prototype as matters to a constructor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    /// `()V`.
    Empty,
    Void,
    Returning,
}

impl Shape {
    pub fn new(return_kind: u8, parameters: usize) -> Self {
        match (return_kind, parameters) {
            (b'V', 0) => Self::Empty,
            (b'V', _) => Self::Void,
            _ => Self::Returning,
        }
    }
}

/// All that the rules ask about a field.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub flags: Flags,
    pub in_interface: bool,
}

/// All that the rules ask about a method.
#[derive(Clone, Copy)]
pub(super) struct Method {
    pub flags: Flags,
    pub name: Name,
    pub shape: Shape,
    pub in_interface: bool,
    /// Whether it is in the list of direct methods.
    pub direct: bool,
    pub has_code: bool,
}

/// Remembers kinds of member that passed. A file has few, so the rules seldom run.
pub(super) struct Accepted([u64; 1 << Self::BITS]);

impl Default for Accepted {
    fn default() -> Self {
        Self([u64::MAX; _])
    }
}

impl Accepted {
    const BITS: u32 = 9;

    #[inline(always)]
    pub fn check_field(&mut self, file: &File<'_>, index: FieldIdx, field: Field) -> Checked {
        let traits = u32::from(field.in_interface);
        self.check(field.flags, traits, move || check_field(file, index, field))
    }

    #[inline(always)]
    pub fn check_method(&mut self, file: &File<'_>, index: MethodIdx, method: Method) -> Checked {
        let Method { name, shape, in_interface, direct, has_code, .. } = method;
        let place = u32::from(in_interface) | u32::from(direct) << 1 | u32::from(has_code) << 2;
        let traits = place | (shape as u32 + 1) << 3 | u32::from(name.bits()) << 5;
        self.check(method.flags, traits, move || check_method(file, index, method))
    }

    #[inline(always)]
    fn check(&mut self, flags: Flags, traits: u32, rules: impl FnOnce() -> Checked) -> Checked {
        let key = u64::from(traits) << 32 | u64::from(flags.bits());
        let slot =
            &mut self.0[(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - Self::BITS)) as usize];
        if *slot != key {
            rules()?;
            *slot = key;
        }
        Ok(())
    }
}

/// Applies the rules of the release; which those are is asked only if either set fails.
fn by_release(file: &File<'_>, current: Checked, early: Checked) -> Checked {
    if current.is_ok() && early.is_ok() || file.has(MEMBER_RULES) { current } else { early }
}

#[cold]
fn check_field(file: &File<'_>, index: FieldIdx, field: Field) -> Checked {
    let early = || {
        let bits = field.flags.bits();
        ensure!(bits <= JAVA_FLAGS, "Bad class_data_item field access_flags {bits:x}");
        Ok(())
    };
    by_release(file, check_field_flags(file, index, field), file.under(ART_VERIFIER, early()))
}

fn check_field_flags(file: &File<'_>, index: FieldIdx, Field { flags, in_interface }: Field) -> Checked {
    let id = file.dex.field_id(index);
    let name = || format!("{}.{}", file.dex.descriptor(id.class), file.dex.string(id.name));
    let flagged = || format!("{}: {:x}({})", name(), flags.bits(), modifiers(flags));
    ensure!(flags.bits() <= JAVA_FLAGS, "Bad field access_flags for {}", flagged());
    ensure!(has_one_visibility(flags), "Field may have only one of public/protected/private, {}", flagged());
    if !in_interface {
        ensure!(
            !flags.contains(Flags::VOLATILE | Flags::FINAL),
            "Fields may not be volatile and final: {}",
            name()
        );
    } else if file.strict {
        let constant = Flags::PUBLIC | Flags::STATIC | Flags::FINAL;
        ensure!(flags.contains(constant), "Interface field is not public final static, {}", flagged());
        let disallowed = Flags::VOLATILE | Flags::TRANSIENT | Flags::ENUM;
        ensure!(!flags.intersects(disallowed), "Interface field has disallowed flag, {}", flagged());
    }
    Ok(())
}

fn has_one_visibility(flags: Flags) -> bool {
    (flags & VISIBILITY).bits().count_ones() <= 1
}

/// ART's PrettyJavaAccessFlags.
fn modifiers(flags: Flags) -> String {
    let words = [
        (Flags::PUBLIC, "public "),
        (Flags::PROTECTED, "protected "),
        (Flags::PRIVATE, "private "),
        (Flags::FINAL, "final "),
        (Flags::STATIC, "static "),
        (Flags::ABSTRACT, "abstract "),
        (Flags::INTERFACE, "interface "),
        (Flags::TRANSIENT, "transient "),
        (Flags::VOLATILE, "volatile "),
        (Flags::SYNCHRONIZED, "synchronized "),
    ];
    words.into_iter().filter(|&(flag, _)| flags.contains(flag)).map(|(_, word)| word).collect()
}

#[cold]
fn check_method(file: &File<'_>, index: MethodIdx, method: Method) -> Checked {
    let rules = MethodRules { file, index, method };
    let current = rules.check_kind().and_then(|()| rules.check_body());
    by_release(file, current, rules.check_early())?;
    file.under(INITIALIZERS_CHECKED, rules.check_prototype())
}

#[derive(Clone, Copy)]
struct MethodRules<'a> {
    file: &'a File<'a>,
    index: MethodIdx,
    method: Method,
}

impl MethodRules<'_> {
    fn name(self) -> String {
        let (dex, id) = (self.file.dex, self.file.dex.method_id(self.index));
        format!("{}.{}", dex.descriptor(id.class), dex.string(id.name))
    }

    fn numbered(self) -> String {
        format!("{}({})", self.index.0, self.name())
    }

    fn is_constructor(self) -> bool {
        self.method.name.intersects(Name::INIT | Name::CLINIT)
    }

    /// The flags against the method's name, list and class.
    fn check_kind(self) -> Checked {
        let Method { flags, name, in_interface, direct, .. } = self.method;
        let (bits, constructor, strict) = (flags.bits(), self.is_constructor(), self.file.strict);
        ensure!(
            constructor || !name.contains(Name::SPECIAL) || !self.file.has(INITIALIZERS_CHECKED),
            "Bad method name for method index {}",
            self.index.0
        );
        ensure!(bits <= METHOD_FLAGS, "Bad method access_flags for {}: {bits:x}", self.name());
        ensure!(
            has_one_visibility(flags),
            "Method may have only one of public/protected/private, {}: {bits:x}",
            self.name()
        );
        ensure!(
            constructor || !flags.is_constructor(),
            "Method {} is marked constructor, but doesn't match name",
            self.numbered()
        );
        ensure!(
            !(strict && constructor) || flags.is_static() == name.contains(Name::CLINIT),
            "Constructor {} is not flagged correctly wrt/ static.",
            self.numbered()
        );
        ensure!(
            direct == (constructor || flags.is_direct()),
            "Direct/virtual method {} not in expected list {}",
            self.numbered(),
            u8::from(direct)
        );
        ensure!(
            !(strict && in_interface) || flags.intersects(Flags::PUBLIC | Flags::PRIVATE | Flags::STATIC),
            "Interface virtual method {} is not public",
            self.numbered()
        );
        Ok(())
    }

    /// The flags against the presence of code.
    fn check_body(self) -> Checked {
        let Method { flags, name, in_interface, has_code, .. } = self.method;
        let ignored = Flags::INTERFACE | Flags::ANNOTATION | Flags::ENUM;
        let flags = Flags::from_bits_truncate(flags.bits() & JAVA_FLAGS) - ignored;
        let (bits, strict) = (flags.bits(), self.file.strict);
        let bodiless = flags.is_native() || flags.is_abstract();
        if has_code {
            ensure!(!bodiless, "Method {} has code, but is marked native or abstract", self.numbered());
            let allowed = VISIBILITY | Flags::STRICT | Flags::VARARGS | Flags::SYNTHETIC;
            ensure!(
                !name.contains(Name::INIT) || allowed.contains(flags),
                "Constructor {} flagged inappropriately {bits:x}",
                self.numbered()
            );
            return Ok(());
        }
        ensure!(bodiless, "Method {} has no code, but is not marked native or abstract", self.numbered());
        ensure!(
            !(strict && self.is_constructor()),
            "Constructor {} must not be abstract or native",
            self.numbered()
        );
        let concrete = Flags::PRIVATE
            | Flags::STATIC
            | Flags::FINAL
            | Flags::NATIVE
            | Flags::STRICT
            | Flags::SYNCHRONIZED;
        ensure!(
            !(flags.is_abstract() && flags.intersects(concrete)),
            "Abstract method {} has disallowed access flags {bits:x}",
            self.numbered()
        );
        ensure!(
            !(strict && in_interface) || flags.contains(Flags::PUBLIC | Flags::ABSTRACT),
            "Interface method {} is not public and abstract",
            self.numbered()
        );
        Ok(())
    }

    fn check_prototype(self) -> Checked {
        let Method { name, shape, .. } = self.method;
        ensure!(!name.contains(Name::CLINIT) || shape == Shape::Empty, "<clinit> must have descriptor ()V");
        ensure!(
            !name.contains(Name::INIT) || shape != Shape::Returning,
            "Constructor {} must be void",
            self.numbered()
        );
        Ok(())
    }

    /// All that Dalvik and ART before Android 7 ask.
    fn check_early(self) -> Checked {
        let Method { flags, direct, has_code, .. } = self.method;
        let bits = flags.bits();
        ensure!(direct == flags.is_direct(), "Direct/virtual method not in expected list");
        let known = bits <= METHOD_FLAGS || !self.file.has(ART_VERIFIER);
        ensure!(
            known && (flags.is_native() || !flags.contains(Flags::SYNCHRONIZED)),
            "Bad class_data_item method access_flags {bits:x}"
        );
        ensure!(
            has_code != (flags.is_native() || flags.is_abstract()),
            "Unexpected {} value for class_data_item method code_off with access flags {bits:x}",
            if has_code { "non-zero" } else { "zero" }
        );
        Ok(())
    }
}
