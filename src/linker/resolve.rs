//! Resolves an instruction's reference with every check that ART makes, in its order.

use super::{Answer, ClassId, DexCache, Field, MemberName, Method, Miss, Reference, ReferenceFault, Target};
use crate::dex::instruction::InvokeKind;
use crate::dex::{FieldIdx, MethodIdx, ProtoIdx, TypeIdx};
use crate::java::AccessFlags;
use crate::loader::LoaderId;
use crate::platform::{DALVIK, Levels, linking};

/// Why a reference does not resolve, before it is put into words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unresolved {
    /// This class does not load, or whether it does is not known.
    Class(TypeIdx),
    /// The member may be one that the boot table does not list for this class.
    UnlistedMember(ClassId),
    Fault(ReferenceFault),
}

impl From<ReferenceFault> for Unresolved {
    fn from(fault: ReferenceFault) -> Self {
        Self::Fault(fault)
    }
}

impl DexCache<'_, '_> {
    /// What an instruction of `referrer` gets when it first runs. [`Self::failure`] words what it throws.
    #[inline]
    pub fn resolve(self, referrer: ClassId, reference: Reference) -> Answer<Target, Unresolved> {
        let mut site = Site { cache: self, referrer, levels: DALVIK.alike(self.linker.api) };
        let result = match reference {
            Reference::ClassConstant(index) => site.class(index).and_then(|class| site.accessible(class)),
            Reference::Class(index) => site.verified_class(index).and_then(|class| site.accessible(class)),
            Reference::NewInstance(index) => site.new_instance(index),
            Reference::Field { index, is_static, is_write } => {
                site.field(index, is_static, is_write).map(Target::Field)
            }
            Reference::Method { index, kind } => site.method(index, kind).map(Target::Method),
            Reference::Polymorphic(index, proto) => {
                let method = site.method(index, InvokeKind::Virtual);
                method.and_then(|method| site.method_type(proto).and(Ok(Target::Method(method))))
            }
            Reference::MethodType(proto) => site.method_type(proto),
        };
        Answer { result, levels: site.levels }
    }
}

/// One use of a reference.
struct Site<'l, 'a> {
    cache: DexCache<'l, 'a>,
    referrer: ClassId,
    levels: Levels,
}

impl Site<'_, '_> {
    fn class(&mut self, index: TypeIdx) -> Result<ClassId, Unresolved> {
        self.cache.class(index).within(&mut self.levels).map_err(|_| Unresolved::Class(index))
    }

    /// A class that Dalvik's verifier would have looked at.
    fn verified_class(&mut self, index: TypeIdx) -> Result<ClassId, Unresolved> {
        let class = self.class(index)?;
        match self.cache.linker.breaks_pre_verification(self.referrer, class) {
            true => Err(ReferenceFault::PreVerified(class.element()).into()),
            false => Ok(class),
        }
    }

    fn accessible(&self, class: ClassId) -> Result<Target, Unresolved> {
        match self.cache.linker.can_access(self.referrer, class) {
            true => Ok(Target::Class(class)),
            false => Err(ReferenceFault::InaccessibleClass(class).into()),
        }
    }

    /// `CheckObjectAlloc`.
    fn new_instance(&mut self, index: TypeIdx) -> Result<Target, Unresolved> {
        let id = self.verified_class(index)?;
        let class = self.cache.linker.class(id);
        let is_class_class = class.loader == LoaderId::BOOT && class.descriptor == "Ljava/lang/Class;";
        if is_class_class || class.flags.intersects(AccessFlags::ABSTRACT | AccessFlags::INTERFACE) {
            if let Err(denied) = self.accessible(id)
                && self.levels.observe(self.cache.linker.api, linking::NEW_INSTANCE_CHECKS_ACCESS_FIRST)
            {
                return Err(denied);
            }
            return Err(ReferenceFault::NotInstantiable(id).into());
        }
        self.accessible(id)
    }

