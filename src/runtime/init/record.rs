//! The record of an initialization.

use indexmap::IndexMap;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::explain::{Hint, Location};
use crate::platform::Api;
use crate::runtime::Outcome;

/// What `Class.forName(name, true, loader)` does, or a call of a static method.
#[derive(Clone, Debug, Serialize)]
pub struct InitRecord<'a> {
    /// The release that is emulated.
    pub api: Api,
    /// The class that was asked for.
    pub class: String,
    /// The method that was called, as `run()V`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// Whether it completes, given that no instruction in `assumed` throws.
    #[serde(flatten)]
    pub outcome: Outcome,
    /// Where the class is defined.
    #[serde(flatten)]
    pub location: Location<'a>,
    /// The classes whose `<clinit>` completed, in that order; with "cannot tell", up to that point.
    pub initialized: Vec<String>,
    /// What went to `System.out`, likewise; `None` if some of it is unknown.
    pub output: Option<String>,
    /// In that case the output, with `<unknown>` for each such piece.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partial_output: Option<String>,
    /// `false` if code that was not run may add to `initialized` and `output`, or come before them.
    pub exact: bool,
    /// Whether the code was stopped for using up one of dexload's budgets.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub past_limit: bool,
    /// Each static field that the class declares.
    #[serde(serialize_with = "as_map")]
    pub fields: IndexMap<String, FieldRecord>,
    /// What the called method returned, where that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub returned: Option<FieldValue>,
    /// Which class set off which, in the order in which they started.
    pub steps: Vec<InitStep>,
    /// The calls in progress where the exception was made, or the instruction that cannot be told.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stack: Vec<CodeSite>,
    /// The instructions that could not be run, and are taken not to throw.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assumed: Vec<CodeSite>,
    /// Cycles that read a field too early, or that two threads could deadlock on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Hint>,
}

/// A static field through the life cycle.
#[derive(Clone, Debug, Serialize)]
pub struct FieldRecord {
    /// Its descriptor.
    #[serde(rename = "type")]
    pub descriptor: String,
    /// Its zero value after preparation.
    pub prepared: FieldValue,
    /// The dex's static value, which is stored before `<clinit>` runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constant: Option<FieldValue>,
    /// Its value once the class is initialized; `None` where that cannot be known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<FieldValue>,
    /// The digits of a `long`, for readers that round large numbers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The instruction that made the value unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unknown_from: Option<CodeSite>,
}

/// A value that is known.
#[derive(Clone, Debug, PartialEq)]
pub enum FieldValue {
    /// `null`.
    Null,
    /// A `boolean`.
    Boolean(bool),
    /// A `byte`, `short`, `int` or `long`.
    Integer(i64),
    /// A `char`.
    Char(u16),
    /// A `float`.
    Float(f32),
    /// A `double`.
    Double(f64),
    /// A string, with U+FFFD for an unpaired surrogate.
    String(String),
    /// Any other object.
    Object {
        /// The binary name of its class.
        class: String,
        /// A few words on its state, such as `length 3`.
        summary: Option<String>,
    },
}

/// One class in the tree of initializations. It was set off by the nearest earlier step that is less deep.
#[derive(Clone, Debug, Serialize)]
pub struct InitStep {
    /// How many classes were waiting for it.
    pub depth: usize,
    /// The class.
    pub class: String,
    /// Its defining loader.
    pub loader: String,
    /// `asked`, `superclass`, `interface` or `instruction`.
    pub trigger: &'static str,
    /// That instruction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<CodeSite>,
    /// Whether it has a `<clinit>`.
    pub clinit: bool,
    /// `initialized`, `unsure`, `cycle`, `failed-earlier`, `rejected`, `constraint`, `supertype-failed` or `threw`.
    pub ending: &'static str,
}

/// An instruction, in source names.
#[derive(Clone, Debug, Serialize)]
pub struct CodeSite {
    /// The class that holds it.
    pub class: String,
    /// The method that holds it, as `run(I)V`.
    pub method: String,
    /// Its offset in the method, in 16-bit units.
    pub pc: u32,
    /// Its line, where the dex records one and no mapping has changed it.
    pub line: Option<u32>,
    /// Its opcode's name, and what it refers to.
    pub instruction: String,
}

fn as_map<S: Serializer>(fields: &IndexMap<String, FieldRecord>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(fields)
}

/// `sget com.Foo.count in com.Bar.<clinit>, line 7`.
impl std::fmt::Display for CodeSite {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let bare = |text: &'_ str| text.split('(').next().unwrap_or_default().to_owned();
        write!(f, "{} in {}.{}, ", bare(&self.instruction), self.class, bare(&self.method))?;
        match self.line {
            Some(line) => write!(f, "line {line}"),
            None => write!(f, "pc {:#x}", self.pc),
        }
    }
}

/// As JSON's own values where it has them. NaN and the infinities are strings.
impl Serialize for FieldValue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Null => serializer.serialize_unit(),
            Self::Boolean(it) => serializer.serialize_bool(it),
            Self::Integer(it) => serializer.serialize_i64(it),
            Self::Char(it) => serializer.serialize_u16(it),
            Self::Float(it) if it.is_finite() => serializer.serialize_f32(it),
            Self::Float(it) => Self::Double(it.into()).serialize(serializer),
            Self::Double(it) if it.is_finite() => serializer.serialize_f64(it),
            Self::Double(it) => serializer.serialize_str(&it.to_string().replace("inf", "Infinity")),
            Self::String(ref it) => serializer.serialize_str(it),
            Self::Object { ref class, .. } => {
                let mut object = serializer.serialize_map(Some(1))?;
                object.serialize_entry("class", class).and_then(|()| object.end())
            }
        }
    }
}
