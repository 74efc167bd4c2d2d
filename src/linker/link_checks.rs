//! What a definition must satisfy to link, in ART's order.

use foldhash::HashSet;

use super::class::VtableSummary;
use super::member::{Kind, Member, is_non_public_body};
use super::{Class, ClassId, Definition, LinkFault, Linker, Method, record};
use crate::java::Descriptor;
use crate::loader::LoaderId;
use crate::platform::{Levels, linking};

const VTABLE_SLOTS: usize = u16::MAX as usize;

impl<'a> Linker<'a> {
    /// `LinkSuperClass` and `LinkMethods`.
    pub(super) fn check_links(&self, class: &Class<'a>, levels: &mut Levels) -> Result<(), LinkFault> {
        self.check_superclass(class, levels)?;
        if let Some(&interface) = class.direct_interfaces.iter().find(|&&it| self.is_surely_class(it)) {
            return Err(LinkFault::ImplementsClass(interface));
        }
        if !class.is_interface() {
            self.check_overrides(class, levels)?;
        }
        self.check_default_methods(class, levels)?;
        self.check_implementations(class, levels)?;
        self.check_vtable_size(class)
    }

    pub(super) fn is_surely_class(&self, class: ClassId) -> bool {
        !self.class(class).is_interface() && self.class(class).has_known_flags
    }

    fn check_superclass(&self, class: &Class<'a>, levels: &mut Levels) -> Result<(), LinkFault> {
        let id = match (class.descriptor == Descriptor::OBJECT, class.superclass) {
            (true, None) => return Ok(()),
            (true, Some(_)) => return Err(LinkFault::ObjectHasSuperclass),
            (false, None) => return Err(LinkFault::NoSuperclass),
            (false, Some(id)) => id,
        };
        let superclass = self.class(id);
        if class.is_interface()
            && !superclass.is_object()
            && levels.observe(self.api, linking::INTERFACE_MUST_EXTEND_OBJECT)
        {
            return Err(LinkFault::InterfaceHasSuperclass);
        }
        if superclass.flags.is_final() {
            return Err(LinkFault::FinalSuperclass(id));
        }
        if superclass.is_interface() {
            return Err(LinkFault::SuperclassIsInterface(id));
        }
        let extends = |name| superclass.loader == LoaderId::BOOT && superclass.descriptor == name;
        if class.flags.is_final()
            && extends("Ljava/lang/Record;")
            && class.class_def().is_some_and(|class_def| record::check(class_def).is_err())
            && levels.observe(self.api, linking::RECORD_ANNOTATION_IS_CHECKED)
        {
            return Err(LinkFault::MalformedRecord);
        }
        if extends("Ljava/lang/ref/Reference;") && class.loader != LoaderId::BOOT {
            return Err(LinkFault::ExtendsReference);
        }
        Ok(())
    }

    /// No method may override a final one that it can access.
    pub(super) fn check_overrides(&self, class: &Class<'a>, levels: &mut Levels) -> Result<(), LinkFault> {
        let Some(superclass) = class.superclass else { return Ok(()) };
        let finals = self.vtable(self.class(superclass)).finals;
        let mut clashes = Vec::new();
        for (position, member) in
            self.virtual_methods(class).filter(|(_, member)| finals & member.bloom() != 0)
        {
            let name = self.member_name(class, Kind::Method, position);
            for ancestor in self.superclasses(superclass) {
                // Only a method that some release has as final bears on the outcome.
                let mut seen = Levels::ALL;
                let declaring = self.class(ancestor);
                let mut inherited = self
                    .matching(declaring, Kind::Method, name, member.key)
                    .filter(|&at| self.may_be_final(declaring, at))
                    .filter_map(|at| self.present_method(ancestor, at, &mut seen));
                let overridden = inherited.find(|method| {
                    method.flags.is_final() && !method.flags.is_direct() && self.can_override(class, *method)
                });
                *levels &= seen;
                clashes.extend(overridden.map(|overridden| (position, overridden)));
            }
        }
        let in_own_order = self.api.has(linking::MATCHES_OVERRIDES_IN_OWN_ORDER) || self.loaders.is_jvm();
        let first = clashes.into_iter().min_by_key(|&(position, overridden)| match in_own_order {
            true => (0, position),
            false => (self.class(overridden.class).depth, overridden.position),
        });
        first.map_or(Ok(()), |(_, overridden)| Err(LinkFault::OverridesFinal(overridden)))
    }

    fn check_default_methods(&self, class: &Class<'a>, levels: &mut Levels) -> Result<(), LinkFault> {
        let mut methods = self.virtual_methods(class).take_while(|_| class.is_interface());
        match methods.find(|(_, member)| member.flags.is_native() && !member.flags.is_abstract()) {
            Some((position, _)) if levels.observe(self.api, linking::NATIVE_DEFAULT_METHOD_IS_REFUSED) => {
                Err(LinkFault::NativeDefaultMethod(position))
            }
            _ => Ok(()),
        }
    }

