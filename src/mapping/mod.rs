//! R8 and ProGuard mappings.
//!
//! Opening one only finds its class lines. A class's members are parsed when they are first asked for.
//! Class names are binary names, and descriptors are as in a dex file.

mod members;
mod types;

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::OnceLock;

use bytes::Bytes;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use memchr::{memchr_iter, memmem};

use self::members::{Members, MethodLine};
use crate::Error;

/// The source names of an obfuscated program.
pub struct Mapping {
    path: String,
    text: Bytes,
    classes: Vec<Class>,
    by_source: NameIndex,
    by_obfuscated: NameIndex,
}

/// Where one class's lines lie in the text.
struct Class {
    source: Range<usize>,
    obfuscated: Range<usize>,
    body: Range<usize>,
    members: OnceLock<Box<Members>>,
}

#[derive(Default)]
struct NameIndex(OnceLock<(RandomState, HashTable<usize>)>);

/// A method as it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceMethod<'a> {
    /// The class that declared it, from which R8 may have moved it.
    pub class: &'a str,
    pub name: &'a str,
    pub descriptor: String,
    /// The compiler made it: it is in no source file.
    pub is_synthesized: bool,
    /// It holds code that R8 cut out of its callers.
    pub is_outline: bool,
}

/// One frame of a stack trace, as it would be without R8.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame<'a> {
    pub method: SourceMethod<'a>,
    pub line: Option<u32>,
}

impl Mapping {
    /// Finds the classes in `text`. `path` names the file in messages.
    pub fn parse(path: String, text: Bytes) -> Result<Self, Error> {
        let text = utf8(text);
        let classes = find_classes(&text).map_err(|reason| Error::invalid(&path, reason))?;
        Ok(Self { path, text, classes, by_source: NameIndex::default(), by_obfuscated: NameIndex::default() })
    }

    /// The file, as it was named.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The name that a source class has in the dex. `None` if R8 removed it, or never saw it.
    pub fn obfuscated_class(&self, source: &str) -> Option<&str> {
        Some(self.str(&self.by_source(source)?.obfuscated)).filter(|name| !is_removed(name))
    }

    /// The source name of a class in the dex.
    pub fn source_class(&self, obfuscated: &str) -> Option<&str> {
        Some(self.str(&self.by_obfuscated(obfuscated)?.source))
    }

    /// Whether R8 says that it inlined or merged this source class away.
    pub fn was_removed(&self, source: &str) -> bool {
        self.by_source(source).is_some_and(|class| is_removed(self.str(&class.obfuscated)))
    }

    /// Every source class that is in the dex.
    pub fn source_classes(&self) -> impl Iterator<Item = &str> {
        let kept = self.classes.iter().filter(|class| !is_removed(self.str(&class.obfuscated)));
        kept.map(|class| self.str(&class.source))
    }

    /// The file that a source class was written in, where the mapping records it.
    pub fn source_file(&self, source: &str) -> Option<&str> {
        self.members(self.by_source(source)?).source_file.as_deref()
    }

    /// A type or method descriptor of the dex, with source names.
    pub fn source_descriptor(&self, obfuscated: &str) -> String {
        types::rename(obfuscated, |name| self.source_class(name))
    }

    /// A type or method descriptor of the source, with the dex's names.
    pub fn obfuscated_descriptor(&self, source: &str) -> String {
        types::rename(source, |name| self.obfuscated_class(name))
    }

    /// The source name of a field, given its class, name and type in the dex.
    pub fn source_field(&self, class: &str, name: &str, descriptor: &str) -> Option<&str> {
        let fields = self.members(self.by_obfuscated(class)?).fields.get(name)?;
        let field = fields.iter().find(|field| self.fits(&field.descriptor, &field.residual, descriptor))?;
        Some(&field.name)
    }

