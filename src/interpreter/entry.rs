//! The questions that the interpreter answers, and the values that it reports.

use super::heap::Body;
use super::initialize::Status;
use super::statics::primitive_constant;
use super::{Doubt, Flow, Interpreter, Observed, Run, StaticField, Stop, Value, Verdict};
use crate::Error;
use crate::dex::EncodedValue;
use crate::linker::{ClassId, Field, Method};
use crate::loader::LoaderId;

impl Interpreter<'_, '_> {
    /// `Class.forName(name, true, loader)`.
    pub fn for_name(&mut self, loader: LoaderId, name: &str) -> Result<Run, Error> {
        self.answer(loader, name, |_, _| Ok(None))
    }

    /// The same, and then a call of the static method that `choose` picks. If that takes a parameter,
    /// it gets an empty array of strings, as `main` does.
    pub fn call_static(
        &mut self,
        loader: LoaderId,
        class: &str,
        choose: impl FnOnce(ClassId) -> Result<Method, Error>,
    ) -> Result<Run, Error> {
        self.answer(loader, class, |this, class| {
            let method = choose(class).map_err(|error| this.refuse(error))?;
            let signature = this.linker.method_name(method).signature;
            let arguments = signature.parameters().map(|_| this.array_of_named("java/lang/String", &[]));
            let arguments = arguments.collect::<Flow<Vec<_>>>()?;
            this.use_class(method.class)?;
            let result = this.call(method, &arguments)?;
            Ok(this.observe(result, signature.result().kind()))
        })
    }

    fn answer(
        &mut self,
        loader: LoaderId,
        name: &str,
        then: impl FnOnce(&mut Self, ClassId) -> Flow<Option<Observed>>,
    ) -> Result<Run, Error> {
        self.trace.restart();
        self.budget.renew();
        let class = self.load_for_name(loader, name);
        let result = class.and_then(|class| {
            if self.linker.loaders.is_jvm() {
                return Err(self.give_up("dexload runs dex code, not a JVM's class files"));
            }
            self.use_class(class)?;
            then(self, class)
        });
        if let Some(error) = self.error.take() {
            return Err(error);
        }
        let verdict = match (self.trace.doubt.as_deref(), &result) {
            (Some(doubt), _) => Verdict::CannotTell(doubt.clone()),
            (None, Ok(_)) => Verdict::Completes,
            (None, Err(Stop::Throw(exception))) => Verdict::Throws(self.describe_thrown(*exception)),
            (None, Err(_)) => Verdict::CannotTell(Doubt {
                site: None,
                reason: "it is code that dexload cannot run".into(),
                source: None,
            }),
        };
        let fields = class.map(|class| self.static_fields(class)).unwrap_or_default();
        self.forget_unsure_changes();
        let trace = self.trace.restart();
        Ok(Run {
            class: class.ok(),
            verdict,
            steps: trace.steps,
            initialized: trace.initialized,
            output: String::from_utf16_lossy(&trace.output),
            is_output_known: !trace.has_unknown_output,
            is_exact: trace.is_exact,
            is_past_limit: self.budget.is_spent,
            assumed: trace.assumed.into_iter().collect(),
            fields,
            read_early: trace.read_early,
            deadlocks: trace.deadlocks,
            library_failure: trace.library_failure,
            returned: result.ok().flatten(),
        })
    }

    fn static_fields(&mut self, class: ClassId) -> Vec<StaticField> {
        let linker = self.linker;
        let is_initialized = self.state(class).status == Status::Initialized;
        let mut constants = self.constants(class).into_iter();
        let describe = |field: Field| {
            let kind = linker.field_name(field).signature.result().kind();
            let value = self.static_value(field);
            StaticField {
                field,
                prepared: self.observe(Value::NULL, kind).unwrap_or(Observed::Null),
                constant: constants
                    .next()
                    .and_then(|(_, constant)| self.observe_constant(class, constant, kind)),
                value: self.observe(value, kind).filter(|_| is_initialized),
                source: value.origin().and_then(|origin| origin.site(&self.trace.origins)),
            }
        };
        linker.fields(class).filter(|field| field.flags.is_static()).map(describe).collect()
    }

    fn observe_constant(&self, class: ClassId, constant: EncodedValue, kind: u8) -> Option<Observed> {
        let dex = self.linker.dex_cache(class)?.dex;
        match constant {
            EncodedValue::String(index) => Some(Observed::String(dex.string(index).to_string())),
            EncodedValue::Type(index) => {
                Some(Observed::Object("java.lang.Class".into(), Some(dex.descriptor(index).pretty())))
            }
            _ => self.observe(primitive_constant(constant)?, kind),
        }
    }

    /// A value of the type whose descriptor starts with `kind`.
    fn observe(&self, value: Value, kind: u8) -> Option<Observed> {
        Some(match kind {
            b'V' => return None,
            b'Z' => Observed::Boolean(value.boolean().ok()?),
            b'B' | b'S' | b'I' => Observed::Int(value.int().ok()?),
            b'C' => Observed::Char(value.int().ok()? as u16),
            b'J' => Observed::Long(value.long().ok()?),
            b'F' => Observed::Float(value.float().ok()?),
            b'D' => Observed::Double(value.double().ok()?),
            _ if value == Value::NULL => Observed::Null,
            _ => match self.body(value).ok()? {
                Body::String(text) => Observed::String(String::from_utf16_lossy(text)),
                body => Observed::Object(
                    self.name_of_class_of(value).ok().filter(|it| it != "java.lang.String")?,
                    self.summary(body),
                ),
            },
        })
    }

    fn summary(&self, body: &Body) -> Option<String> {
        let text_of = |value| match self.body(value) {
            Ok(Body::String(text)) => Some(String::from_utf16_lossy(text)),
            _ => None,
        };
        match *body {
            Body::Array(ref array) => Some(format!("length {}", array.length)),
            Body::List(ref list) => Some(format!("size {}", list.items.len())),
            Body::Table(ref table) => Some(format!("size {}", table.size())),
            Body::Class(class) => Some(self.linker.pretty_class(class)),
            Body::Enum { name, .. } => text_of(name),
            Body::Named(ref name) => Some(String::from_utf16_lossy(name)),
            Body::Boxed(kind, value) => {
                super::models::primitive_text(kind, value).ok().map(|it| String::from_utf16_lossy(&it))
            }
            _ => None,
        }
    }
}
