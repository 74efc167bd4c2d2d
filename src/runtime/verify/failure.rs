//! A hard failure, set in its code and in source names.

use serde::Serialize;

use crate::dex::instruction::Instruction;
use crate::dex::{CodeItem, debug_info};
use crate::explain::{Hint, names};
use crate::linker::{ClassId, DexCache, Linker, MemberName, Reference};
use crate::verifier::{Clash, MethodFailure};

/// How many instructions are listed on each side of the one at fault.
const BEFORE: usize = 4;
const AFTER: usize = 2;

/// A string constant may be of any length.
const LONGEST_INSTRUCTION: usize = 300;

/// The first hard failure of one method.
#[derive(Clone, Debug, Serialize)]
pub struct VerifyFailure {
    /// The class that declares the method.
    pub class: String,
    /// The method, as `run(I)V`.
    pub method: String,
    /// The instruction at fault, if one is.
    pub pc: Option<u32>,
    /// Its source file and line, where the dex has them.
    pub source: Option<String>,
    /// What is wrong, in ART's words and with the dex's names.
    pub message: String,
    /// The register at fault, if one is.
    pub register: Option<Clash>,
    /// The instruction, with a few around it.
    pub code: Vec<ListedInstruction>,
}

/// One line of a disassembly.
#[derive(Clone, Debug, Serialize)]
pub struct ListedInstruction {
    /// Its offset in the method, in 16-bit units.
    pub pc: u32,
    /// As in smali, with the dex's names.
    pub text: String,
    /// What it refers to in the source, if there is a mapping.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_name: Option<String>,
}

impl VerifyFailure {
    pub(super) fn new(linker: &Linker<'_>, class: ClassId, failure: &MethodFailure) -> Self {
        let mut described = Self {
            class: names::class(linker.loaders, class),
            method: String::new(),
            pc: failure.pc,
            source: None,
            message: failure.detail.clone(),
            register: failure.clash.clone(),
            code: Vec::new(),
        };
        let Some(cache) = linker.dex_cache(class) else { return described };
        let name = MemberName::of_method(cache.dex, failure.method.index);
        described.method = names::declared(linker, class, name);
        if let (Some(pc), Some(code)) = (failure.pc, failure.method.code(cache.dex)) {
            described.code = listing(cache, &code, pc);
            described.source = debug_info::line_at(cache.dex, &code, pc)
                .and_then(|line| source_line(linker, class, name, line));
        }
        described
    }
}

fn listing(cache: DexCache<'_, '_>, code: &CodeItem<'_>, pc: u32) -> Vec<ListedInstruction> {
    let earlier = code.instructions_and_payloads().take_while(|instruction| instruction.pc < pc).count();
    let shown =
        code.instructions_and_payloads().take(earlier + 1 + AFTER).skip(earlier.saturating_sub(BEFORE));
    shown
        .map(|instruction| {
            let mut text = instruction.disassemble(cache.dex);
            if let Some((end, _)) = text.char_indices().nth(LONGEST_INSTRUCTION) {
                text.replace_range(end.., "...");
            }
            ListedInstruction { pc: instruction.pc, text, source_name: source_name(cache, instruction) }
        })
        .collect()
}

/// What an instruction refers to, if a mapping gives that another name.
fn source_name(cache: DexCache<'_, '_>, instruction: Instruction) -> Option<String> {
    let (loaders, dex) = (cache.linker.loaders, cache.dex);
    let mapping = names::mapping(loaders, cache.loader)?;
    let reference = Reference::of(instruction, dex)?;
    let owner = dex.descriptor(reference.named_class(dex)?);
    let spelled = |class: String, mapping| match reference.named_member(dex) {
        Some(member) => format!("{class}.{}", names::member(mapping, owner, member)),
        None => class,
    };
    let source = spelled(names::named_class(loaders, cache.loader, owner), Some(mapping));
    (source != spelled(owner.pretty(), None)).then_some(source)
}

/// `Foo.java:12`, for a line as the dex numbers it.
fn source_line(linker: &Linker<'_>, class: ClassId, method: MemberName<'_>, line: u32) -> Option<String> {
    let class = linker.class(class);
    let Some(mapping) = names::mapping(linker.loaders, class.loader) else {
        return Some(format!("{}:{line}", class.class_def()?.source_file()?));
    };
    let frames = mapping.frames(
        &class.descriptor.binary_name(),
        &method.name.to_str(),
        &method.signature.to_string(),
        line,
    );
    let innermost = frames.first()?;
    Some(format!(
        "{}:{}",
        mapping.source_file(innermost.method.class).unwrap_or(innermost.method.class),
        innermost.line?
    ))
}

/// The likely cause of a class's first failure; without one, the class is abstract and final.
pub(super) fn diagnosis(failure: Option<&VerifyFailure>) -> Hint {
    const REBUILD: &str = "build without each tool that rewrites bytecode (instrumenter, obfuscator, patcher) in turn, and update the one at fault";
    let Some(failure) = failure else {
        return Hint::new("abstract-and-final", "a class cannot be both abstract and final").fix(REBUILD);
    };
    match &failure.register {
        Some(Clash { unloadable, .. }) if !unloadable.is_empty() => {
            let text = format!("{} cannot be loaded, so the verifier cannot check the instruction", unloadable.join(" and "));
            Hint::new("unloadable-type", text).fix("package what is missing; if it is optional, use it only from a class of its own")
        }
        Some(Clash { is_between_classes: true, held, needed, .. }) => {
            Hint::new("unrelated-types", format!("in this app {held} is no subtype of {needed}"))
                .fix("package the versions of both that the code was compiled against; if they are those, add a cast or update the tool that removed it")
        }
        _ => Hint::new("malformed-code", "the method is not well-formed bytecode").fix(REBUILD),
    }
}