    /// A method with a body that stands for an interface's method must be public.
    fn check_implementations(&self, class: &Class<'a>, levels: &mut Levels) -> Result<(), LinkFault> {
        let non_public = self.vtable(class).non_public;
        let superclass = class.superclass.filter(|_| !class.is_interface());
        let inherited_count = superclass.map_or(0, |superclass| self.class(superclass).interfaces.len());
        let own_non_public = self.virtual_methods(class).any(|(_, member)| is_non_public_body(member.flags));
        // The superclass has answered for its own interfaces, unless this class adds such a method.
        let first = if own_non_public { 0 } else { inherited_count };
        for (index, &interface) in class.interfaces.iter().enumerate().skip(first) {
            let superclass = superclass.filter(|_| index >= inherited_count);
            for (position, member) in self.virtual_methods(self.class(interface)) {
                if non_public & member.bloom() != 0 {
                    let wanted = Method { class: interface, position, flags: member.flags };
                    self.check_implementation(class, superclass, wanted, levels)?;
                }
            }
        }
        Ok(())
    }

    /// `superclass` is given where its methods have not yet been held against `wanted`.
    fn check_implementation(
        &self,
        class: &Class<'a>,
        superclass: Option<ClassId>,
        wanted: Method,
        levels: &mut Levels,
    ) -> Result<(), LinkFault> {
        let own = (self.matching(class, Kind::Method, self.method_name(wanted), self.method_key(wanted)))
            .map(|position| self.member(class, Kind::Method, position).flags)
            .find(|flags| !flags.is_direct());
        let mut seen = Levels::ALL;
        let inherited =
            superclass.filter(|_| own.is_none()).and_then(|it| self.find_virtual(it, wanted, &mut seen));
        if !own.or(inherited.map(|method| method.flags)).is_some_and(is_non_public_body) {
            return Ok(());
        }
        let interface = self.class(wanted.class);
        *levels &= seen & interface.interface_levels & class.interface_levels;
        let rule = match class.is_interface() {
            true => linking::INTERFACE_IMPLEMENTATION_MUST_BE_PUBLIC,
            false => linking::CLASS_IMPLEMENTATION_MUST_BE_PUBLIC,
        };
        match self.present_method(wanted.class, wanted.position, levels) {
            Some(of) if !self.is_sighted(of) && levels.observe(self.api, rule) => {
                Err(LinkFault::NonPublicImplementation { implementation: inherited, of })
            }
            _ => Ok(()),
        }
    }

    fn check_vtable_size(&self, class: &Class<'a>) -> Result<(), LinkFault> {
        if self.vtable(class).slots <= VTABLE_SLOTS {
            return Ok(());
        }
        let superclasses = class
            .superclass
            .into_iter()
            .filter(|_| !class.is_interface())
            .flat_map(|id| self.superclasses(id));
        let interfaces = class.interfaces.iter().copied().filter(|_| !class.is_interface());
        let holders = superclasses.chain(interfaces).map(|id| self.class(id)).chain([class]);
        let signatures: HashSet<String> = holders
            .flat_map(|holder| {
                self.virtual_methods(holder)
                    .map(|(at, _)| self.member_name(holder, Kind::Method, at).to_string())
            })
            .collect();
        if signatures.len() > VTABLE_SLOTS {
            Err(LinkFault::TooManyMethods(signatures.len()))
        } else {
            Ok(())
        }
    }

    fn vtable(&self, class: &Class<'a>) -> VtableSummary {
        *class.vtable.get_or_init(|| {
            let superclass = class.superclass.filter(|_| !class.is_interface()).map(|id| self.class(id));
            let mut summary = superclass.map(|superclass| self.vtable(superclass)).unwrap_or_default();
            for (position, member) in self.virtual_methods(class) {
                summary.finals |= if self.may_be_final(class, position) { member.bloom() } else { 0 };
                summary.non_public |= if is_non_public_body(member.flags) { member.bloom() } else { 0 };
                summary.slots += 1;
            }
            let added = &class.interfaces[superclass.map_or(0, |superclass| superclass.interfaces.len())..];
            summary.slots +=
                added.iter().map(|&id| self.members(self.class(id), Kind::Method).list.len()).sum::<usize>();
            summary
        })
    }

    fn virtual_methods<'c>(&self, class: &'c Class<'a>) -> impl Iterator<Item = (u32, Member)> + use<'c> {
        (0..)
            .zip(self.members(class, Kind::Method).list.iter().copied())
            .filter(|(_, member)| !member.flags.is_direct())
    }

    /// Whether the method is final in any release. What the boot table merely sighted causes no error.
    fn may_be_final(&self, class: &Class<'a>, position: u32) -> bool {
        let is_final = self.members(class, Kind::Method).list[position as usize].flags.is_final();
        match class.definition {
            Definition::Outline(outline) => {
                let method = outline.method(position);
                !method.hidden && (is_final || method.flags(self.api).1 != Levels::ALL)
            }
            _ => is_final,
        }
    }

    /// Whether a method of `class` with the same signature takes the slot of `inherited`.
    pub(super) fn can_override(&self, class: &Class<'a>, inherited: Method) -> bool {
        inherited.flags.is_public()
            || inherited.flags.is_protected()
            || self.class(inherited.class).shares_package(class)
    }
}
