//! `ValidateSuperClassDescriptors`: an override must mean the same classes as what it overrides.

use std::sync::Arc;

use crate::java::{Descriptor, Throwable};
use crate::linker::{ClassId, Failure, History, Linker, Method, ReferenceFault};
use crate::loader::LoaderId;
use crate::platform::{DALVIK, initializing};

/// A method of a supertype, and the one that takes its place in `class`.
#[derive(Clone, Copy)]
pub struct Override {
    pub class: ClassId,
    pub supertype: ClassId,
    pub inherited: Method,
    pub own: Method,
}

/// An override whose two sides do not agree on a type in its signature.
pub struct BrokenConstraint<'a> {
    pub pair: Override,
    pub descriptor: Descriptor<'a>,
    /// The LinkageError that initializing the class throws.
    pub throwable: Throwable,
}

/// The first constraint that the class breaks. The error is never something that the device throws.
pub fn broken_constraint<'a>(
    linker: &Linker<'a>,
    id: ClassId,
    history: &mut History<'a>,
) -> Result<Option<BrokenConstraint<'a>>, Failure> {
    let class = linker.class(id);
    // Only a custom lookup can put another class in the place of one of the boot loader's.
    let has_custom_lookup = linker.loaders.declared().iter().any(|loader| loader.spec.lookup.is_some());
    let may_disagree = |&supertype: &ClassId| {
        let loader = linker.class(supertype).loader;
        !class.is_interface() && loader != class.loader && (loader != LoaderId::BOOT || has_custom_lookup)
    };
    for supertype in class.superclass.into_iter().chain(class.interfaces.iter().copied()).filter(may_disagree)
    {
        for inherited in slots_of(linker, supertype) {
            if let Some(own) = occupant(linker, id, inherited)
                && let Some(broken) =
                    (Override { class: id, supertype, inherited, own }).check(linker, history)?
            {
                return Ok(Some(broken));
            }
        }
    }
    Ok(None)
}

/// An interface's own virtual methods, or a class's vtable from its end.
fn slots_of(linker: &Linker<'_>, supertype: ClassId) -> Vec<Method> {
    let declared =
        |class| linker.methods(class).filter(|method| !method.flags.is_direct()).collect::<Vec<_>>();
    if linker.class(supertype).is_interface() {
        return declared(supertype);
    }
    let holders = linker.class(supertype).interfaces.iter().copied().chain(linker.superclasses(supertype));
    let methods = holders.flat_map(|class| declared(class).into_iter().rev());
    methods.filter(|&method| occupant(linker, supertype, method) == Some(method)).collect()
}

/// The method, abstract or not, that `class` has in the slot of `method`.
fn occupant(linker: &Linker<'_>, class: ClassId, method: Method) -> Option<Method> {
    match linker.dispatch(class, method).result {
        Ok(method) | Err(ReferenceFault::AbstractMethod { method, .. }) => Some(method),
        Err(_) => None,
    }
}

impl Override {
    fn check<'a>(
        self,
        linker: &Linker<'a>,
        history: &mut History<'a>,
    ) -> Result<Option<BrokenConstraint<'a>>, Failure> {
        let loaders = [self.own, self.inherited].map(|method| linker.class(method.class).loader);
        let types = linker.method_name(self.own).signature.types().enumerate();
        for (position, descriptor) in types.filter(|_| loaders[0] != loaders[1]) {
            let parameter = position.checked_sub(1);
            let throwable = match loaders.map(|it| (it, linker.resolve_class(it, descriptor, history).result))
            {
                [(_, Ok(own)), (_, Ok(inherited))] if own == inherited => continue,
                [(_, Ok(own)), (_, Ok(inherited))] => self.mismatch(linker, parameter, [own, inherited]),
                [(_, Err(_)), (_, Err(_))] if linker.api().has(DALVIK) => continue,
                [(loader, Err(Failure::Throws(cause, _))), _]
                | [(_, Ok(_)), (loader, Err(Failure::Throws(cause, _)))] => {
                    self.unresolved(linker, parameter, descriptor, loader, cause)
                }
                [(_, Err(failure)), _] | [_, (_, Err(failure))] => return Err(failure),
            };
            let on_dalvik = || format!("Classes resolve differently in {}", self.relation(linker));
            let throwable = if linker.api().has(DALVIK) {
                Throwable::new(Throwable::LINKAGE, on_dalvik())
            } else {
                throwable
            };
            return Ok(Some(BrokenConstraint { pair: self, descriptor, throwable }));
        }
        Ok(None)
    }

    fn mismatch(self, linker: &Linker<'_>, parameter: Option<usize>, classes: [ClassId; 2]) -> Throwable {
        let [own, inherited] = classes.map(|class| {
            let loader = Some(linker.loaders.loader_of(class)).filter(|&it| it != LoaderId::BOOT);
            let loader = loader.map_or("null", |it| linker.loaders[it].kind().class_name());
            format!("java.lang.Class<{},{loader}>(<address>)", linker.pretty_class(class))
        });
        let what = parameter.map_or("Return types".into(), |it| format!("Parameter {it} type"));
        let why = format!(": {what} mismatch: {own} vs {inherited}");
        let why = if linker.api().has(initializing::CONSTRAINT_SAYS_WHY) { &why } else { "" };
        let (method, supertype) = self.names(linker);
        let message = format!("Class {method} resolves differently in {supertype}{why}");
        linker.error_located(Throwable::LINKAGE, message, self.class)
    }

    fn unresolved(
        self,
        linker: &Linker<'_>,
        parameter: Option<usize>,
        descriptor: Descriptor<'_>,
        loader: LoaderId,
        cause: Arc<Throwable>,
    ) -> Throwable {
        let what = parameter.map_or("return".into(), |it| format!("arg {it}"));
        let (method, supertype) = self.names(linker);
        let message = format!(
            "While checking class {method} signature against {supertype}: Failed to resolve {what} type {} with {}",
            descriptor.pretty(),
            linker.loaders[loader].kind().class_name(),
        );
        linker.error_located(Throwable::LINKAGE, message, self.class).caused_by(cause)
    }

    fn names(self, linker: &Linker<'_>) -> (String, String) {
        let method = format!("{} method {}", linker.pretty_class(self.class), linker.pretty_method(self.own));
        (method, format!("{} {}", self.relation(linker), linker.pretty_class(self.supertype)))
    }

    fn relation(self, linker: &Linker<'_>) -> &'static str {
        if linker.class(self.supertype).is_interface() { "interface" } else { "superclass" }
    }
}
