//! The platform's members whose values say something about the device.

use crate::dex::{DexFile, FieldIdx, MethodIdx, TypeIdx};
use crate::java::{Descriptor, Mutf8};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// The API level, as a number or as text.
    SdkInt,
    /// `REL` on every released device.
    Codename,
    /// Differs between devices of one release, or with how the app is run.
    Setting,
    /// Looks a class up by name, and throws if it is absent.
    FindClass,
    /// The same for a member.
    FindMember,
    LoadLibrary,
    LoadPath,
    /// Returns its first argument in another form.
    Convert,
    Equals,
}

impl Intrinsic {
    /// Whether a method that uses it needs its flow followed.
    pub fn is_source(self) -> bool {
        !matches!(self, Self::Convert | Self::Equals)
    }
}

type Row = (&'static str, &'static [&'static str], Intrinsic);

/// No names stand for all of a class's.
const FIELDS: &[Row] = &[
    ("Landroid/os/Build$VERSION;", &["SDK_INT", "SDK"], Intrinsic::SdkInt),
    ("Landroid/os/Build$VERSION;", &["CODENAME"], Intrinsic::Codename),
    ("Landroid/os/Build$VERSION;", &[], Intrinsic::Setting),
    ("Landroid/os/Build;", &[], Intrinsic::Setting),
];

const METHODS: &[Row] = &[
    ("Ljava/lang/Class;", &["forName"], Intrinsic::FindClass),
    ("Ljava/lang/ClassLoader;", &["loadClass"], Intrinsic::FindClass),
    ("Ljava/lang/Class;", &["getMethod", "getField", "getConstructor"], Intrinsic::FindMember),
    (
        "Ljava/lang/Class;",
        &["getDeclaredMethod", "getDeclaredField", "getDeclaredConstructor"],
        Intrinsic::FindMember,
    ),
    ("Ljava/lang/System;", &["loadLibrary"], Intrinsic::LoadLibrary),
    ("Ljava/lang/Runtime;", &["loadLibrary"], Intrinsic::LoadLibrary),
    ("Ljava/lang/System;", &["load"], Intrinsic::LoadPath),
    ("Ljava/lang/Runtime;", &["load"], Intrinsic::LoadPath),
    ("Ljava/lang/System;", &["getProperty", "getenv", "getSecurityManager"], Intrinsic::Setting),
    ("Ljava/lang/Boolean;", &["getBoolean"], Intrinsic::Setting),
    ("Ljava/lang/Integer;", &["getInteger"], Intrinsic::Setting),
    ("Ljava/lang/Class;", &["desiredAssertionStatus", "getResource"], Intrinsic::Setting),
    ("Ljava/lang/ClassLoader;", &["getResource"], Intrinsic::Setting),
    ("Ljava/security/Security;", &["getProvider", "getProviders"], Intrinsic::Setting),
    ("Landroid/content/pm/PackageManager;", &["hasSystemFeature"], Intrinsic::Setting),
    ("Landroid/os/ext/SdkExtensions;", &["getExtensionVersion"], Intrinsic::Setting),
    ("Landroid/util/Log;", &["isLoggable"], Intrinsic::Setting),
    ("Ljava/lang/Integer;", &["parseInt", "valueOf", "intValue"], Intrinsic::Convert),
    ("Ljava/lang/Boolean;", &["booleanValue"], Intrinsic::Convert),
    ("Ljava/lang/String;", &["equals"], Intrinsic::Equals),
    ("Ljava/lang/Object;", &["equals"], Intrinsic::Equals),
];

/// Which of one dex file's fields and methods are [`Intrinsic`]s.
pub struct Intrinsics {
    fields: Vec<Option<Intrinsic>>,
    methods: Vec<Option<Intrinsic>>,
}

impl Intrinsics {
    pub fn new(dex: &DexFile) -> Self {
        let fields = (0..dex.header().field_ids.size).map(|index| dex.field_id(FieldIdx(index)));
        let methods = (0..dex.header().method_ids.size).map(|index| dex.method_id(MethodIdx(index)));
        let (field_rows, method_rows) = (rows_in(dex, FIELDS), rows_in(dex, METHODS));
        Self {
            fields: fields.map(|id| classify(&field_rows, id.class, || dex.string(id.name))).collect(),
            methods: methods.map(|id| classify(&method_rows, id.class, || dex.string(id.name))).collect(),
        }
    }

    pub fn field(&self, index: FieldIdx) -> Option<Intrinsic> {
        *self.fields.get(index.0 as usize)?
    }

    pub fn method(&self, index: MethodIdx) -> Option<Intrinsic> {
        *self.methods.get(index.0 as usize)?
    }
}

fn rows_in(dex: &DexFile, rows: &'static [Row]) -> Vec<(TypeIdx, &'static Row)> {
    rows.iter().filter_map(|row| Some((dex.find_type(Descriptor::of(row.0))?, row))).collect()
}

fn classify<'a>(rows: &[(TypeIdx, &Row)], class: TypeIdx, name: impl Fn() -> Mutf8<'a>) -> Option<Intrinsic> {
    let mut of_class = rows.iter().filter(|row| row.0 == class).map(|row| row.1);
    of_class.find(|row| row.1.is_empty() || row.1.iter().any(|known| name() == *known)).map(|row| row.2)
}
