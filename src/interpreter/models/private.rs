//! The platform's classes outside the SDK, whose supertypes the boot table mostly lacks.

use super::Vm;
use crate::interpreter::heap::Body;
use crate::interpreter::{Flow, Stop, Value};
use crate::linker::ClassId;
use crate::platform::{Api, Levels};

pub const SERIALIZABLE: &str = "java/io/Serializable";
pub const RANDOM_ACCESS: &str = "java/util/RandomAccess";

pub struct Private {
    /// Its nearest supertype in the SDK.
    pub supertype: &'static str,
    /// Its binary name, at the levels at which that is known.
    names: Option<(&'static str, Levels)>,
    /// Its other interfaces; `None` if it may have any that suit the supertype.
    markers: Option<&'static [&'static str]>,
}

impl Private {
    /// A class of which only a supertype is known.
    pub const fn below(supertype: &'static str) -> Self {
        Self { supertype, names: None, markers: None }
    }

    pub const fn named(
        name: &'static str,
        supertype: &'static str,
        markers: &'static [&'static str],
    ) -> Self {
        Self { supertype, names: Some((name, Levels::ALL)), markers: Some(markers) }
    }

    /// The name holds only at these levels.
    pub const fn at(self, levels: Levels) -> Self {
        let Some((name, _)) = self.names else { return self };
        Self { names: Some((name, levels)), ..self }
    }

    pub fn name(&self, api: Api) -> Option<&'static str> {
        self.names.filter(|(_, levels)| api.has(*levels)).map(|(name, _)| name)
    }
}

impl Vm<'_, '_> {
    pub(super) fn make_private(&mut self, private: &'static Private, body: Body) -> Flow<Value> {
        let value = self.make(private.supertype, body)?;
        self.heap[value.object().ok_or(Stop::Unknown)?].private = Some(private);
        Ok(value)
    }

    /// Whether it extends a class of the platform that its `supertype` does not.
    pub(in crate::interpreter) fn private_extends(
        &mut self,
        private: &Private,
        supertype: ClassId,
        class: ClassId,
    ) -> Flow<bool> {
        let mut is_among =
            |names: &[&'static str]| names.iter().any(|name| self.boot_class(name) == Ok(class));
        if let Some(markers) = private.markers {
            return Ok(is_among(markers));
        }
        let is_marker = is_among(&[SERIALIZABLE, RANDOM_ACCESS, "java/lang/Cloneable"]);
        let is_abstract =
            self.linker.class(class).flags.is_abstract() || self.linker.class(class).is_interface();
        let is_plausible = is_abstract
            && (self.is_subtype(class, supertype) != Some(false) || !self.linker.class(class).is_interface());
        if is_marker || is_plausible { Err(Stop::Unknown) } else { Ok(false) }
    }

    /// `value.getClass().getName()`.
    pub(in crate::interpreter) fn name_of_class_of(&self, value: Value) -> Flow<String> {
        match value.object().map(|object| &self.heap[object]) {
            Some(object) if object.private.is_none() => Ok(self.linker.binary_name(object.class)),
            _ => self.type_of(value),
        }
    }
}
