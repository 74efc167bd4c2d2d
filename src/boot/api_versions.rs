//! An SDK's `api-versions.xml`, which says at which level each class, parent and member arrived.

use foldhash::HashMap;
use indexmap::IndexMap;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::java::{Descriptor, DescriptorBuf};
use crate::platform::Levels;

/// The history of every class of an SDK.
pub(super) struct ApiVersions(HashMap<DescriptorBuf, ClassHistory>);

/// One `<class>`.
pub(super) struct ClassHistory {
    pub since: u32,
    /// By [`Section`](super::outline::Section). A parent's key is its descriptor, a field's its
    /// name, and a method's its name and descriptor.
    pub sections: [IndexMap<Box<[u8]>, Span, foldhash::fast::RandomState>; 4],
}

/// When something was in the SDK.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub since: u32,
    pub removed: Option<u32>,
}

impl Span {
    pub fn levels(self) -> Levels {
        Levels::since(self.since) - self.removed.map_or(Levels::NONE, Levels::since)
    }
}

impl ApiVersions {
    pub fn parse(xml: &[u8]) -> Result<Self, String> {
        let mut reader = Reader::from_reader(xml);
        let mut classes = Vec::new();
        loop {
            let read = match reader.read_event() {
                Ok(Event::Start(element) | Event::Empty(element)) => add(&element, &mut classes),
                Ok(Event::End(element)) if element.name().as_ref() == "api" && !classes.is_empty() => {
                    return Ok(Self(classes.into_iter().collect()));
                }
                Ok(Event::Eof) => Err("it ends before a complete <api> element with classes".into()),
                Ok(_) => Ok(()),
                Err(error) => Err(error.to_string()),
            };
            read.map_err(|reason| format!("{reason} (near byte {})", reader.buffer_position()))?;
        }
    }

    pub fn class(&self, descriptor: Descriptor<'_>) -> Option<&ClassHistory> {
        self.0.get(&descriptor.to_buf())
    }
}

fn add(element: &BytesStart<'_>, classes: &mut Vec<(DescriptorBuf, ClassHistory)>) -> Result<(), String> {
    let tag = element.name();
    let section =
        ["extends", "implements", "field", "method"].iter().position(|&known| tag.as_ref() == known);
    if section.is_none() && tag.as_ref() != "class" {
        return Ok(());
    }
    let (name, since, removed) = attributes(element)?;
    let (Some(section), Some((_, class))) = (section, classes.last_mut()) else {
        let class = ClassHistory { since: since.unwrap_or(1), sections: Default::default() };
        classes.push((DescriptorBuf::from_binary_name(&name), class));
        return Ok(());
    };
    let is_parent = matches!(tag.as_ref(), "extends" | "implements");
    let key = if is_parent { DescriptorBuf::from_binary_name(&name).0 } else { name.into_bytes().into() };
    class.sections[section].insert(key, Span { since: since.unwrap_or(class.since), removed });
    Ok(())
}

/// An element's `name`, `since` and `removed`.
fn attributes(element: &BytesStart<'_>) -> Result<(String, Option<u32>, Option<u32>), String> {
    let (mut name, mut since, mut removed) = (None, None, None);
    for attribute in element.attributes() {
        let attribute = attribute.map_err(|error| error.to_string())?;
        let value = quick_xml::escape::unescape(&attribute.value).map_err(|error| error.to_string())?;
        match attribute.key.as_ref() {
            "name" => name = Some(value.into_owned()),
            "since" => since = Some(level(&value)?),
            "removed" => removed = Some(level(&value)?),
            _ => {}
        }
    }
    Ok((name.ok_or("an element has no name")?, since, removed))
}

/// A minor release, such as 36.1, counts as its major one.
fn level(text: &str) -> Result<u32, String> {
    let major = text.split_once('.').map_or(text, |(major, _)| major);
    major.parse().map_err(|_| format!("`{text}` is not an API level"))
}
