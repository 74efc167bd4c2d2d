//! Writes small class files, jars and folders for tests.

use std::fs;
use std::io::{Cursor, Write};

use tempfile::TempDir;
use zip::write::SimpleFileOptions;

/// A class with native methods of type `()V`.
pub struct Sample {
    pub major: u16,
    pub minor: u16,
    pub flags: u16,
    pub name: &'static str,
    pub superclass: Option<&'static str>,
    pub interfaces: &'static [&'static str],
    pub method_flags: u16,
    pub methods: &'static [&'static str],
    pub permitted: &'static [&'static str],
}

impl Sample {
    pub fn new(name: &'static str) -> Self {
        Self {
            major: 52,
            minor: 0,
            flags: 0x21,
            name,
            superclass: Some("java/lang/Object"),
            interfaces: &[],
            method_flags: 0x101,
            methods: &[],
            permitted: &[],
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut pool = Constants::default();
        let mut body =
            vec![self.flags, pool.class(self.name), self.superclass.map_or(0, |name| pool.class(name))];
        body.extend(pool.classes(self.interfaces));
        body.extend([0, self.methods.len() as u16]);
        for method in self.methods {
            body.extend([self.method_flags, pool.utf8(method), pool.utf8("()V"), 0]);
        }
        body.push(u16::from(!self.permitted.is_empty()));
        if !self.permitted.is_empty() {
            body.extend([pool.utf8("PermittedSubclasses"), 0, 2 + 2 * self.permitted.len() as u16]);
            body.extend(pool.classes(self.permitted));
        }
        let header = [0xcafe, 0xbabe, self.minor, self.major, pool.0.len() as u16 + 1];
        let big_endian = |words: &[u16]| words.iter().flat_map(|word| word.to_be_bytes()).collect();
        [big_endian(&header), pool.0.concat(), big_endian(&body)].concat()
    }
}

#[derive(Default)]
struct Constants(Vec<Vec<u8>>);

impl Constants {
    fn add(&mut self, tag: u8, word: u16, text: &str) -> u16 {
        self.0.push([&[tag][..], &word.to_be_bytes(), text.as_bytes()].concat());
        self.0.len() as u16
    }

    fn utf8(&mut self, text: &str) -> u16 {
        self.add(1, text.len() as u16, text)
    }

    fn class(&mut self, name: &str) -> u16 {
        let name = self.utf8(name);
        self.add(7, name, "")
    }

    fn classes(&mut self, names: &[&str]) -> Vec<u16> {
        [names.len() as u16].into_iter().chain(names.iter().map(|name| self.class(name))).collect()
    }
}

pub fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in entries {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(contents).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn class_jar(folder: &str, classes: &[Sample]) -> Vec<u8> {
    let files: Vec<_> =
        classes.iter().map(|class| (format!("{folder}{}.class", class.name), class.bytes())).collect();
    zip(&files.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])).collect::<Vec<_>>())
}

pub fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, contents) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    folder
}
