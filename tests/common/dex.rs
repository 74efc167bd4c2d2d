//! Writes small dex files: classes with supertypes and `()V` methods whose code names nothing.

use std::collections::BTreeSet;

pub const PUBLIC: u32 = 0x1;
pub const FINAL: u32 = 0x10;
pub const NATIVE: u32 = 0x100;
pub const INTERFACE: u32 = 0x601;

const STATIC: u32 = 0x8;
const CONSTRUCTOR: u32 = 0x1_0000;
const HEADER_SIZE: u32 = 0x70;

#[derive(Clone, Debug, Default)]
pub struct Class {
    pub name: String,
    pub flags: u32,
    pub superclass: String,
    pub interfaces: Vec<String>,
    /// Virtual methods, by name and flags.
    pub methods: Vec<(String, u32)>,
    /// The registers and code units of `<clinit>`.
    pub initializer: Option<(u16, Vec<u16>)>,
    /// An `encoded_array`.
    pub static_values: Option<Vec<u8>>,
}

/// A public class that extends Object.
pub fn class(name: &str) -> Class {
    let superclass = "java.lang.Object".into();
    Class { name: name.into(), flags: PUBLIC, superclass, ..Class::default() }
}

impl Class {
    pub fn flags(self, flags: u32) -> Self {
        Self { flags, ..self }
    }

    pub fn extends(self, superclass: &str) -> Self {
        Self { superclass: superclass.into(), ..self }
    }

    pub fn implements(mut self, interface: &str) -> Self {
        self.interfaces.push(interface.into());
        self
    }

    pub fn method(mut self, name: &str, flags: u32) -> Self {
        self.methods.push((name.into(), flags));
        self
    }

    pub fn initializer(self, registers: u16, code: &[u16]) -> Self {
        Self { initializer: Some((registers, code.to_vec())), ..self }
    }

    fn method_names(&self) -> impl Iterator<Item = String> {
        let initializer = self.initializer.iter().map(|_| "<clinit>".to_owned());
        self.methods.iter().map(|(name, _)| name.clone()).chain(initializer)
    }
}

fn descriptor(name: &str) -> String {
    format!("L{};", name.replace('.', "/"))
}

/// A version 035 dex, in which classes may come in any order. Names must be ASCII.
pub fn dex(classes: &[Class]) -> Vec<u8> {
    let named = classes.iter().flat_map(|it| [&it.name, &it.superclass].into_iter().chain(&it.interfaces));
    let types = Table::of(named.map(|name| descriptor(name)).chain(["V".to_owned()]));
    let method_names = classes.iter().flat_map(Class::method_names);
    let strings = Table::of(types.0.iter().cloned().chain(method_names));
    let type_of = |name: &str| types.index(&descriptor(name));
    let method_id = |class: &Class, name: &String| (type_of(&class.name), strings.index(name));
    let methods =
        Table::of(classes.iter().flat_map(|it| it.method_names().map(move |name| method_id(it, &name))));

    // Item type, count and item size of each id table.
    let tables = [
        (1, strings.len(), 4),
        (2, types.len(), 4),
        (3, 1, 12),
        (4, 0, 8),
        (5, methods.len(), 8),
        (6, classes.len() as u32, 32),
    ];
    let mut data =
        Data { start: HEADER_SIZE + tables.iter().map(|it| it.1 * it.2).sum::<u32>(), ..Data::default() };
    let mut ids = Vec::new();
    let interface_lists: Vec<u32> = (classes.iter().map(|class| &class.interfaces))
        .map(|list| {
            let items = list.iter().flat_map(|name| (type_of(name) as u16).to_le_bytes());
            if list.is_empty() { 0 } else { data.add(0x1001, 4, words([list.len() as u32]).chain(items)) }
        })
        .collect();
    let bodies: Vec<_> = classes.iter().map(|class| Some(data.code(class.initializer.as_ref()?))).collect();
    let values: Vec<_> = classes
        .iter()
        .map(|class| class.static_values.clone().map_or(0, |it| data.add(0x2005, 1, it.into_iter())))
        .collect();
    for string in &strings.0 {
        ids.push(data.add(
            0x2002,
            1,
            uleb128(string.len() as u32).into_iter().chain(string.bytes()).chain([0]),
        ));
    }
    ids.extend(types.0.iter().map(|descriptor| strings.index(descriptor)));
    ids.extend([strings.index(&"V".into()), types.index(&"V".into()), 0]);
    ids.extend(methods.0.iter().flat_map(|&(class, name)| [class, name]));
    for (at, class) in classes.iter().enumerate() {
        let own: BTreeSet<_> = class
            .methods
            .iter()
            .map(|(name, flags)| (methods.index(&method_id(class, name)), *flags))
            .collect();
        let mut previous = 0;
        let encoded = own
            .iter()
            .flat_map(|&(index, flags)| [index - std::mem::replace(&mut previous, index), flags, 0]);
        let direct = bodies[at]
            .map(|code| [methods.index(&method_id(class, &"<clinit>".into())), STATIC | CONSTRUCTOR, code]);
        let counts = [0, 0, direct.is_some().into(), own.len() as u32];
        let members = counts.into_iter().chain(direct.into_iter().flatten()).chain(encoded).flat_map(uleb128);
        let class_data = if counts == [0; 4] { 0 } else { data.add(0x2000, 1, members) };
        ids.extend([
            type_of(&class.name),
            class.flags,
            type_of(&class.superclass),
            interface_lists[at],
            !0,
            0,
            class_data,
            values[at],
        ]);
    }
    finish(tables, ids, data)
}