    fn method_type(&mut self, index: ProtoIdx) -> Result<Target, Unresolved> {
        let proto = self.cache.dex.proto(index);
        [proto.return_type]
            .into_iter()
            .chain(proto.parameters.iter())
            .try_for_each(|it| self.class(it).map(drop))?;
        Ok(Target::MethodType)
    }

    /// `FindFieldFromCode`.
    fn field(&mut self, index: FieldIdx, is_static: bool, is_write: bool) -> Result<Field, Unresolved> {
        let (cache, linker) = (self.cache, self.cache.linker);
        let named = self.verified_class(cache.dex.field_id(index).class)?;
        let exists = || linker.find_field(named, MemberName::of_field(cache.dex, index)).result.is_ok();
        let field =
            cache.field(index).within(&mut self.levels).map_err(|miss| missing(miss, named, exists()))?;
        if field.flags.is_static() != is_static
            && linker.field_outline(field).is_none_or(|outline| outline.known)
        {
            return Err(ReferenceFault::WrongKindOfField(field).into());
        }
        if linker.field_outline(field).is_some_and(|outline| outline.hidden) {
            return Ok(field);
        }
        self.check_access(named, field.class, field.flags, ReferenceFault::InaccessibleField(field))?;
        if is_write && field.flags.is_final() && field.class != self.referrer {
            return Err(ReferenceFault::FinalField(field).into());
        }
        Ok(field)
    }

    /// `ResolveMethod`, with its checks of access and kind.
    fn method(&mut self, index: MethodIdx, kind: InvokeKind) -> Result<Method, Unresolved> {
        let (cache, linker) = (self.cache, self.cache.linker);
        let named = self.verified_class(cache.dex.method_id(index).class)?;
        if !self.may_name(named, kind) {
            return Err(ReferenceFault::WrongKindOfClass(named).into());
        }
        let found = cache.method(index).within(&mut self.levels);
        let found = found.map_err(|miss| self.missing_method(miss, named, index))?;
        let method = self.in_table_of_kind(found, kind).unwrap_or(found);
        self.check_method_access(named, method)?;
        let fits = match kind {
            InvokeKind::Static => method.flags.is_static(),
            InvokeKind::Direct => method.flags.is_direct() && !method.flags.is_static(),
            InvokeKind::Virtual | InvokeKind::Interface => !method.flags.is_direct(),
            InvokeKind::Super => !method.flags.is_static() && !method.flags.is_constructor(),
        };
        match (fits, kind) {
            (false, _) if linker.method_outline(method).is_some_and(|outline| !outline.known) => Ok(method),
            (false, _) => Err(ReferenceFault::WrongInvokeKind(method).into()),
            (true, InvokeKind::Super) => Ok(self.super_method(named, method)?),
            (true, _) => Ok(method),
        }
    }

    /// `CheckInvokeClassMismatch`: whether this kind of call may name this kind of class.
    fn may_name(&self, named: ClassId, kind: InvokeKind) -> bool {
        let class = self.cache.linker.class(named);
        let has_default_methods =
            || self.cache.dex.header().version() >= Some(linking::DEFAULT_METHODS_DEX_VERSION);
        match kind {
            _ if !class.has_known_flags => true,
            InvokeKind::Interface => class.is_interface(),
            InvokeKind::Virtual => !class.is_interface(),
            InvokeKind::Direct => !class.is_interface() || has_default_methods(),
            InvokeKind::Static | InvokeKind::Super => true,
        }
    }

    /// `FindIncompatibleMethod`: an interface is searched once more, as if it were a class.
    #[cold]
    fn missing_method(&self, miss: Miss, named: ClassId, index: MethodIdx) -> Unresolved {
        let (linker, (name, _)) = (self.cache.linker, self.cache.method_name(index));
        let find = |class| linker.find_method(class, name).result.ok();
        let (class, exists) = (linker.class(named), find(named).is_some());
        let object = class.superclass.filter(|_| class.is_interface() && miss == Miss::Member && !exists);
        match object.and_then(find) {
            Some(incompatible) => ReferenceFault::WrongInvokeKind(incompatible).into(),
            None => missing(miss, named, exists),
        }
    }

