//! Why a class or a reference did not resolve.

use std::sync::Arc;

use super::{ClassId, Field, Method};
use crate::Error;
use crate::java::{DescriptorBuf, Throwable};
use crate::loader::LoaderId;

/// Why there is no class or member to return.
#[derive(Clone, Debug)]
pub enum Failure {
    /// The device throws this. Its text often hides the real cause, so that comes with it.
    Throws(Arc<Throwable>, Arc<Cause>),
    /// Only a device knows, for this reason.
    CannotTell(String),
    /// One of dexload's own limits was passed.
    Limit(String),
}

/// A [`Failure`] without its details, cheap to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    /// The class, or the class that a member reference names, does not load.
    Class,
    /// The class has no such member, or none that the app may see.
    Member,
    CannotTell,
    Limit,
}

/// What is really wrong.
#[derive(Debug)]
pub enum Cause {
    /// No loader that `loader` asks has a definition.
    Absent { class: DescriptorBuf, loader: LoaderId },
    /// A definition was found, and one of its direct supertypes does not load.
    Supertype { class: ClassId, supertype: DescriptorBuf, is_interface: bool, cause: Arc<Cause> },
    /// A definition was found, and does not link.
    Link { class: ClassId, fault: LinkFault },
    /// The class loads, and the instruction cannot use it or its member.
    Reference(ReferenceFault),
    /// These loaders ask one another for the class without end.
    LoaderCycle(Vec<LoaderId>),
    /// A loader returned another class than the one that the runtime asked for.
    OtherClass { returned: ClassId },
    /// The loader cannot be constructed.
    NoLoader(LoaderId),
}

/// Why a definition does not link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkFault {
    ExtendsItself,
    ImplementsItself,
    /// It is among its own supertypes, by way of others.
    Circular,
    InaccessibleSuperclass(ClassId),
    InaccessibleInterface(ClassId),
    ObjectHasSuperclass,
    NoSuperclass,
    InterfaceHasSuperclass,
    FinalSuperclass(ClassId),
    SuperclassIsInterface(ClassId),
    /// Its `dalvik.annotation.Record` annotation is not one that ART can read.
    MalformedRecord,
    ExtendsReference,
    ImplementsClass(ClassId),
    /// The class has a method with the name and signature of this final one.
    OverridesFinal(Method),
    /// `implementation` is `None` where the class's own method is meant.
    NonPublicImplementation {
        implementation: Option<Method>,
        of: Method,
    },
    TooManyMethods(usize),
    /// A position in the interface's own methods.
    NativeDefaultMethod(u32),
    /// Dalvik: dexopt saw this supertype in the class's own dex, and it now comes from another.
    PreVerified(ClassId),
    /// JVM: the file is not a class file of that name.
    BadClassFile,
    /// JVM: only the platform may define classes under `java`.
    ProhibitedPackage,
    /// JVM: the sealed supertype does not permit the class.
    Sealed(ClassId),
}

/// Why an instruction cannot use what it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferenceFault {
    /// `hidden`: the member exists, and hidden-API rules deny it to the app.
    NoSuchMember {
        class: ClassId,
        hidden: bool,
    },
    /// A class was named for an interface, or the reverse.
    WrongKindOfClass(ClassId),
    WrongInvokeKind(Method),
    /// A static field was used as an instance field, or the reverse.
    WrongKindOfField(Field),
    InaccessibleClass(ClassId),
    InaccessibleMethod(Method),
    InaccessibleField(Field),
    FinalField(Field),
    NotInstantiable(ClassId),
    /// The class of the receiver, or of the caller of `invoke-super`, lacks the method's interface.
    NotImplemented {
        class: ClassId,
        method: Method,
    },
    AbstractMethod {
        receiver: ClassId,
        method: Method,
    },
    ConflictingDefaults(Method),
    NonPublicImplementation {
        implementation: Method,
        of: Method,
    },
    /// Dalvik: dexopt saw this class in the caller's own dex, and it now comes from another.
    PreVerified(ClassId),
}

impl Failure {
    pub(super) fn throws(throwable: Throwable, cause: impl Into<Arc<Cause>>) -> Self {
        Self::Throws(Arc::new(throwable), cause.into())
    }

    pub fn throwable(&self) -> Option<&Arc<Throwable>> {
        match self {
            Self::Throws(throwable, _) => Some(throwable),
            _ => None,
        }
    }

    pub fn cause(&self) -> Option<&Arc<Cause>> {
        match self {
            Self::Throws(_, cause) => Some(cause),
            _ => None,
        }
    }

    /// Whether the device throws exactly one of these classes.
    pub fn is_one_of(&self, classes: &[&str]) -> bool {
        self.throwable().is_some_and(|throwable| classes.iter().any(|class| throwable.is(class)))
    }

    /// Turns a limit into the error that it is, and leaves the answers.
    pub fn within_limits(self) -> Result<Self, Error> {
        match self {
            Self::Limit(limit) => Err(Error::Limit(limit)),
            answer => Ok(answer),
        }
    }

    pub(super) fn miss(&self) -> Miss {
        match self {
            Self::Throws(..) => Miss::Class,
            Self::CannotTell(_) => Miss::CannotTell,
            Self::Limit(_) => Miss::Limit,
        }
    }
}

impl Cause {
    /// This cause, then each supertype's down to the one that started it.
    pub fn chain(&self) -> impl Iterator<Item = &Cause> {
        std::iter::successors(Some(self), |cause| match cause {
            Self::Supertype { cause, .. } => Some(cause),
            _ => None,
        })
    }

    /// The last of [`Self::chain`].
    pub fn root(&self) -> &Cause {
        self.chain().last().unwrap_or(self)
    }

    /// The definition that the lookup ended at, if it found one.
    pub fn definition(&self) -> Option<ClassId> {
        match self {
            Self::Supertype { class, .. } | Self::Link { class, .. } => Some(*class),
            _ => None,
        }
    }
}
