//! Finds the member that a name means in a class, before any check of access or kind.

use foldhash::HashSet;
use smallvec::SmallVec;

use super::{Answer, ClassId, Field, Linker, MemberName, Method, Miss};
use crate::platform::Levels;

/// What a class's interfaces supply for a method that no class above it declares.
pub(super) enum Inherited {
    Nothing,
    /// One default method, or an abstract one.
    One(Method),
    /// Default methods of which none overrides the others; this is the first.
    Conflict(Method),
}

impl Linker<'_> {
    /// `FindClassMethod` or `FindInterfaceMethod`, as the class's kind calls for.
    pub fn find_method(&self, class: ClassId, name: MemberName<'_>) -> Answer<Method> {
        self.find_method_keyed(class, name, name.key())
    }

    pub(super) fn find_method_keyed(&self, class: ClassId, name: MemberName<'_>, key: u32) -> Answer<Method> {
        Answer::of(|levels| {
            let found = match self.class(class).is_interface() {
                true => self.find_interface_method(class, name, key, levels),
                false => self.find_class_method(class, name, key, levels),
            };
            self.settle(class, found)
        })
    }

    /// `Class::FindField`: static or not, an interface's before the superclass's.
    pub fn find_field(&self, class: ClassId, name: MemberName<'_>) -> Answer<Field> {
        let key = name.key();
        Answer::of(|levels| {
            let mut seen = HashSet::default();
            // A field that a class declares is found whichever interfaces the classes below have.
            let found = self
                .superclasses(class)
                .find_map(|holder| self.field_in(holder, name, key, &mut seen, levels));
            if found.is_none_or(|field| self.class(field.class).is_interface()) {
                *levels &= self.class(class).interface_levels;
            }
            self.settle(class, found)
        })
    }

    /// The class's own field, else its interfaces', depth first.
    fn field_in(
        &self,
        class: ClassId,
        name: MemberName<'_>,
        key: u32,
        seen: &mut HashSet<ClassId>,
        levels: &mut Levels,
    ) -> Option<Field> {
        self.declared_field_keyed(class, name, key, levels).or_else(|| {
            let mut interfaces = self.class(class).direct_interfaces.iter();
            interfaces.find_map(|&it| seen.insert(it).then(|| self.field_in(it, name, key, seen, levels))?)
        })
    }

    /// A miss proves nothing where a supertype's members are not listed.
    fn settle<T>(&self, class: ClassId, found: Option<T>) -> Result<T, Miss> {
        found.ok_or_else(|| {
            let mut supertypes = self.superclasses(class).chain(self.class(class).interfaces.iter().copied());
            let is_known =
                self.class(class).has_known_supertypes && supertypes.all(|id| self.class(id).lists_members());
            if is_known { Miss::Member } else { Miss::CannotTell }
        })
    }

    fn find_class_method(
        &self,
        class: ClassId,
        name: MemberName<'_>,
        key: u32,
        levels: &mut Levels,
    ) -> Option<Method> {
        let declared =
            self.superclasses(class).find_map(|holder| self.declared_method_keyed(holder, name, key, levels));
        let Some(declared) = declared else {
            return self.inherited_from_interfaces(class, name, key, levels).method();
        };
        if !declared.flags.is_direct() || self.is_inherited(class, declared) {
            return Some(declared);
        }
        // A direct method takes no slot, so a class below it may have been given an interface's.
        let copied = self.inherited_from_interfaces(class, name, key, levels).method().filter(|method| {
            !self.class(declared.class).interfaces.contains(&method.class)
                && self.find_virtual(declared.class, declared, levels).is_none()
        });
        copied.or(Some(declared))
    }

    /// `IsInheritedMethod`: a package-private method is inherited only through its own package.
    fn is_inherited(&self, class: ClassId, method: Method) -> bool {
        let mut below = self.superclasses(class).take_while(|&id| id != method.class);
        below.all(|id| !method.flags.is_private() && self.can_override(self.class(id), method))
    }

    fn find_interface_method(
        &self,
        class: ClassId,
        name: MemberName<'_>,
        key: u32,
        levels: &mut Levels,
    ) -> Option<Method> {
        let found = self.declared_method_keyed(class, name, key, levels);
        found.or_else(|| self.inherited_from_interfaces(class, name, key, levels).method()).or_else(|| {
            let object = self.superclasses(class).last()?;
            self.declared_method_keyed(object, name, key, levels)
                .filter(|it| it.flags.is_public() && !it.flags.is_direct())
        })
    }

    /// The nearest virtual method like `method` that the class or a superclass declares.
    pub(super) fn find_virtual(&self, class: ClassId, method: Method, levels: &mut Levels) -> Option<Method> {
        self.superclasses(class)
            .find_map(|holder| self.redeclared(holder, method, levels).filter(|it| !it.flags.is_direct()))
    }

    pub(super) fn inherited_from_interfaces(
        &self,
        class: ClassId,
        name: MemberName<'_>,
        key: u32,
        levels: &mut Levels,
    ) -> Inherited {
        let class = self.class(class);
        let declared =
            class.interfaces.iter().filter_map(|&it| self.declared_method_keyed(it, name, key, levels));
        let candidates: SmallVec<[Method; 4]> = declared.filter(|method| !method.flags.is_direct()).collect();
        // Other releases' extra interfaces could only add candidates, so one that the app declares stands.
        if candidates.iter().all(|method| self.class(method.class).class_def().is_none()) {
            *levels &= class.interface_levels;
        }
        let redeclared: HashSet<ClassId> = match candidates.len() {
            ..2 => HashSet::default(),
            _ => candidates
                .iter()
                .flat_map(|method| self.class(method.class).interfaces.iter().copied())
                .collect(),
        };
        let specific = candidates.iter().copied().filter(|method| !redeclared.contains(&method.class));
        let mut defaults = specific.clone().filter(|method| !method.flags.is_abstract());
        // The boot table calls a method concrete where it does not know.
        let is_surely_default = |method: Method| self.method_outline(method).is_none_or(|it| it.exact_flags);
        match (defaults.next(), defaults.next()) {
            (Some(first), Some(second)) if is_surely_default(first) && is_surely_default(second) => {
                Inherited::Conflict(first)
            }
            (Some(default), _) => Inherited::One(default),
            (None, _) => specific.into_iter().next().map_or(Inherited::Nothing, Inherited::One),
        }
    }
}

impl Inherited {
    fn method(self) -> Option<Method> {
        match self {
            Self::Nothing => None,
            Self::One(method) | Self::Conflict(method) => Some(method),
        }
    }
}
