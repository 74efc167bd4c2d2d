//! The dex format: lazy, bounds-safe views over a file's bytes.
//!
//! Reading is not validating. A [`DexFile`] can be laid over any bytes, so that a file which
//! Android rejects can still be searched to explain a miss; a read outside the file gives zero or
//! an empty string. [`validate`] is ART's acceptance test, and only files that pass reach a loader.

mod annotations;
mod class_def;
mod code;
mod cursor;
pub mod debug_info;
mod expansion;
mod file;
mod header;
mod index;
pub mod instruction;
pub mod validate;
mod value;

pub use annotations::Annotation;
pub use class_def::{ClassDef, EncodedMethod};
pub use code::{CodeItem, Handler, TryItem};
pub use cursor::Cursor;
pub use file::{DexFile, MethodId, Proto, TypeList};
pub use header::{Header, Section};
pub use index::{
    CallSiteIdx, ClassDefIdx, FieldIdx, MethodHandleIdx, MethodIdx, NO_INDEX, ProtoIdx, StringIdx, TypeIdx,
};
pub use value::{EncodedArray, EncodedValue, RawValue};
