//! One type for each table that a dex file indexes.

/// Stands for an absent index, such as `java.lang.Object`'s superclass.
pub const NO_INDEX: u32 = u32::MAX;

macro_rules! indices {
    ($($name:ident into $table:literal,)*) => {$(
        #[doc = concat!("An index into `", $table, "`.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);
    )*};
}

indices! {
    StringIdx into "string_ids",
    TypeIdx into "type_ids",
    ProtoIdx into "proto_ids",
    FieldIdx into "field_ids",
    MethodIdx into "method_ids",
    ClassDefIdx into "class_defs",
    CallSiteIdx into "call_site_ids",
    MethodHandleIdx into "method_handles",
}
