//! Places in the code, as the source has them.

use crate::check::Frame;
use crate::check::program::{ClassNo, MethodNo, Program};
use crate::dex::debug_info;
use crate::explain::names;
use crate::java::names::package;
use crate::mapping::Mapping;

fn mapping_of<'a>(program: &Program<'a>, class: ClassNo) -> Option<&'a Mapping> {
    program.unit(class).loader.spec.mapping.as_deref()
}

pub fn class_name(program: &Program<'_>, class: ClassNo) -> String {
    let name = program.descriptor(class).binary_name();
    mapping_of(program, class).and_then(|mapping| mapping.source_class(&name)).map_or(name, str::to_owned)
}

/// `com/example/Main.java`, for the source class `name` whose code is in `class`.
pub fn file_name(program: &Program<'_>, class: ClassNo, name: &str) -> Option<String> {
    let mapped = mapping_of(program, class).and_then(|mapping| mapping.source_file(name));
    let file = mapped.map(Into::into).or_else(|| Some(program.class_def(class).source_file()?.to_str()))?;
    // Shrinkers put a placeholder there, which has no extension.
    let folders = package(name).split('.').filter(|folder| !folder.is_empty());
    file.contains('.').then(|| folders.chain([&*file]).collect::<Vec<_>>().join("/"))
}

/// What an instruction stands for, outermost first: its method, then whatever was inlined there.
pub fn frames(program: &Program<'_>, method: MethodNo, pc: Option<u32>) -> Vec<Frame> {
    let (class, name) = (program.class_of(method), program.name(method));
    let line = pc
        .zip(program.code(method))
        .and_then(|(pc, code)| debug_info::line_at(program.unit(class).dex, &code, pc));
    let frame = |owner: String, method, line: Option<u32>| Frame {
        file: file_name(program, class, &owner),
        class: owner,
        method,
        line: line.filter(|&line| line > 0),
    };
    let (mapping, owner) = (mapping_of(program, class), program.descriptor(class));
    // Without debug information, R8 maps the pc itself.
    let inlined = mapping.zip(line.or(pc)).map_or(Vec::new(), |(mapping, line)| {
        mapping.frames(&owner.binary_name(), &name.name.to_str(), &name.signature.to_string(), line)
    });
    let written = inlined.into_iter().rev().filter(|it| !it.method.is_synthesized && !it.method.is_outline);
    let frames: Vec<_> = written
        .map(|it| {
            frame(it.method.class.to_owned(), format!("{}{}", it.method.name, it.method.descriptor), it.line)
        })
        .collect();
    if frames.is_empty() {
        let line = line.filter(|_| mapping.is_none_or(|it| it.source_class(&owner.binary_name()).is_none()));
        return vec![frame(class_name(program, class), names::member(mapping, owner, name), line)];
    }
    frames
}
