//! Which body a call runs, for a receiver of a given class.

use smallvec::SmallVec;

use super::member::is_non_public_body;
use super::member_search::Inherited;
use super::{Answer, ClassId, Linker, Method, ReferenceFault};
use crate::platform::Levels;

impl Linker<'_> {
    /// The method that `invoke-virtual` or `invoke-interface` of the resolved `method` reaches.
    /// [`Self::call_failure`] words the fault.
    pub fn dispatch(&self, receiver: ClassId, method: Method) -> Answer<Method, ReferenceFault> {
        Answer::of(|levels| {
            let target = match self.class(method.class).is_interface() {
                true => self.implementation(receiver, method, levels)?,
                false => self.overrider(receiver, method, levels),
            };
            match target.flags.is_abstract() {
                true => Err(ReferenceFault::AbstractMethod { receiver, method: target }),
                false => Ok(target),
            }
        })
    }

    /// Follows the method's vtable slot down to `receiver`. A class takes the slot only if it can
    /// access the method that is in it, which a package-private one may deny.
    pub(super) fn overrider(&self, receiver: ClassId, method: Method, levels: &mut Levels) -> Method {
        let below: SmallVec<[ClassId; 8]> =
            self.superclasses(receiver).take_while(|&id| id != method.class).collect();
        below.into_iter().rev().fold(method, |current, class| {
            let declared = self.redeclared(class, method, levels);
            declared
                .filter(|it| !it.flags.is_direct() && self.can_override(self.class(class), current))
                .unwrap_or(current)
        })
    }

    /// A method of the class or a superclass, even an abstract one, beats any default.
    pub(super) fn implementation(
        &self,
        receiver: ClassId,
        method: Method,
        levels: &mut Levels,
    ) -> Result<Method, ReferenceFault> {
        if self.is_assignable(method.class, receiver, levels) == Some(false) {
            return Err(ReferenceFault::NotImplemented { class: receiver, method });
        }
        match self.find_virtual(receiver, method, levels) {
            Some(implementation) if is_non_public_body(implementation.flags) => {
                Err(ReferenceFault::NonPublicImplementation { implementation, of: method })
            }
            Some(implementation) => Ok(implementation),
            None => match self.inherited_from_interfaces(
                receiver,
                self.method_name(method),
                self.method_key(method),
                levels,
            ) {
                Inherited::One(inherited) => Ok(inherited),
                Inherited::Conflict(first) => Err(ReferenceFault::ConflictingDefaults(first)),
                Inherited::Nothing => Ok(method),
            },
        }
    }
}
