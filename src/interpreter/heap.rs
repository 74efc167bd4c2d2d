//! Objects. None is ever collected.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use foldhash::HashMap;

use super::arrays::Array;
use super::exceptions::ThrowableState;
use super::models::{Cursor, Handle, List, Part, Private, Table};
use super::{Flow, Interpreter, Ref, Stop, Value};
use crate::linker::{ClassId, Field, Method};
use crate::loader::{LoaderId, SourceId};

/// A string's UTF-16 code units.
pub type Text = Rc<[u16]>;

pub struct Object {
    /// Its class; for a `private` one, the nearest supertype in the SDK.
    pub class: ClassId,
    pub private: Option<&'static Private>,
    /// The instance fields that the app's classes declare, the superclass's first.
    pub fields: Box<[Value]>,
    pub body: Body,
    /// The class whose initializer made it.
    pub maker: Option<ClassId>,
    /// Whether code that is not run can reach it.
    pub has_escaped: bool,
}

/// The part of an object that the platform's classes define. It chooses the model of its methods.
pub enum Body {
    /// No constructor of the platform has run yet.
    Blank,
    /// It has no state of the platform's, and Object's methods.
    Plain,
    /// It extends AbstractList, AbstractMap or the like, whose methods go through its own.
    Skeleton,
    /// Its state is not known.
    Opaque,
    /// Nor is its identity: the platform may have returned the same object before.
    Foreign,
    Array(Array),
    String(Text),
    /// `None` once something unknown has been appended.
    Builder(Option<Vec<u16>>),
    /// A primitive, with its descriptor's letter.
    Boxed(u8, Value),
    Enum {
        name: Value,
        ordinal: Value,
    },
    Throwable(Box<ThrowableState>),
    Class(ClassId),
    Loader(LoaderId),
    Field {
        field: Field,
        is_accessible: bool,
    },
    Method {
        method: Method,
        is_accessible: bool,
    },
    /// An atomic field updater.
    Updater(Field),
    MethodType(Rc<[ClassId]>),
    Handle(Rc<Handle>),
    /// An atomic, or a constant call site.
    Cell(Value),
    /// It holds `None` until it is set. Only `withInitial` gives it a supplier.
    ThreadLocal {
        held: Option<Value>,
        supplier: Value,
    },
    List(List),
    /// `Arrays.asList`.
    ArrayView(Ref),
    Table(Box<Table>),
    /// A map's keys, values or entries.
    View(Ref, Part),
    Entry {
        key: Value,
        value: Value,
        table: Ref,
    },
    /// An unmodifiable or synchronized collection.
    Wrapper {
        of: Value,
        is_read_only: bool,
    },
    Iterator(Box<Cursor>),
    /// A ServiceLoader, with the providers that it has made so far.
    Services {
        providers: Rc<[ClassId]>,
        made: Vec<Value>,
    },
    /// `System.out`, or with `false`, `System.err`.
    Stream(bool),
    /// An immutable object that its class and a name describe: a charset, a locale, a pattern.
    Named(Text),
}

#[derive(Default)]
pub struct Heap {
    objects: Vec<Object>,
    interned: HashMap<Text, Ref>,
    literals: HashMap<(SourceId, u32), Ref>,
    class_objects: HashMap<ClassId, Ref>,
}

impl Index<Ref> for Heap {
    type Output = Object;

    #[inline]
    fn index(&self, object: Ref) -> &Object {
        &self.objects[object.0 as usize]
    }
}

impl IndexMut<Ref> for Heap {
    #[inline]
    fn index_mut(&mut self, object: Ref) -> &mut Object {
        &mut self.objects[object.0 as usize]
    }
}

pub fn utf16(text: &str) -> Text {
    text.encode_utf16().collect()
}

impl Interpreter<'_, '_> {
    pub(super) fn allocate(&mut self, class: ClassId, body: Body) -> Flow<Ref> {
        let count = self.instance_size(class);
        self.reserve(size_of::<Object>() + count * size_of::<Value>())?;
        let (object, fields) = (Ref(self.heap.objects.len() as u32), vec![Value::NULL; count].into());
        self.heap.objects.push(Object {
            class,
            private: None,
            fields,
            body,
            maker: self.initializing(),
            has_escaped: false,
        });
        Ok(object)
    }

    /// An object of the boot class with this internal name.
    pub(super) fn make(&mut self, class: &'static str, body: Body) -> Flow<Value> {
        let class = self.boot_class(class)?;
        self.allocate(class, body).map(Value::Object)
    }

    /// An object that the platform returns, of which only the class is known.
    pub(super) fn foreign(&mut self, class: &'static str) -> Flow<Value> {
        self.make(class, Body::Foreign)
    }

