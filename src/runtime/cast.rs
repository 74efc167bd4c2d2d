//! Whether an instance of one loader's class is an instance of another's.

use serde::Serialize;

use super::{Outcome, Runtime};
use crate::Error;
use crate::explain::{Hint, Location, names};
use crate::java::Throwable;
use crate::linker::{ClassId, Failure};
use crate::platform::{Api, Levels};

/// The result of a cast.
#[derive(Clone, Debug, Serialize)]
pub struct CastRecord {
    /// The release that is emulated.
    pub api: Api,
    /// The instance's class, as `NAME@LOADER`.
    pub from: String,
    /// The type that it is cast to, likewise.
    pub to: String,
    /// Whether both load and the cast succeeds.
    #[serde(flatten)]
    pub outcome: Outcome,
}

impl Runtime<'_> {
    /// Casts an instance of `from` to `to`. Each is `NAME@LOADER`, or a name for the asked loader.
    pub fn cast(&mut self, from: &str, to: &str) -> Result<CastRecord, Error> {
        let ((from, instance), (to, target)) = (self.operand(from)?, self.operand(to)?);
        let outcome = match instance.and_then(|instance| Ok((instance, target?))) {
            Ok((instance, target)) => self.cast_outcome(instance, target),
            Err(failure) => self.outcome_of(failure)?,
        };
        Ok(CastRecord { api: self.api(), from, to, outcome })
    }

    fn operand(&mut self, typed: &str) -> Result<(String, Result<ClassId, Failure>), Error> {
        let loaders = self.linker.loaders;
        let (name, loader) = match typed.split_once('@') {
            Some((name, loader)) => (name, loaders.named(loader.trim())?),
            None => (typed, self.asked),
        };
        let name = self.class_name(loader, name);
        Ok((format!("{}@{}", name.source, loaders[loader].name()), self.load_class(loader, &name)))
    }

    fn cast_outcome(&self, instance: ClassId, target: ClassId) -> Outcome {
        let (linker, loaders) = (&self.linker, self.linker.loaders);
        match linker.is_assignable(target, instance, &mut { Levels::ALL }) {
            Some(true) => Outcome::OK,
            Some(false) => {
                let (from, to) = (linker.pretty_class(instance), linker.pretty_class(target));
                let message = match loaders.is_jvm() {
                    true => format!("class {from} cannot be cast to class {to}"),
                    false => format!("{from} cannot be cast to {to}"),
                };
                Outcome::throws(
                    Throwable::new(Throwable::CLASS_CAST, message),
                    vec![self.why_not(instance, target)],
                )
            }
            None => Outcome::cannot_tell(
                "the boot table does not list the platform's hidden parents; name a device's jars with --boot",
            ),
        }
    }

    fn why_not(&self, instance: ClassId, target: ClassId) -> Hint {
        let (linker, loaders) = (&self.linker, self.linker.loaders);
        let mut supertypes =
            linker.superclasses(instance).chain(linker.class(instance).interfaces.iter().copied());
        let (name, wanted) = (names::class(loaders, target), linker.descriptor(target));
        let Some(twin) = supertypes.find(|&class| linker.descriptor(class) == wanted) else {
            return Hint::new(
                "unrelated",
                format!("{name} is not a supertype of {}", names::class(loaders, instance)),
            );
        };
        let place = |class| {
            format!(
                "loader {}'s, from {}",
                loaders[loaders.loader_of(class)].name(),
                Location::of(loaders, class)
            )
        };
        let (has, wants) = (place(twin), place(target));
        let text = format!("{name} is two classes: the instance has {has}, and the cast wants {wants}");
        Hint::new("two-classes", text).fix(format!(
            "keep one copy of {name}, in a loader that both sides ask first; elsewhere depend on it as compileOnly"
        ))
    }
}
