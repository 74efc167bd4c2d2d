//! The lines under one class of a mapping: fields, methods, and R8's comments about them.

use std::ops::RangeInclusive;

use foldhash::HashMap;
use serde::Deserialize;

use super::types;

/// One class's members, by their names in the dex.
#[derive(Default)]
pub struct Members {
    pub fields: HashMap<String, Vec<FieldLine>>,
    pub methods: HashMap<String, Vec<MethodLine>>,
    pub source_file: Option<String>,
}

/// `type name -> obfuscated`
pub struct FieldLine {
    pub name: String,
    pub descriptor: String,
    /// Its type in the dex, where R8 changed more than names.
    pub residual: Option<String>,
}

/// `[first:last:]type [class.]name(parameters)[:first[:last]] -> obfuscated`
pub struct MethodLine {
    pub class: Option<String>,
    pub name: String,
    pub descriptor: String,
    /// Its descriptor in the dex, where R8 changed more than names.
    pub residual: Option<String>,
    pub is_synthesized: bool,
    pub is_outline: bool,
    lines: Option<RangeInclusive<u32>>,
    source_lines: Option<RangeInclusive<u32>>,
}

/// A comment in JSON, which is about the line before it.
#[derive(Deserialize)]
#[serde(tag = "id")]
enum Note {
    #[serde(rename = "sourceFile")]
    SourceFile {
        #[serde(rename = "fileName")]
        file_name: String,
    },
    #[serde(rename = "com.android.tools.r8.synthesized", alias = "com.android.tools.r8.synthesizedV2")]
    Synthesized {},
    #[serde(rename = "com.android.tools.r8.outline")]
    Outline {},
    #[serde(rename = "com.android.tools.r8.residualsignature")]
    Residual { signature: String },
}

/// What the latest line described.
#[derive(Clone, Copy)]
enum Subject<'a> {
    Class,
    Field(&'a str),
    Method(&'a str),
}

impl Members {
    /// Lines that are neither a member nor a known note are passed over, as retracing tools do.
    pub fn parse(body: &str) -> Self {
        let mut members = Self::default();
        let mut subject = Subject::Class;
        for line in body.split(['\n', '\r']).map(str::trim) {
            if let Some(comment) = line.strip_prefix('#') {
                if let Ok(note) = serde_json::from_str(&comment.replace('\'', "\"")) {
                    members.apply(note, subject);
                }
            } else if let Some((source, obfuscated)) = line.rsplit_once("->") {
                let (source, obfuscated) = (source.trim_end(), obfuscated.trim_start());
                if let Some(method) = MethodLine::parse(source) {
                    members.methods.entry(obfuscated.to_owned()).or_default().push(method);
                    subject = Subject::Method(obfuscated);
                } else if let Some(field) = FieldLine::parse(source) {
                    members.fields.entry(obfuscated.to_owned()).or_default().push(field);
                    subject = Subject::Field(obfuscated);
                }
            }
        }
        members.methods.values_mut().for_each(|lines| spread_notes(lines));
        members
    }

    fn apply(&mut self, note: Note, subject: Subject) -> Option<()> {
        match (subject, note) {
            (Subject::Class, Note::SourceFile { file_name }) => self.source_file = Some(file_name),
            (Subject::Field(name), Note::Residual { signature }) => {
                self.fields.get_mut(name)?.last_mut()?.residual = Some(signature);
            }
            (Subject::Method(name), note) => {
                let method = self.methods.get_mut(name)?.last_mut()?;
                match note {
                    Note::Synthesized {} => method.is_synthesized = true,
                    Note::Outline {} => method.is_outline = true,
                    Note::Residual { signature } => method.residual = Some(signature),
                    Note::SourceFile { .. } => {}
                }
            }
            _ => {}
        }
        Some(())
    }
}

/// R8 writes a method's notes once, after the first of its stacks; they hold for the rest too.
fn spread_notes(lines: &mut [MethodLine]) {
    let mut previous: Option<&MethodLine> = None;
    for stack in lines.chunk_by_mut(|inner, outer| outer.calls(inner)) {
        let Some(method) = stack.last_mut() else { continue };
        if let Some(first) = previous.filter(|first| first.identity() == method.identity()) {
            method.residual = method.residual.take().or_else(|| first.residual.clone());
            method.is_synthesized |= first.is_synthesized;
            method.is_outline |= first.is_outline;
        }
        previous = Some(method);
    }
}

impl FieldLine {
    fn parse(source: &str) -> Option<Self> {
        let (java_type, name) = source.split_once(char::is_whitespace)?;
        // A field that R8 moved here is qualified by its old class.
        let name = name.trim().rsplit('.').next()?.to_owned();
        Some(Self { name, descriptor: types::descriptor(java_type), residual: None })
    }
}

impl MethodLine {
    fn parse(source: &str) -> Option<Self> {
        let (head, rest) = source.split_once('(')?;
        let (parameters, source_lines) = rest.split_once(')')?;
        let (lines, head) = head.rsplit_once(':').unwrap_or(("", head));
        let (returns, qualified) = head.trim().split_once(char::is_whitespace)?;
        let qualified = qualified.trim();
        let (class, name) =
            qualified.rsplit_once('.').map_or((None, qualified), |(class, name)| (Some(class), name));
        Some(Self {
            class: class.map(str::to_owned),
            name: name.to_owned(),
            descriptor: types::method_descriptor(parameters, returns),
            residual: None,
            is_synthesized: false,
            is_outline: false,
            lines: line_range(lines),
            source_lines: source_lines.trim().strip_prefix(':').and_then(line_range),
        })
    }

    fn identity(&self) -> (&Option<String>, &str, &str) {
        (&self.class, &self.name, &self.descriptor)
    }

    /// Whether the line before this one was inlined into it: the same range, and a call site here.
    pub fn calls(&self, inner: &Self) -> bool {
        self.lines.is_some() && self.lines == inner.lines && self.source_lines.is_some()
    }

    /// Whether it describes this line of the dex.
    pub fn covers(&self, line: u32) -> bool {
        self.lines.as_ref().is_none_or(|lines| lines.contains(&line))
    }

    /// The source line for a line of the dex that it covers. R8 writes 0 where there is none.
    pub fn source_line(&self, line: u32) -> Option<u32> {
        let source = match (&self.lines, &self.source_lines) {
            (_, None) => line,
            (Some(lines), Some(source)) if source.start() < source.end() => {
                source.start().saturating_add(line.saturating_sub(*lines.start())).min(*source.end())
            }
            (_, Some(source)) => *source.start(),
        };
        Some(source).filter(|&line| line != 0)
    }
}

/// `first:last`, or one number.
fn line_range(text: &str) -> Option<RangeInclusive<u32>> {
    let (first, last) = text.split_once(':').unwrap_or((text, text));
    Some(first.trim().parse().ok()?..=last.trim().parse().ok()?)
}