    /// The source of a method, given its class, name and descriptor in the dex.
    pub fn source_method(&self, class: &str, name: &str, descriptor: &str) -> Option<SourceMethod<'_>> {
        let class = self.by_obfuscated(class)?;
        // A stack's last line is the method itself; those before it were inlined into it.
        let outermost = self.stacks(class, name, descriptor).next()?.last()?;
        Some(self.describe(class, outermost))
    }

    /// What a line in a method of the dex stands for: the innermost inlined call first, the method last.
    pub fn frames(&self, class: &str, name: &str, descriptor: &str, line: u32) -> Vec<Frame<'_>> {
        let Some(class) = self.by_obfuscated(class) else { return Vec::new() };
        let stack = self.stacks(class, name, descriptor).find(|stack| stack[0].covers(line));
        let frame = |method| Frame { method: self.describe(class, method), line: method.source_line(line) };
        stack.unwrap_or_default().iter().map(frame).collect()
    }

    /// The inlining stacks that make up one method of the dex.
    fn stacks<'a>(
        &'a self,
        class: &'a Class,
        name: &str,
        descriptor: &str,
    ) -> impl Iterator<Item = &'a [MethodLine]> {
        let lines = self.members(class).methods.get(name).map_or(&[][..], Vec::as_slice);
        lines.chunk_by(|inner, outer| outer.calls(inner)).filter(move |stack| {
            stack.last().is_some_and(|method| self.fits(&method.descriptor, &method.residual, descriptor))
        })
    }

    /// Whether a member with this source type, or the one that R8 changed it to, has `descriptor` in the dex.
    fn fits(&self, source: &str, residual: &Option<String>, descriptor: &str) -> bool {
        match residual {
            Some(residual) => residual == descriptor,
            None => self.obfuscated_descriptor(source) == descriptor,
        }
    }

    fn describe<'a>(&'a self, class: &Class, method: &'a MethodLine) -> SourceMethod<'a> {
        SourceMethod {
            class: method.class.as_deref().unwrap_or(self.str(&class.source)),
            name: &method.name,
            descriptor: method.descriptor.clone(),
            is_synthesized: method.is_synthesized,
            is_outline: method.is_outline,
        }
    }

    fn members<'a>(&self, class: &'a Class) -> &'a Members {
        let parse = || Members::parse(&String::from_utf8_lossy(&self.text[class.body.clone()]));
        class.members.get_or_init(|| Box::new(parse()))
    }

    fn by_source(&self, name: &str) -> Option<&Class> {
        self.find(&self.by_source, name, |class| &class.source)
    }

    fn by_obfuscated(&self, name: &str) -> Option<&Class> {
        self.find(&self.by_obfuscated, name, |class| &class.obfuscated)
    }

    fn find(&self, index: &NameIndex, name: &str, key: fn(&Class) -> &Range<usize>) -> Option<&Class> {
        let name_at = |position: &usize| &self.text[key(&self.classes[*position]).clone()];
        let (hasher, table) = index.0.get_or_init(|| {
            let (hasher, mut table) = (RandomState::default(), HashTable::with_capacity(self.classes.len()));
            for position in 0..self.classes.len() {
                let (name, rehash) = (name_at(&position), |other: &usize| hasher.hash_one(name_at(other)));
                table
                    .entry(hasher.hash_one(name), |other| name_at(other) == name, rehash)
                    .or_insert(position);
            }
            (hasher, table)
        });
        let position =
            table.find(hasher.hash_one(name.as_bytes()), |other| name_at(other) == name.as_bytes());
        Some(&self.classes[*position?])
    }

    fn str(&self, range: &Range<usize>) -> &str {
        // Class lines were checked when they were found.
        str::from_utf8(&self.text[range.clone()]).unwrap_or_default()
    }
}

/// R8 keeps a line for a class that lives on only in inlined frames, under a name that no dex has.
fn is_removed(obfuscated: &str) -> bool {
    obfuscated.starts_with("R8$$REMOVED$$CLASS$$")
}

/// A text file's content as UTF-8: without a byte order mark, and converted if the mark says UTF-16.
pub fn utf8(text: Bytes) -> Bytes {
    let convert = |units: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = units.as_chunks().0.iter().copied().map(unit).collect();
        Bytes::from(String::from_utf16_lossy(&units))
    };
    match &text[..] {
        [0xef, 0xbb, 0xbf, ..] => text.slice(3..),
        [0xff, 0xfe, units @ ..] => convert(units, u16::from_le_bytes),
        [0xfe, 0xff, units @ ..] => convert(units, u16::from_be_bytes),
        _ => text,
    }
}

/// Only a class line ends in a colon, so the other lines are passed over without being read.
fn find_classes(text: &[u8]) -> Result<Vec<Class>, String> {
    let newline = if memchr::memchr(b'\n', text).is_some() { b'\n' } else { b'\r' };
    let arrow = memmem::Finder::new("->");
    let mut classes: Vec<Class> = Vec::new();
    let mut next = 0;
    for (index, end) in memchr_iter(newline, text).chain([text.len()]).enumerate() {
        let start = std::mem::replace(&mut next, end + 1);
        let line = text[start..end].trim_ascii_end();
        let may_be_member = !classes.is_empty() && line.last() != Some(&b':');
        if may_be_member && (line.starts_with(b" ") || arrow.find(line).is_some() && is_member(line)) {
            continue;
        }
        if matches!(line.trim_ascii_start(), [] | [b'#', ..]) {
            continue;
        }
        let class = class_line(text, start..start + line.len(), &arrow).ok_or_else(|| {
            format!(
                "line {}: expected `com.Source -> a.b:`, as in the mapping.txt of R8 or ProGuard",
                index + 1
            )
        })?;
        if let Some(previous) = classes.last_mut() {
            previous.body.end = start;
        }
        classes.push(class);
    }
    Ok(classes)
}

/// A member has a type and a name before its arrow, where a class has one word.
fn is_member(line: &[u8]) -> bool {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).nth(1) != Some(b"->")
}

fn class_line(text: &[u8], line: Range<usize>, arrow: &memmem::Finder) -> Option<Class> {
    let at = line.start + arrow.find(text[line.clone()].strip_suffix(b":")?)?;
    let name = |range: Range<usize>| {
        let padded = str::from_utf8(&text[range.clone()]).ok()?;
        let start = range.end - padded.trim_start().len();
        Some(start..start + padded.trim().len()).filter(|name| !name.is_empty())
    };
    Some(Class {
        source: name(line.start..at)?,
        obfuscated: name(at + 2..line.end - 1)?,
        body: line.end..text.len(),
        members: OnceLock::new(),
    })
}

#[cfg(test)]
mod tests;
