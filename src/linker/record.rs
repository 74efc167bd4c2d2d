//! `VerifyRecordClass`: the shape of the annotation that describes a record's components.

use crate::dex::{Annotation, ClassDef, RawValue};

const BYTE: u8 = 0x00;
const STRING: u8 = 0x17;
const TYPE: u8 = 0x18;
const ARRAY: u8 = 0x1c;
const ANNOTATION: u8 = 0x1d;
const NULL: u8 = 0x1e;

const SIGNATURES: &str = "componentSignatures";

/// Each element is an array with an item for every component. These are the value types that it
/// holds, outermost first.
const ELEMENTS: [(&str, &[u8]); 5] = [
    ("componentNames", &[STRING]),
    ("componentTypes", &[TYPE]),
    (SIGNATURES, &[ANNOTATION]),
    ("componentAnnotationVisibilities", &[ARRAY, BYTE]),
    ("componentAnnotations", &[ARRAY, ANNOTATION]),
];

/// The length of each of [`ELEMENTS`] that is there.
type Lengths = [Option<usize>; ELEMENTS.len()];

/// The error is the text of ART's ClassFormatError. A record without the annotation passes.
pub(super) fn check(class: ClassDef<'_>) -> Result<(), String> {
    let mut annotations =
        class.annotations().filter(|it| it.is_for_system() && it.descriptor == "Ldalvik/annotation/Record;");
    let Some(annotation) = annotations.next() else { return Ok(()) };
    let lengths = read_lengths(annotation)?;
    match annotations.next() {
        Some(_) => Err("Record class can't have more than one @Record Annotation".into()),
        None => check_lengths(lengths),
    }
}

fn read_lengths(annotation: Annotation<'_>) -> Result<Lengths, String> {
    let mut lengths = Lengths::default();
    for (name, value) in annotation.elements() {
        let Some(position) = ELEMENTS.iter().position(|&(known, _)| name == known) else { continue };
        let (name, types) = ELEMENTS[position];
        if lengths[position].is_some() {
            return Err(format!("Two {name} annotation elements are found but only one is expected"));
        }
        if value.value_type() != ARRAY {
            return Err(format!("{name} must be array type"));
        }
        check_items(name, value, types, 0)?;
        lengths[position] = Some(value.items().count());
    }
    Ok(lengths)
}

fn check_items(name: &str, array: RawValue<'_>, types: &[u8], depth: usize) -> Result<(), String> {
    let Some(&expected) = types.get(depth) else { return Ok(()) };
    array.items().enumerate().try_for_each(|(index, item)| match item.value_type() {
        found if found == expected => check_items(name, item, types, depth + 1),
        NULL if name == SIGNATURES => Ok(()),
        // ART prints the index and the depth in each other's places.
        found => Err(format!(
            "Expect {expected:#04x} type but got {found:#04x} at the index {depth} and depth {index} \
             for the element {name}"
        )),
    })
}

fn check_lengths(lengths: Lengths) -> Result<(), String> {
    let [names, types, signatures, _, annotations] = lengths;
    let names = names.ok_or("componentNames element is required")?;
    let types = types.ok_or("componentTypes element is required")?;
    if types != names {
        return Err(format!("componentTypes is expected to have {names}, but has {types} types"));
    }
    let is_annotated = signatures.is_some() || annotations.is_some();
    let required = [true, true, signatures.is_some(), is_annotated, is_annotated];
    let Some(wrong) = (0..ELEMENTS.len()).find(|&at| required[at] && lengths[at] != Some(names)) else {
        return Ok(());
    };
    let size = lengths[wrong].map_or(-1, |size| size as i64);
    Err(format!("{} size is {size}, but is expected to be {names}", ELEMENTS[wrong].0))
}