fn finish(tables: [(u32, u32, u32); 6], ids: Vec<u32>, mut data: Data) -> Vec<u8> {
    let (mut map, mut sections, mut offset) = (vec![[0, 1, 0]], Vec::new(), HEADER_SIZE);
    for (kind, count, size) in tables {
        sections.extend([count, if count == 0 { 0 } else { offset }]);
        map.extend((count > 0).then_some([kind, count, offset]));
        offset += count * size;
    }
    let map_offset = (data.start + data.bytes.len() as u32).next_multiple_of(4);
    map.extend(data.map.iter().copied().chain([[0x1000, 1, map_offset]]));
    data.add(0x1000, 4, words([map.len() as u32].into_iter().chain(map.into_iter().flatten())));
    let data_size = data.bytes.len() as u32;
    let header = [data.start + data_size, HEADER_SIZE, 0x1234_5678, 0, 0, map_offset];
    let mut file = b"dex\n035\0".to_vec();
    file.resize(0x20, 0);
    file.extend(
        words(header.into_iter().chain(sections).chain([data_size, data.start]).chain(ids)).chain(data.bytes),
    );
    with_checksum(file)
}

pub fn with_checksum(mut file: Vec<u8>) -> Vec<u8> {
    let checksum = libdeflater::adler32(&file[12..]);
    file[8..12].copy_from_slice(&checksum.to_le_bytes());
    file
}

/// Sorted, without duplicates.
struct Table<T>(Vec<T>);

impl<T: Ord> Table<T> {
    fn of(items: impl Iterator<Item = T>) -> Self {
        Self(items.collect::<BTreeSet<_>>().into_iter().collect())
    }

    fn index(&self, item: &T) -> u32 {
        self.0.partition_point(|other| other < item) as u32
    }

    fn len(&self) -> u32 {
        self.0.len() as u32
    }
}

#[derive(Default)]
struct Data {
    start: u32,
    bytes: Vec<u8>,
    /// Item type, count and offset.
    map: Vec<[u32; 3]>,
}

impl Data {
    fn code(&mut self, (registers, code): &(u16, Vec<u16>)) -> u32 {
        let header = words([u32::from(*registers), 0, 0, code.len() as u32]);
        self.add(0x2001, 4, header.chain(code.iter().flat_map(|unit| unit.to_le_bytes())))
    }

    fn add(&mut self, kind: u32, alignment: usize, item: impl Iterator<Item = u8>) -> u32 {
        self.bytes.resize(self.bytes.len().next_multiple_of(alignment), 0);
        let offset = self.start + self.bytes.len() as u32;
        match self.map.last_mut() {
            Some([last, count, _]) if *last == kind => *count += 1,
            _ => self.map.push([kind, 1, offset]),
        }
        self.bytes.extend(item);
        offset
    }
}

fn words(words: impl IntoIterator<Item = u32>) -> impl Iterator<Item = u8> {
    words.into_iter().flat_map(u32::to_le_bytes)
}

fn uleb128(value: u32) -> Vec<u8> {
    match value {
        ..0x80 => vec![value as u8],
        _ => [vec![value as u8 | 0x80], uleb128(value >> 7)].concat(),
    }
}
