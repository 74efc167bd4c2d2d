//! The symbolic references in a class's code.

use serde::Serialize;

use super::{Outcome, Runtime};
use crate::Error;
use crate::dex::instruction::Instruction;
use crate::explain::{self, Explainer, NearestMember, names};
use crate::linker::{Cause, DexCache, Method, Reference, ReferenceFault};
use crate::platform::Api;

/// One instruction's reference; or, without a `method`, a class that has none to show.
#[derive(Clone, Debug, Serialize)]
pub struct ResolveRecord<'a> {
    /// The release that is emulated.
    pub api: Api,
    /// The class that holds the instruction.
    pub class: String,
    /// The method that holds it, as `run(I)V`.
    pub method: Option<String>,
    /// Its offset in the method, in 16-bit units.
    pub pc: Option<u32>,
    /// Its opcode's name.
    pub instruction: Option<&'static str>,
    /// What it names: `com.Foo`, `com.Foo.run(I)V` or `com.Foo.count`.
    pub reference: Option<String>,
    /// Whether it resolves.
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The class that it resolves to, or that declares the member.
    pub target: Option<TargetRecord<'a>>,
    /// For a member that is missing, the most similar one that exists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nearest: Option<NearestMember>,
}

/// A class, with its defining loader.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TargetRecord<'a> {
    /// The binary name, in the source.
    pub class: String,
    /// The loader's name.
    pub loader: &'a str,
}

impl<'a> Runtime<'a> {
    /// Loads a class, and resolves each reference in its code as the first run of that instruction
    /// would, by method and pc. There is always at least one record.
    pub fn resolve(&mut self, name: &str) -> Result<Vec<ResolveRecord<'a>>, Error> {
        let name = self.class_name(self.asked, name);
        let loaded = self.load_class(self.asked, &name);
        let (api, class) = (self.api(), name.source);
        let whole = ResolveRecord {
            api,
            class,
            method: None,
            pc: None,
            instruction: None,
            reference: None,
            outcome: Outcome::OK,
            target: None,
            nearest: None,
        };
        let class = match loaded {
            Ok(class) => class,
            Err(failure) => return Ok(vec![ResolveRecord { outcome: self.outcome_of(failure)?, ..whole }]),
        };
        let Some(dex) = self.linker.class(class).class_def().map(|class_def| class_def.dex) else {
            let outcome = Outcome::cannot_tell(
                "its code is not in a dex file; for a platform class, name a device's jars with --boot",
            );
            return Ok(vec![ResolveRecord { outcome, ..whole }]);
        };
        let mut records = Vec::new();
        for method in self.linker.methods(class).collect::<Vec<_>>() {
            let in_method =
                ResolveRecord { method: Some(names::method(&self.linker, method)), ..whole.clone() };
            for instruction in self.linker.code(method).iter().flat_map(|code| code.instructions()) {
                if let Some(reference) = Reference::of(instruction, dex) {
                    records.push(self.resolve_one(method, instruction, reference, in_method.clone())?);
                }
            }
        }
        Ok(if records.is_empty() { vec![whole] } else { records })
    }

    fn resolve_one(
        &mut self,
        method: Method,
        instruction: Instruction,
        reference: Reference,
        mut record: ResolveRecord<'a>,
    ) -> Result<ResolveRecord<'a>, Error> {
        let resolved = self.linker.resolve(method, reference, &mut self.history).result;
        let (linker, loaders) = (&self.linker, self.linker.loaders);
        let cache = linker.dex_cache(method.class);
        (record.pc, record.instruction) = (Some(instruction.pc), Some(instruction.opcode.name));
        record.reference = cache.map(|cache| spelled(cache, reference));
        match resolved {
            Ok(target) => {
                let located = |class| TargetRecord {
                    class: names::class(loaders, class),
                    loader: loaders[loaders.loader_of(class)].name(),
                };
                record.target = target.class().map(located);
            }
            Err(failure) => {
                let lacking = match failure.cause().map(|cause| &**cause) {
                    Some(&Cause::Reference(ReferenceFault::NoSuchMember { class, hidden: false })) => {
                        Some(class)
                    }
                    _ => None,
                };
                record.outcome = self.outcome_of(failure)?;
                if let (Some(class), Some(wanted)) =
                    (lacking, cache.and_then(|cache| reference.named_member(cache.dex)))
                {
                    match Explainer::member_on_other_levels(linker, class, wanted) {
                        Some(hint) => record.outcome.hints = vec![hint],
                        None => record.nearest = explain::nearest_member(linker, class, wanted),
                    }
                }
            }
        }
        Ok(record)
    }
}

/// What a reference names, in source names.
fn spelled(cache: DexCache<'_, '_>, reference: Reference) -> String {
    let (loaders, dex) = (cache.linker.loaders, cache.dex);
    let Some(index) = reference.named_class(dex) else {
        let Reference::MethodType(proto) = reference else { return String::new() };
        return crate::linker::Signature::Proto(dex, proto).to_string();
    };
    let class = match cache.class(index).result {
        Ok(class) => names::class(loaders, class),
        Err(_) => names::named_class(loaders, cache.loader, dex.descriptor(index)),
    };
    let declaring = match reference {
        Reference::Field { index, .. } => cache.field(index).result.ok().map(|field| field.class),
        Reference::Method { index, .. } => cache.method(index).result.ok().map(|method| method.class),
        _ => None,
    };
    match (reference.named_member(dex), declaring) {
        (None, _) => class,
        (Some(member), Some(declaring)) => {
            format!("{class}.{}", names::declared(cache.linker, declaring, member))
        }
        (Some(member), None) => format!(
            "{class}.{}",
            names::member(names::mapping(loaders, cache.loader), dex.descriptor(index), member)
        ),
    }
}
