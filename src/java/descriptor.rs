//! Type descriptors (`Lcom/Foo;`, `[I`) and method descriptors (`(IJ)V`).

use std::fmt;

use super::{Mutf8, mutf8};

/// A type descriptor, in modified UTF-8. It prints as written: `Lcom/Foo;`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Descriptor<'a>(pub &'a [u8]);

impl<'a> Descriptor<'a> {
    pub const OBJECT: Descriptor<'static> = Descriptor::of("Ljava/lang/Object;");
    /// The boot table's mark for a type that it does not know.
    pub const UNKNOWN: Descriptor<'static> = Descriptor::of("?");

    /// A descriptor written in the source.
    pub const fn of(ascii: &'a str) -> Self {
        Self(ascii.as_bytes())
    }

    /// The first character: `L`, `[` or a primitive's letter.
    pub fn kind(self) -> u8 {
        self.0.first().copied().unwrap_or(0)
    }

    pub fn is_array(self) -> bool {
        self.kind() == b'['
    }

    /// Whether a value takes two registers.
    pub fn is_wide(self) -> bool {
        matches!(self.kind(), b'J' | b'D')
    }

    pub fn dimensions(self) -> usize {
        self.0.iter().take_while(|&&byte| byte == b'[').count()
    }

    /// The innermost type of an array; any other type itself.
    pub fn element(self) -> Self {
        Self(&self.0[self.dimensions()..])
    }

    /// The type with one dimension less.
    pub fn component(self) -> Option<Self> {
        self.0.strip_prefix(b"[").map(Self)
    }

    /// `com/Foo` for `Lcom/Foo;`; `None` for arrays and primitives.
    pub fn internal_name(self) -> Option<Mutf8<'a>> {
        Some(Mutf8(self.0.strip_prefix(b"L")?.strip_suffix(b";")?))
    }

    /// The element type's package, `com/a` for `[Lcom/a/Foo;`.
    pub fn package(self) -> Mutf8<'a> {
        let name = self.element().internal_name().unwrap_or_default().0;
        Mutf8(&name[..memchr::memrchr(b'/', name).unwrap_or(0)])
    }

    /// What `Class.getName` returns: `com.Foo$Bar`, `[Lcom.Foo;`, `int`.
    pub fn binary_name(self) -> String {
        if let Some(name) = self.primitive_name() {
            return name.to_owned();
        }
        self.internal_name().unwrap_or(Mutf8(self.0)).to_str().replace('/', ".")
    }

    /// ART's PrettyDescriptor: `com.Foo$Bar`, `com.Foo[]`, `int[][]`.
    pub fn pretty(self) -> String {
        self.element().binary_name() + &"[]".repeat(self.dimensions())
    }

    fn primitive_name(self) -> Option<&'static str> {
        Some(match self.0 {
            b"Z" => "boolean",
            b"B" => "byte",
            b"C" => "char",
            b"S" => "short",
            b"I" => "int",
            b"J" => "long",
            b"F" => "float",
            b"D" => "double",
            b"V" => "void",
            _ => return None,
        })
    }

    pub fn to_buf(self) -> DescriptorBuf {
        DescriptorBuf(self.0.into())
    }
}

impl PartialEq<&str> for Descriptor<'_> {
    fn eq(&self, ascii: &&str) -> bool {
        self.0 == ascii.as_bytes()
    }
}

impl fmt::Display for Descriptor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&Mutf8(self.0), f)
    }
}

impl fmt::Debug for Descriptor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&Mutf8(self.0), f)
    }
}

/// An owned [`Descriptor`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DescriptorBuf(pub Box<[u8]>);

impl DescriptorBuf {
    /// ART's DotToDescriptor. It validates nothing, so `int` gives `Lint;`.
    pub fn from_binary_name(name: &str) -> Self {
        Self::from_encoded_name(&mutf8::encode(name))
    }

    /// The same for a name that is already encoded.
    pub fn from_encoded_name(name: &[u8]) -> Self {
        let slashed = name.iter().map(|&byte| if byte == b'.' { b'/' } else { byte });
        match name.first() {
            None | Some(b'[') => Self(slashed.collect()),
            Some(_) => Self([b'L'].into_iter().chain(slashed).chain([b';']).collect()),
        }
    }

    pub fn get(&self) -> Descriptor<'_> {
        Descriptor(&self.0)
    }
}

/// A method descriptor held as text, as class files and the boot table have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MethodDescriptor<'a>(pub &'a [u8]);

impl<'a> MethodDescriptor<'a> {
    pub fn parameters(self) -> impl Iterator<Item = Descriptor<'a>> + Clone {
        let mut rest = self.0.get(1..).unwrap_or_default();
        std::iter::from_fn(move || {
            let dimensions = Descriptor(rest).dimensions();
            let length = match rest.get(dimensions)? {
                b')' => return None,
                b'L' => memchr::memchr(b';', rest)? + 1,
                _ => dimensions + 1,
            };
            let (parameter, after) = rest.split_at(length);
            rest = after;
            Some(Descriptor(parameter))
        })
    }

    pub fn return_type(self) -> Descriptor<'a> {
        let parameters: usize = self.parameters().map(|parameter| parameter.0.len()).sum();
        Descriptor(self.0.get(parameters + 2..).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names() {
        let array = Descriptor::of("[[Lcom/a/Foo$Bar;");
        assert_eq!(array.binary_name(), "[[Lcom.a.Foo$Bar;");
        assert_eq!(array.pretty(), "com.a.Foo$Bar[][]");
        assert_eq!(array.package(), "com/a");
        assert_eq!(Descriptor::of("[I").pretty(), "int[]");
        assert_eq!(Descriptor::of("LI;").binary_name(), "I");
        assert_eq!(DescriptorBuf::from_binary_name("int").get(), "Lint;");
        assert_eq!(DescriptorBuf::from_binary_name("[La.B;").get(), "[La/B;");
    }

    #[test]
    fn method_descriptors_split_into_types() {
        let method = MethodDescriptor(b"(I[La/B;?[[J)La/C;");
        assert_eq!(method.parameters().collect::<Vec<_>>(), ["I", "[La/B;", "?", "[[J"]);
        assert_eq!(method.return_type(), "La/C;");
    }
}
