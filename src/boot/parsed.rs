//! The outline of a class that was read from a class file.

use foldhash::HashSet;

use super::api_versions::{ApiVersions, ClassHistory, Span};
use super::outline::{Facts, Row, Section};
use crate::classfile::{ClassFile, Member};
use crate::java::{AccessFlags, Descriptor, DescriptorBuf};
use crate::platform::Levels;

/// Owns what an [`Outline`](super::Outline) borrows.
pub(super) struct ParsedClass {
    pub descriptor: DescriptorBuf,
    pub facts: Facts,
    /// Indexed by [`Section`].
    pub sections: [Vec<ParsedRow>; 4],
    pub permitted_subclasses: Option<Vec<DescriptorBuf>>,
}

pub(super) struct ParsedRow {
    name: Box<[u8]>,
    descriptor: Box<[u8]>,
    facts: Facts,
}

impl ParsedClass {
    pub fn new(descriptor: Descriptor<'_>, file: ClassFile<'_>) -> Self {
        Self {
            descriptor: descriptor.to_buf(),
            facts: Facts::exact(file.flags),
            sections: [
                file.superclass.iter().map(|class| ParsedRow::parent(class.get(), Levels::ALL)).collect(),
                file.interfaces.iter().map(|class| ParsedRow::parent(class.get(), Levels::ALL)).collect(),
                file.fields.iter().map(ParsedRow::member).collect(),
                file.methods.iter().map(ParsedRow::member).collect(),
            ],
            permitted_subclasses: file.permitted_subclasses,
        }
    }

    /// Gives the class, its parents and its members their levels. `in_jar` says which classes exist.
    pub fn date(&mut self, versions: &ApiVersions, in_jar: impl Fn(Descriptor<'_>) -> bool) {
        let Some(history) = versions.class(self.descriptor.get()) else { return };
        self.facts.date(history.since);
        for section in [Section::Superclasses, Section::Interfaces] {
            self.date_parents(section, history, versions, &in_jar);
        }
        for section in [Section::Fields, Section::Methods] {
            self.date_members(section, history);
        }
    }

    fn date_parents(
        &mut self,
        section: Section,
        history: &ClassHistory,
        versions: &ApiVersions,
        in_jar: impl Fn(Descriptor<'_>) -> bool,
    ) {
        let (rows, spans) = (&mut self.sections[section as usize], &history.sections[section as usize]);
        let exists =
            |parent: &[u8]| Levels::since(versions.class(Descriptor(parent)).map_or(0, |class| class.since));
        let declared: HashSet<_> = rows.iter().map(|row| row.descriptor.clone()).collect();
        for row in rows.iter_mut() {
            let since = spans.get(&row.descriptor).map_or(0, |span| span.since);
            row.facts.levels = Levels::since(since) & exists(&row.descriptor);
        }
        let mut former: Vec<_> = spans
            .iter()
            .filter(|(parent, _)| !declared.contains(*parent) && in_jar(Descriptor(parent)))
            .collect();
        former.sort_by_key(|(_, span)| span.since);
        let former = former
            .iter()
            .map(|(parent, span)| ParsedRow::parent(Descriptor(parent), span.levels() & exists(parent)));
        // A superclass that the history leaves out is still, in the end, Object.
        let root = (matches!(section, Section::Superclasses) && !rows.is_empty())
            .then(|| ParsedRow::parent(Descriptor::OBJECT, Levels::ALL));
        rows.splice(..0, root.into_iter().chain(former));
    }

    fn date_members(&mut self, section: Section, history: &ClassHistory) {
        let (rows, spans) = (&mut self.sections[section as usize], &history.sections[section as usize]);
        let mut declared = HashSet::default();
        for row in rows.iter_mut() {
            let signature = if matches!(section, Section::Methods) { &*row.descriptor } else { &[] };
            let key = [&*row.name, signature].concat().into_boxed_slice();
            // The history leaves out overrides, which can be called as soon as their class exists.
            row.facts.date(spans.get(&key).map_or(history.since, |span| span.since));
            declared.insert(key);
        }
        let former = spans.iter().filter(|(key, _)| !declared.contains(*key));
        rows.extend(former.map(|(key, &span)| ParsedRow::former_member(key, span)));
    }
}

impl ParsedRow {
    fn parent(descriptor: Descriptor<'_>, levels: Levels) -> Self {
        let facts = Facts { levels, ..Facts::exact(AccessFlags::empty()) };
        Self { name: Box::default(), descriptor: descriptor.0.into(), facts }
    }

    fn member(member: &Member<'_>) -> Self {
        Self {
            name: member.name.0.into(),
            descriptor: member.descriptor.0.into(),
            facts: Facts::exact(member.flags),
        }
    }

    /// A member that has since been removed or moved to a superclass, so that the jar lacks its flags.
    fn former_member(key: &[u8], span: Span) -> Self {
        let (name, descriptor) =
            memchr::memchr(b'(', key).map_or((key, Descriptor::UNKNOWN.0), |at| key.split_at(at));
        let mut flags = AccessFlags::PUBLIC;
        flags.set(AccessFlags::CONSTRUCTOR, name == b"<init>");
        let facts = Facts {
            levels: span.levels(),
            since: span.since,
            exact_flags: false,
            known: false,
            ..Facts::exact(flags)
        };
        Self { name: name.into(), descriptor: descriptor.into(), facts }
    }

    pub fn get(&self) -> Row<'_> {
        Row { name: &self.name, descriptor: &self.descriptor, facts: &self.facts }
    }
}
