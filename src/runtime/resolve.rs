//! The symbolic references in a class's code.

use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;

use super::{Outcome, Runtime};
use crate::Error;
use crate::explain::{self, Explainer, NearestMember, names};
use crate::linker::{Cause, ClassId, DexCache, Failure, Reference, ReferenceFault, Signature};
use crate::platform::Api;

/// One instruction's reference; or, without a `method`, a class that has none to show.
#[derive(Clone, Debug, Serialize)]
pub struct ResolveRecord<'a> {
    /// The release that is emulated.
    pub api: Api,
    /// The class that holds the instruction.
    pub class: Arc<str>,
    /// The method that holds it, as `run(I)V`.
    pub method: Option<Arc<str>>,
    /// Its offset in the method, in 16-bit units.
    pub pc: Option<u32>,
    /// Its opcode's name.
    pub instruction: Option<&'static str>,
    /// What it names: `com.Foo`, `com.Foo.run(I)V` or `com.Foo.count`.
    pub reference: Option<Arc<str>>,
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
    pub class: Arc<str>,
    /// The loader's name.
    pub loader: &'a str,
}

impl<'a> Runtime<'a> {
    /// Loads a class, and resolves each reference in its code as the first run of that instruction
    /// would, by method and pc. There is always at least one record.
    pub fn resolve(&mut self, name: &str) -> Result<Vec<ResolveRecord<'a>>, Error> {
        let name = self.class_name(self.asked, name);
        let loaded = self.load_class(self.asked, &name);
        let whole = ResolveRecord {
            api: self.api(),
            class: name.source.into(),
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
        let Some(cache) = self.linker.dex_cache(class) else {
            let reason =
                "its code is not in a dex file; for a platform class, name a device's jars with --boot";
            return Ok(vec![ResolveRecord { outcome: Outcome::cannot_tell(reason), ..whole }]);
        };
        // What resolved once in a class resolves the same way again, and is worded once.
        let mut resolved: HashMap<Reference, ResolveRecord<'a>> = HashMap::default();
        let mut records = Vec::new();
        for method in self.linker.methods(class) {
            let mut method_name: Option<Arc<str>> = None;
            for instruction in self.linker.code(method).iter().flat_map(|code| code.instructions()) {
                let Some(reference) = Reference::of(instruction, cache.dex) else { continue };
                let mut record = resolved.get(&reference).unwrap_or(&whole).clone();
                if record.reference.is_none() {
                    record.reference = Some(spelled(cache, reference).into());
                    match self.linker.resolve(method, reference, &mut self.history).result {
                        Ok(target) => {
                            record.target = target.class().map(|class| TargetRecord::of(cache, class));
                            resolved.insert(reference, record.clone());
                        }
                        Err(failure) => {
                            (record.outcome, record.nearest) =
                                explained(&self.explainer, cache, reference, failure)?
                        }
                    }
                }
                let name = method_name.get_or_insert_with(|| Arc::from(names::method(&self.linker, method)));
                (record.method, record.pc) = (Some(name.clone()), Some(instruction.pc));
                records.push(ResolveRecord { instruction: Some(instruction.opcode.name), ..record });
            }
        }
        Ok(if records.is_empty() { vec![whole] } else { records })
    }
}

impl<'a> TargetRecord<'a> {
    fn of(cache: DexCache<'_, 'a>, class: ClassId) -> Self {
        let loaders = cache.linker.loaders;
        Self { class: names::class(loaders, class).into(), loader: loaders[loaders.loader_of(class)].name() }
    }
}

/// A missing member is either on other releases of the platform, or has a nearest one here.
fn explained<'a>(
    explainer: &Explainer<'a>,
    cache: DexCache<'_, 'a>,
    reference: Reference,
    failure: Failure,
) -> Result<(Outcome, Option<NearestMember>), Error> {
    let linker = cache.linker;
    let lacking = match failure.cause().map(|cause| &**cause) {
        Some(&Cause::Reference(ReferenceFault::NoSuchMember { class, hidden: false })) => Some(class),
        _ => None,
    };
    let outcome = Outcome::of_failure(failure, |cause| explainer.explain(linker, cause))?;
    let Some((class, wanted)) = lacking.zip(reference.named_member(cache.dex)) else {
        return Ok((outcome, None));
    };
    Ok(match Explainer::member_on_other_levels(linker, class, wanted) {
        Some(hint) => (Outcome { hints: vec![hint], ..outcome }, None),
        None => (outcome, explain::nearest_member(linker, class, wanted)),
    })
}

/// What a reference names, in source names.
fn spelled(cache: DexCache<'_, '_>, reference: Reference) -> String {
    let (loaders, dex) = (cache.linker.loaders, cache.dex);
    let Some(index) = reference.named_class(dex) else {
        let Reference::MethodType(proto) = reference else { return String::new() };
        return Signature::Proto(dex, proto).to_string();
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
    let member = match (reference.named_member(dex), declaring) {
        (None, _) => return class,
        (Some(member), Some(declaring)) => names::declared(cache.linker, declaring, member),
        (Some(member), None) => {
            names::member(names::mapping(loaders, cache.loader), dex.descriptor(index), member)
        }
    };
    [&class, ".", &member].concat()
}
