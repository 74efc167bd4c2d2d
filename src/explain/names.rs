//! Source names in and out, through each loader's own mapping.

use super::search_order;
use crate::java::Descriptor;
use crate::linker::{ClassId, Field, Linker, MemberName, Method};
use crate::loader::{ClassLoaders, LoaderId};
use crate::mapping::Mapping;

/// The mapping of the code that a loader defines.
pub fn mapping(loaders: &ClassLoaders, loader: LoaderId) -> Option<&Mapping> {
    loaders[loader].spec.mapping.as_deref()
}

/// The mappings of the code that `loader` can see, its own first.
pub fn visible_mappings(loaders: &ClassLoaders, loader: LoaderId) -> Vec<&Mapping> {
    if loaders.iter().all(|loader| loader.spec.mapping.is_none()) {
        return Vec::new();
    }
    let others = search_order(loaders, loader, None).into_iter().filter(|&other| other != loader);
    [loader].into_iter().chain(others).filter_map(|it| mapping(loaders, it)).collect()
}

/// The name in the dex of a source class that is put to `loader`, if a mapping has it.
pub fn obfuscated<'a>(loaders: &'a ClassLoaders, loader: LoaderId, source: &str) -> Option<&'a str> {
    visible_mappings(loaders, loader).into_iter().find_map(|mapping| mapping.obfuscated_class(source))
}

/// A class's binary name in the source.
pub fn class(loaders: &ClassLoaders, class: ClassId) -> String {
    let name = loaders.element_descriptor(class).binary_name();
    let source = mapping(loaders, loaders.loader_of(class)).and_then(|mapping| mapping.source_class(&name));
    source.map_or(name, str::to_owned) + &"[]".repeat(class.dimensions())
}

/// The source name of a type that `loader`'s code names, whether or not it loads.
pub fn named_class(loaders: &ClassLoaders, loader: LoaderId, descriptor: Descriptor<'_>) -> String {
    let name = descriptor.element().binary_name();
    let source =
        visible_mappings(loaders, loader).into_iter().find_map(|mapping| mapping.source_class(&name));
    source.map_or(name, str::to_owned) + &"[]".repeat(descriptor.dimensions())
}

/// `run(I)V` or `count` in the source, for a member of the class that has `owner` for its dex name.
pub fn member(mapping: Option<&Mapping>, owner: Descriptor<'_>, member: MemberName<'_>) -> String {
    let (name, descriptor) = (member.name.to_str(), member.signature.to_string());
    match (mapping, member.is_field()) {
        (None, true) => name.into_owned(),
        (None, false) => format!("{name}{descriptor}"),
        (Some(mapping), true) => {
            mapping.source_field(&owner.binary_name(), &name, &descriptor).unwrap_or(&name).to_owned()
        }
        (Some(mapping), false) => match mapping.source_method(&owner.binary_name(), &name, &descriptor) {
            Some(source) => format!("{}{}", source.name, source.descriptor),
            None => format!("{name}{}", mapping.source_descriptor(&descriptor)),
        },
    }
}

/// `run(I)V` in the source.
pub fn method(linker: &Linker<'_>, method: Method) -> String {
    declared(linker, method.class, linker.method_name(method))
}

/// `com.Foo.run(I)V` in the source.
pub fn qualified_method(linker: &Linker<'_>, method: Method) -> String {
    format!("{}.{}", class(linker.loaders, method.class), self::method(linker, method))
}

/// `com.Foo.count` in the source.
pub fn qualified_field(linker: &Linker<'_>, field: Field) -> String {
    format!(
        "{}.{}",
        class(linker.loaders, field.class),
        declared(linker, field.class, linker.field_name(field))
    )
}

/// [`member`], for one that `class` declares.
pub fn declared(linker: &Linker<'_>, class: ClassId, name: MemberName<'_>) -> String {
    let class = linker.class(class);
    member(mapping(linker.loaders, class.loader), class.descriptor, name)
}
