//! Compiles XML for tests, as a protector would leave it: attribute names blanked, and every struct padded.

use quick_xml::events::{BytesStart, Event};

use super::attr::*;

#[rustfmt::skip]
const ATTRS: [Attr; 26] = [
    NAME, HAS_CODE, ENABLED, DEBUGGABLE, TARGET_PACKAGE, VALUE, RESOURCE, TARGET_ACTIVITY, MIN_SDK_VERSION,
    VERSION_CODE, TARGET_SDK_VERSION, BACKUP_AGENT, ALLOW_BACKUP, REQUIRED, MULTI_ARCH, EXTRACT_NATIVE_LIBS,
    USE_32BIT_ABI, SPLIT_NAME, ISOLATED_SPLITS, IS_FEATURE_SPLIT, CLASS_LOADER, APP_COMPONENT_FACTORY,
    IS_SPLIT_REQUIRED, REQUIRED_SPLIT_TYPES, SPLIT_TYPES, PAGE_SIZE_COMPAT,
];

const NONE: u32 = u32::MAX;

/// The platform's attributes are written without their `android:`.
pub fn binary_xml(text: &str) -> Vec<u8> {
    let mut strings = vec![String::new(); ATTRS.len()];
    let mut nodes = Vec::new();
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) => nodes.extend(chunk(0x102, &[1, NONE, 0], &start_tag(&tag, &mut strings))),
            Event::End(_) => nodes.extend(chunk(0x103, &[1, NONE], &words(&[NONE, 0]))),
            Event::Eof => break,
            _ => {}
        }
    }
    let ids = chunk(0x180, &[], &words(&ATTRS.map(|attr| attr.id)));
    chunk(0, &[0], &[chunk(0x777, &[], &[]), pool(&strings), ids, nodes].concat())
}

fn start_tag(tag: &BytesStart, strings: &mut Vec<String>) -> Vec<u8> {
    let mut intern = |text: &str| {
        strings.push(text.to_owned());
        strings.len() as u32 - 1
    };
    let count = tag.attributes().count() as u32;
    let mut body = vec![NONE, intern(tag.name().as_ref()), 24 << 16 | 24, count, 0, 0];
    for attribute in tag.attributes().map(Result::unwrap) {
        let (key, text): (&str, &str) = (attribute.key.as_ref(), &attribute.value);
        let (kind, data) = match (text.parse::<bool>(), text.parse(), text.strip_prefix('@')) {
            (Ok(value), ..) => (0x12, u32::from(value).wrapping_neg()),
            (_, Ok(number), _) => (0x10, number),
            (.., Some(id)) => (0x01, u32::from_str_radix(id, 16).unwrap()),
            _ => (0x03, intern(text)),
        };
        let (namespace, name) = match ATTRS.iter().position(|attr| attr.name == key) {
            Some(index) => (0, index as u32),
            None => (NONE, intern(key)),
        };
        body.extend([namespace, name, NONE, kind << 24 | 8, data, 0]);
    }
    words(&body)
}

fn pool(strings: &[String]) -> Vec<u8> {
    let (mut offsets, mut data) = (Vec::new(), Vec::new());
    for string in strings {
        offsets.push(data.len() as u32);
        let length = string.encode_utf16().count() as u16;
        data.extend([length].into_iter().chain(string.encode_utf16()).chain([0]).flat_map(u16::to_le_bytes));
    }
    data.resize(data.len().next_multiple_of(4), 0);
    let count = strings.len() as u32;
    chunk(1, &[count, 0, 0, 32 + 4 * count, 0, 0], &[words(&offsets), data].concat())
}

fn chunk(kind: u32, header: &[u32], body: &[u8]) -> Vec<u8> {
    let header_size = 8 + 4 * header.len() as u32;
    [&words(&[header_size << 16 | kind, header_size + body.len() as u32]), &words(header), body].concat()
}

fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}