    /// The method further up that an old release finds, where `found` is in the other table.
    fn in_table_of_kind(&mut self, found: Method, kind: InvokeKind) -> Option<Method> {
        let (linker, is_direct) =
            (self.cache.linker, matches!(kind, InvokeKind::Static | InvokeKind::Direct));
        if found.flags.is_direct() == is_direct || linker.class(found.class).is_interface() {
            return None;
        }
        let above = (linker.superclasses(found.class))
            .filter_map(|class| linker.redeclared(class, found, &mut self.levels))
            .find(|method| method.flags.is_direct() == is_direct)?;
        self.levels.observe(linker.api, linking::SEARCHES_METHODS_BY_KIND).then_some(above)
    }

    fn check_method_access(&self, named: ClassId, method: Method) -> Result<(), ReferenceFault> {
        let linker = self.cache.linker;
        // Every array has a public clone(), which Object declares as protected.
        let is_array_clone = named.is_array() && linker.method_name(method).name == "clone";
        let flags = if is_array_clone { AccessFlags::PUBLIC } else { method.flags };
        let access =
            self.check_access(named, method.class, flags, ReferenceFault::InaccessibleMethod(method));
        access.or_else(|fault| if linker.is_sighted(method) { Ok(()) } else { Err(fault) })
    }

    /// `FindSuperMethodToCall`.
    fn super_method(&mut self, named: ClassId, method: Method) -> Result<Method, ReferenceFault> {
        let (linker, referrer) = (self.cache.linker, self.referrer);
        let absent = ReferenceFault::NoSuchMember { class: method.class, hidden: false };
        let is_supertype = linker.is_assignable(named, referrer, &mut self.levels) != Some(false);
        let start = match linker.class(named).is_interface() {
            true if is_supertype => named,
            true if self.levels.observe(linker.api, linking::SUPER_OF_STRANGER_IS_NO_SUCH_METHOD) => {
                return Err(absent);
            }
            true => return Err(ReferenceFault::NotImplemented { class: referrer, method }),
            false => linker.class(referrer).superclass.filter(|_| is_supertype).ok_or(absent)?,
        };
        // Named through the caller's own class, the method may be one that its superclass lacks.
        let inherited = match named == referrer && start != named {
            true => linker.find_method(start, linker.method_name(method)).within(&mut self.levels).ok(),
            false => Some(method),
        };
        let inherited = inherited.filter(|it| !it.flags.is_direct()).ok_or(absent)?;
        linker.dispatch(start, inherited).within(&mut self.levels).map_err(|fault| match fault {
            ReferenceFault::AbstractMethod { method, .. } => {
                ReferenceFault::AbstractMethod { receiver: referrer, method }
            }
            other => other,
        })
    }

    /// `ResolvedMethodAccessTest`: a member of an inaccessible class is reachable through a subclass.
    fn check_access(
        &self,
        named: ClassId,
        declaring: ClassId,
        flags: AccessFlags,
        denied: ReferenceFault,
    ) -> Result<(), ReferenceFault> {
        let linker = self.cache.linker;
        if !linker.can_access(self.referrer, declaring) && !linker.can_access(self.referrer, named) {
            return Err(ReferenceFault::InaccessibleClass(named));
        }
        if linker.can_access_member(self.referrer, declaring, flags) { Ok(()) } else { Err(denied) }
    }
}

fn missing(miss: Miss, class: ClassId, exists: bool) -> Unresolved {
    match miss {
        Miss::Member => ReferenceFault::NoSuchMember { class, hidden: exists }.into(),
        _ => Unresolved::UnlistedMember(class),
    }
}
