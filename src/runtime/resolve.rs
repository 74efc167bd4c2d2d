//! The symbolic references in a class's code.

use std::cell::{LazyCell, OnceCell};
use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;

use super::{Outcome, Runtime};
use crate::Error;
use crate::explain::{self, Explainer, NearestMember, names};
use crate::linker::{
    Cause, ClassId, DexCache, Failure, History, Method, Reference, ReferenceFault, Signature, Target,
};
use crate::platform::Api;
use crate::verifier::ClassVerifier;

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
            let reason = match self.linker.loaders.is_jvm() {
                true => "dexload resolves references in dex code, not in a JVM's class files",
                false => {
                    "the boot table has no code for the platform's classes; name a device's jars with --boot"
                }
            };
            return Ok(vec![ResolveRecord { outcome: Outcome::cannot_tell(reason), ..whole }]);
        };
        self.linker.class(class).class_def().map_or(Ok(()), |it| it.check_expansion(&whole.class))?;
        let (history, explainer) = (&mut self.history, &self.explainer);
        let resolver =
            Resolver { cache, history, explainer, blank: &whole, has_soft_failures: OnceCell::new() };
        let records = resolver.records(class)?;
        Ok(if records.is_empty() { vec![whole] } else { records })
    }
}

/// Goes through the code of one class.
struct Resolver<'r, 'a> {
    cache: DexCache<'r, 'a>,
    history: &'r mut History<'a>,
    explainer: &'r Explainer<'a>,
    /// The record of the class as a whole.
    blank: &'r ResolveRecord<'a>,
    has_soft_failures: OnceCell<bool>,
}

impl<'a> Resolver<'_, 'a> {
    fn records(mut self, class: ClassId) -> Result<Vec<ResolveRecord<'a>>, Error> {
        let linker = self.cache.linker;
        // What resolved once in a class resolves the same way again, and is worded once.
        let mut resolved: HashMap<Reference, ResolveRecord<'a>> = HashMap::default();
        let mut records = Vec::new();
        for method in linker.methods(class) {
            let name = LazyCell::new(|| Arc::<str>::from(names::method(linker, method)));
            for instruction in linker.code(method).iter().flat_map(|code| code.instructions()) {
                let Some(reference) = Reference::of(instruction, self.cache.dex) else { continue };
                let record = match resolved.get(&reference) {
                    Some(record) => record.clone(),
                    None => self.record(method, reference)?,
                };
                if record.outcome.ok == Some(true) {
                    resolved.entry(reference).or_insert_with(|| record.clone());
                }
                let (method, pc) = (Some(Arc::clone(&name)), Some(instruction.pc));
                records.push(ResolveRecord {
                    method,
                    pc,
                    instruction: Some(instruction.opcode.name),
                    ..record
                });
            }
        }
        Ok(records)
    }

    fn record(&mut self, method: Method, reference: Reference) -> Result<ResolveRecord<'a>, Error> {
        let cache = self.cache;
        let record =
            ResolveRecord { reference: Some(spelled(cache, reference).into()), ..self.blank.clone() };
        let unresolved = match cache.resolve(method.class, reference).result {
            Ok(Target::Method(found)) if may_have_unlisted_constructor(cache, reference, found) => {
                let reason = "the SDK has this constructor only in a superclass, and a device's class may have \
                              a hidden one; name its boot jars with --boot";
                return Ok(ResolveRecord { outcome: Outcome::cannot_tell(reason), ..record });
            }
            Ok(target) => {
                let target = target.class().map(|class| TargetRecord::of(cache, class));
                return Ok(ResolveRecord { target, ..record });
            }
            Err(unresolved) => unresolved,
        };
        let verify = || {
            let verdict = ClassVerifier::new(cache.linker).verify(method.class);
            verdict.is_ok_and(|verdict| !verdict.soft_failures.is_empty())
        };
        let has_soft_failures = || *self.has_soft_failures.get_or_init(verify);
        let failure = cache.failure_given(method, reference, unresolved, self.history, has_soft_failures);
        let (outcome, nearest) = explained(self.explainer, cache, reference, failure)?;
        Ok(ResolveRecord { outcome, nearest, ..record })
    }
}

impl<'a> TargetRecord<'a> {
    fn of(cache: DexCache<'_, 'a>, class: ClassId) -> Self {
        let loaders = cache.linker.loaders;
        Self { class: names::class(loaders, class).into(), loader: loaders[loaders.loader_of(class)].name() }
    }
}

/// ART inherits constructors, but most classes that the SDK shows without one have a private one.
fn may_have_unlisted_constructor(cache: DexCache<'_, '_>, reference: Reference, found: Method) -> bool {
    let named = || cache.class(reference.named_class(cache.dex)?).result.ok();
    found.flags.is_constructor()
        && named()
            .is_some_and(|named| named != found.class && cache.linker.class(named).class_def().is_none())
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
