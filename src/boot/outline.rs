//! A class without its code, whether the boot table or a class file describes it.

use super::parsed::ParsedClass;
use super::table::{self, Record};
use crate::java::{AccessFlags, Descriptor, Mutf8};
use crate::platform::{Api, Levels};

/// A class's name, parents and members, across API levels.
#[derive(Clone, Copy)]
pub struct Outline<'a>(Source<'a>);

#[derive(Clone, Copy)]
enum Source<'a> {
    Table(Record),
    File(&'a ParsedClass),
}

/// A class's flags and superclass at one level.
#[derive(Clone, Copy, Debug)]
pub struct Header<'a> {
    /// Where the table is unsure, the class may also be final or abstract.
    pub flags: AccessFlags,
    /// If false, only the name is known: `flags` is a lenient guess and no parent is listed.
    pub known: bool,
    /// The nearest one that is listed.
    pub superclass: Option<Descriptor<'a>>,
    /// The levels that have the same header.
    pub alike: Levels,
}

/// A field or method that a class declares.
#[derive(Clone, Copy, Debug)]
pub struct OutlineMember<'a> {
    pub name: Mutf8<'a>,
    /// A `?` in it stands for any one type.
    pub descriptor: &'a [u8],
    /// Where devices have it.
    pub levels: Levels,
    /// The level that made it public.
    pub since: u32,
    /// It is not in the SDK: the row shows that it exists, and must cause no error.
    pub hidden: bool,
    /// If false, it may also be final, abstract or protected.
    pub exact_flags: bool,
    /// If false, its flags are a lenient guess: it may even be static.
    pub known: bool,
    facts: &'a Facts,
}

/// The flags and levels of a class, parent or member.
#[derive(Clone, Copy, Debug)]
pub(super) struct Facts {
    pub flags: AccessFlags,
    pub levels: Levels,
    pub since: u32,
    pub exact_flags: bool,
    pub known: bool,
    pub hidden: bool,
    pub approximate: bool,
    /// The bounds of its [`table::flag_spans`].
    pub flag_spans: (u16, u16),
}

/// A member, or a parent, which has no name.
pub(super) struct Row<'a> {
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    pub facts: &'a Facts,
}

/// The kinds of row that a class has.
#[derive(Clone, Copy)]
pub(super) enum Section {
    /// Oldest first: the last that applies at a level is the superclass there.
    Superclasses,
    Interfaces,
    Fields,
    Methods,
}

impl<'a> Outline<'a> {
    pub fn descriptor(self) -> Descriptor<'a> {
        match self.0 {
            Source::Table(record) => record.descriptor(),
            Source::File(class) => class.descriptor.get(),
        }
    }

    /// Where devices have the class, on the boot class path or in a library.
    pub fn levels(self) -> Levels {
        self.facts().levels
    }

    /// The level that made it public. For a hidden class, a lower bound of when it appeared.
    pub fn since(self) -> u32 {
        self.facts().since
    }

    /// Whether `since` may be one level too early.
    pub fn is_since_approximate(self) -> bool {
        self.facts().approximate
    }

    pub fn at(self, api: Api) -> Header<'a> {
        let facts = self.facts();
        let (sighted, mut alike) = facts.sighted_flags(api);
        let superclass =
            self.rows(Section::Superclasses).rev().find(|row| alike.observe(api, row.facts.levels));
        Header {
            flags: sighted.unwrap_or(facts.flags),
            known: facts.known,
            superclass: superclass.map(|row| Descriptor(row.descriptor)),
            alike,
        }
    }

    /// Its direct interfaces, each with the levels at which the class implements it.
    pub fn interfaces(self) -> impl Iterator<Item = (Descriptor<'a>, Levels)> {
        self.rows(Section::Interfaces).map(|row| (Descriptor(row.descriptor), row.facts.levels))
    }

    /// Whether its members are listed. A hidden class's are not.
    pub fn lists_members(self) -> bool {
        self.facts().known && !self.facts().hidden
    }

    pub fn field_count(self) -> u32 {
        self.row_count(Section::Fields) as u32
    }

    pub fn method_count(self) -> u32 {
        self.row_count(Section::Methods) as u32
    }

    pub fn field(self, index: u32) -> OutlineMember<'a> {
        self.row(Section::Fields, index as usize).into()
    }

    pub fn method(self, index: u32) -> OutlineMember<'a> {
        self.row(Section::Methods, index as usize).into()
    }

    /// The only classes that may extend or implement it, if it is sealed.
    pub fn permitted_subclasses(self) -> Option<impl Iterator<Item = Descriptor<'a>>> {
        let Source::File(class) = self.0 else { return None };
        Some(class.permitted_subclasses.as_ref()?.iter().map(|subclass| subclass.get()))
    }

    fn facts(self) -> &'a Facts {
        match self.0 {
            Source::Table(record) => record.facts(),
            Source::File(class) => &class.facts,
        }
    }

    fn rows(self, section: Section) -> impl DoubleEndedIterator<Item = Row<'a>> {
        (0..self.row_count(section)).map(move |index| self.row(section, index))
    }

    fn row_count(self, section: Section) -> usize {
        match self.0 {
            Source::Table(record) => record.row_count(section),
            Source::File(class) => class.sections[section as usize].len(),
        }
    }

    fn row(self, section: Section, index: usize) -> Row<'a> {
        match self.0 {
            Source::Table(record) => record.row(section, index),
            Source::File(class) => class.sections[section as usize][index].get(),
        }
    }
}

impl From<Record> for Outline<'_> {
    fn from(record: Record) -> Self {
        Self(Source::Table(record))
    }
}

impl<'a> From<&'a ParsedClass> for Outline<'a> {
    fn from(class: &'a ParsedClass) -> Self {
        Self(Source::File(class))
    }
}

impl OutlineMember<'_> {
    /// Its flags at `api`, and the levels that have the same.
    pub fn flags(&self, api: Api) -> (AccessFlags, Levels) {
        let (sighted, alike) = self.facts.sighted_flags(api);
        (sighted.unwrap_or(self.facts.flags), alike)
    }
}

impl<'a> From<Row<'a>> for OutlineMember<'a> {
    fn from(Row { name, descriptor, facts }: Row<'a>) -> Self {
        let Facts { levels, since, hidden, exact_flags, known, .. } = *facts;
        Self { name: Mutf8(name), descriptor, levels, since, hidden, exact_flags, known, facts }
    }
}

impl Facts {
    /// What a class file states: exact, and true at every level.
    pub fn exact(flags: AccessFlags) -> Self {
        Self {
            flags,
            levels: Levels::ALL,
            since: 1,
            exact_flags: true,
            known: true,
            hidden: false,
            approximate: false,
            flag_spans: (0, 0),
        }
    }

    /// Limits it to `since` and later.
    pub fn date(&mut self, since: u32) {
        (self.since, self.levels) = (since, Levels::since(since));
    }

    /// The flags seen at `api`, if they are not the usual ones, and the levels that agree.
    fn sighted_flags(&self, api: Api) -> (Option<AccessFlags>, Levels) {
        let mut alike = Levels::ALL;
        let span = table::flag_spans(self).iter().find(|(levels, _)| alike.observe(api, *levels));
        (span.map(|&(_, flags)| flags), alike)
    }
}