    /// The body of a known object.
    pub(super) fn body(&self, value: Value) -> Flow<&Body> {
        value.object().map(|object| &self.heap[object].body).ok_or(Stop::Unknown)
    }

    /// The body of an object that is about to change.
    pub(super) fn body_mut(&mut self, object: Ref) -> &mut Body {
        self.note_change(object, None);
        &mut self.heap[object].body
    }

    /// Gives an object its state. If it escaped while still blank, so does that state.
    pub(super) fn construct(&mut self, object: Ref, body: Body) -> Flow<Value> {
        self.heap[object].body = body;
        if self.heap[object].has_escaped {
            self.escape_body(object);
        }
        Ok(Value::VOID)
    }

    pub(super) fn new_string(&mut self, text: impl Into<Text>) -> Flow<Value> {
        let text = text.into();
        self.reserve(size_of_val(&*text))?;
        self.make("java/lang/String", Body::String(text))
    }

    pub(super) fn string_of(&mut self, text: &str) -> Flow<Value> {
        self.new_string(utf16(text))
    }

    /// The interned string with this text.
    pub(super) fn intern(&mut self, text: Text) -> Flow<Value> {
        if let Some(&interned) = self.heap.interned.get(&text) {
            return Ok(interned.into());
        }
        let string = self.new_string(text.clone())?;
        self.heap.interned.extend(string.object().map(|object| (text, object)));
        Ok(string)
    }

    /// `String.intern`. The platform has interned thousands of strings of its own, so one that the
    /// app has not may or may not become the interned one.
    pub(super) fn intern_object(&mut self, string: Ref, text: Text) -> Flow<Value> {
        let is_first = !self.heap.interned.contains_key(&text);
        let interned = self.intern(text)?;
        if is_first {
            self.models.may_be_shared.insert(string);
        }
        Ok(interned)
    }

    /// A string of the dex file that defines `class`.
    pub(super) fn literal(&mut self, class: ClassId, index: crate::dex::StringIdx) -> Flow<Value> {
        let cache = self.linker.dex_cache(class).ok_or(Stop::Unknown)?;
        if let Some(&literal) = self.heap.literals.get(&(cache.source, index.0)) {
            return Ok(literal.into());
        }
        let literal = self.intern(cache.dex.string(index).utf16().collect())?;
        self.heap.literals.extend(literal.object().map(|object| ((cache.source, index.0), object)));
        Ok(literal)
    }

    /// The text of a known string, for one pass over it.
    pub(super) fn text(&mut self, string: Value) -> Flow<Text> {
        let Body::String(text) = self.body(string)? else { return Err(Stop::Unknown) };
        let text = text.clone();
        self.spend(text.len() / 8)?;
        Ok(text)
    }

    /// The same, where an unpaired surrogate would mean nothing.
    pub(super) fn rust_text(&mut self, string: Value) -> Flow<String> {
        String::from_utf16(&self.text(string)?).map_err(|_| Stop::Unknown)
    }

    pub(super) fn class_object(&mut self, class: ClassId) -> Flow<Value> {
        if let Some(&object) = self.heap.class_objects.get(&class) {
            return Ok(object.into());
        }
        let value = self.make("java/lang/Class", Body::Class(class))?;
        self.heap.class_objects.extend(value.object().map(|object| (class, object)));
        Ok(value)
    }

    /// `left == right`, on ints or references.
    pub(super) fn are_same(&self, left: Value, right: Value) -> Flow<bool> {
        match (left, right) {
            (Value::Bits(left), Value::Bits(right)) => Ok(left == right),
            (Value::Object(left), Value::Object(right)) if left == right => Ok(true),
            (Value::Object(left), Value::Object(right)) if !self.may_alias(left, right) => Ok(false),
            (Value::NULL, other) | (other, Value::NULL) => other.is_null(),
            _ => Err(Stop::Unknown),
        }
    }

    /// Whether two objects of this heap may be one on the device.
    fn may_alias(&self, left: Ref, right: Ref) -> bool {
        let is_shared = || [left, right].iter().any(|it| self.models.may_be_shared.contains(it));
        let (left, right) = (&self.heap[left], &self.heap[right]);
        left.class == right.class
            && match (&left.body, &right.body) {
                (Body::Foreign, _) | (_, Body::Foreign) => true,
                (Body::String(left), Body::String(right)) => is_shared() && left == right,
                (Body::Boxed(_, left), Body::Boxed(_, right)) => is_shared() && left == right,
                (Body::MethodType(left), Body::MethodType(right)) => left == right,
                _ => is_shared(),
            }
    }
}
