//! Stands in for the platform's classes, which have no code.
//!
//! A model is a function that matches on a method's name and parameters. To add a method, add an
//! arm; to add a class, add a row to [`CLASSES`], and a [`Body`] if its instances have state.
//! A model gives exactly what the device gives, or else [`Stop::Unknown`], which makes the call an
//! unknown one. It may do so midway, since all that the call was given is then forgotten.

mod array_utilities;
mod atomic;
mod boxes;
mod builder;
mod call;
mod class;
mod collection;
mod collections;
mod enums;
mod format;
mod handles;
mod iterator;
mod list;
mod map;
mod math;
mod numbers;
mod object;
mod platform;
mod private;
mod reflection;
mod services;
mod string;
mod system;
mod table;
mod throwable;

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

pub use format::primitive_text;
pub use handles::Handle;
pub use iterator::Cursor;
pub use list::List;
pub use private::Private;
pub use table::{Part, Table};

use super::heap::{Body, Text};
use super::{Flow, Interpreter, Ref, Site, Stop, Value};
use crate::java::{Descriptor, DescriptorBuf};
use crate::linker::{ClassId, Field, Method};
use crate::loader::LoaderId;
use call::{Call, Key};

type Vm<'l, 'a> = Interpreter<'l, 'a>;
type Model = fn(&mut Vm<'_, '_>, &Call<'_>) -> Flow<Value>;

/// What a model returns for a method that it does not have.
const UNMODELLED: Flow<Value> = Err(Stop::Unknown);

/// The models of static methods and constructors, by the internal names of their classes.
const CLASSES: &[(&[&str], Model)] = &[
    (&["java/lang/Object", "java/lang/Number", "java/lang/Record"], object::construct),
    (&["java/util/Objects"], object::utilities),
    (&["java/lang/Class"], class::statics),
    (&["java/lang/Enum"], enums::statics),
    (&["java/lang/String"], string::statics),
    (&["java/lang/StringBuilder", "java/lang/StringBuffer"], builder::construct),
    (&boxes::CLASSES, boxes::statics),
    (&["java/lang/Math", "java/lang/StrictMath"], math::statics),
    (&["java/lang/System"], system::statics),
    (&["java/lang/reflect/Array"], array_utilities::reflective),
    (&["java/util/Arrays"], array_utilities::statics),
    (&["java/util/Collections"], collections::statics),
    (&["java/util/List", "java/util/Set", "java/util/Map"], collections::constant),
    (&collection::SKELETONS, collection::construct_skeleton),
    (&list::CLASSES, list::construct),
    (&map::CLASSES, map::construct),
    (&["java/util/EnumSet"], enums::sets),
    (&["java/util/ServiceLoader"], services::statics),
    (&atomic::CELLS, atomic::construct),
    (&atomic::UPDATERS, atomic::new_updater),
    (&handles::CLASSES, handles::statics),
];

/// The model of an object's instance methods.
fn model_of(body: &Body) -> Model {
    match body {
        Body::Plain | Body::Array(_) => object::methods,
        Body::String(_) => string::methods,
        Body::Builder(_) => builder::methods,
        Body::Boxed(..) => boxes::methods,
        Body::Enum { .. } => enums::methods,
        Body::Throwable(_) => throwable::methods,
        Body::Class(_) => class::methods,
        Body::Loader(_) => class::loader_methods,
        Body::Field { .. } | Body::Method { .. } => reflection::methods,
        Body::Updater(_) | Body::Cell(_) | Body::ThreadLocal { .. } => atomic::methods,
        Body::Skeleton => collection::skeleton_methods,
        Body::List(_) | Body::ArrayView(_) => list::methods,
        Body::Table(_) | Body::View(..) | Body::Entry { .. } => map::methods,
        Body::Wrapper { .. } => collections::wrapper_methods,
        Body::Iterator(_) => iterator::methods,
        Body::Services { .. } => services::methods,
        Body::Stream(_) => system::stream_methods,
        Body::Named(_) => platform::named_methods,
        Body::MethodType(_) | Body::Handle(_) | Body::Blank | Body::Opaque | Body::Foreign => {
            handles::methods
        }
    }
}

/// What the models keep for the whole process.
#[derive(Default)]
pub struct State {
    keys: HashMap<Method, Rc<Key>>,
    classes: HashMap<&'static str, Option<ClassId>>,
    selectors: HashMap<&'static str, Method>,
    /// The objects of which the platform has one, by any name that tells them apart.
    singletons: HashMap<(&'static str, i64), Value>,
    platform_statics: HashMap<Field, Value>,
    properties: HashMap<Text, Value>,
    call_sites: HashMap<Site, Value>,
    /// The bits of the NaNs that the app has made from bits.
    given_nans: HashSet<i64>,
    /// Objects that on a device may be the same as an equal one.
    pub may_be_shared: HashSet<Ref>,
}

impl Interpreter<'_, '_> {
    /// Calls a method of the platform. `arguments` starts with the receiver, if it has one.
    pub(super) fn call_model(&mut self, method: Method, arguments: &[Value]) -> Flow<Value> {
        self.spend(4)?;
        let key = self.key(method);
        let call = Call::new(&key, method, arguments);
        let result = match self.body(call.this).map(model_of) {
            _ if method.flags.is_static() || method.flags.is_constructor() => (key.model)(self, &call),
            _ if key.class == "java/lang/Object" && method.flags.is_final() => {
                object::final_methods(self, &call)
            }
            model => model.and_then(|model| model(self, &call)),
        };
        match result {
            Err(Stop::Unknown) => platform::outline(self, &call),
            result => result,
        }
    }

    fn key(&mut self, method: Method) -> Rc<Key> {
        if let Some(key) = self.models.keys.get(&method) {
            return key.clone();
        }
        let class =
            self.linker.class(method.class).descriptor.internal_name().unwrap_or_default().to_string();
        let listed = CLASSES.iter().find(|(classes, _)| classes.contains(&&*class)).map(|row| row.1);
        let key =
            Rc::new(Key::new(class, self.linker.method_name(method), listed.unwrap_or(throwable::construct)));
        self.models.keys.insert(method, key.clone());
        key
    }

    /// The boot class with this internal name, or the primitive with this letter.
    pub(super) fn boot_class(&mut self, name: &'static str) -> Flow<ClassId> {
        let linker = self.linker;
        let find =
            || linker.try_class(LoaderId::BOOT, DescriptorBuf::from_binary_name(name).get()).result.ok();
        let class = self
            .models
            .classes
            .entry(name)
            .or_insert_with(|| ClassId::primitive(Descriptor::of(name)).or_else(find));
        class.ok_or(Stop::Unknown)
    }

    /// Notes that on a device the object may be the same as an equal one.
    fn shared(&mut self, value: Value) -> Value {
        self.models.may_be_shared.extend(value.object());
        value
    }

    fn shared_string(&mut self, text: &str) -> Flow<Value> {
        self.string_of(text).map(|string| self.shared(string))
    }

    /// The one object of its kind, made on first use.
    fn singleton(
        &mut self,
        key: (&'static str, i64),
        make: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        if let Some(&value) = self.models.singletons.get(&key) {
            return Ok(value);
        }
        let value = make(self)?;
        self.models.singletons.insert(key, value);
        Ok(value)
    }
}
