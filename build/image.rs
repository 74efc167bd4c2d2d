//! Lays the table out as src/boot/table.rs reads it.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use crate::hash;
use crate::tsv::{Class, Facts, Table};

/// The table's arrays. None holds a pointer, so the program's loader has nothing to relocate.
pub struct Image {
    pub slots: Vec<u32>,
    pub classes: Vec<u32>,
    pub rows: Vec<u32>,
    pub strings: Vec<u8>,
    /// Rust source for the small arrays.
    pub source: String,
}

impl Image {
    pub fn new(table: &Table<'_>) -> Self {
        let (strings, offsets) = string_pool(table);
        let (mut classes, mut rows, mut facts) = (Vec::new(), Vec::new(), FactPool::default());
        for class in &table.classes {
            let library = class.library.map_or(u32::MAX, |name| {
                table.libraries.iter().position(|library| library.name == name).expect("a library's L row")
                    as u32
            });
            classes.extend([
                offsets[&*class.descriptor],
                facts.add(&class.facts),
                library,
                rows.len() as u32,
            ]);
            for section in &class.sections {
                rows.extend(
                    section
                        .iter()
                        .map(|row| [offsets[row.name], offsets[&*row.descriptor], facts.add(&row.facts)]),
                );
                classes.push(rows.len() as u32);
            }
        }
        let source = facts.source(&table.sighted_levels()) + &library_source(table);
        Self { slots: hash_table(&table.classes), classes, rows: rows.into_flattened(), strings, source }
    }
}

fn hash_table(classes: &[Class<'_>]) -> Vec<u32> {
    assert!(classes.len() < hash::POSITION as usize, "a slot has no room for so many classes");
    let mut slots = vec![0; (2 * classes.len()).next_power_of_two()];
    for (class, position) in classes.iter().zip(1..) {
        let (tag, mut candidates) = hash::probe(class.descriptor.as_bytes(), slots.len());
        let free = candidates.find(|&slot| slots[slot] == 0).expect("half the slots stay free");
        slots[free] = tag | position;
    }
    slots
}

/// Each distinct string once, after its 16-bit length. Common strings come first and the rest
/// follow in class order, so that reading a class touches few pages.
fn string_pool<'a>(table: &'a Table<'_>) -> (Vec<u8>, HashMap<&'a str, u32>) {
    const COMMON: u32 = 4;
    let (mut uses, mut order) = (HashMap::new(), Vec::new());
    for class in &table.classes {
        let members = class.sections.iter().flatten().flat_map(|row| [row.name, &row.descriptor]);
        for text in [&*class.descriptor].into_iter().chain(members) {
            *uses.entry(text).or_insert_with(|| {
                order.push(text);
                0
            }) += 1;
        }
    }
    order.sort_by_cached_key(|text| Reverse(uses[text].max(COMMON - 1)));
    let (mut pool, mut offsets) = (Vec::new(), HashMap::new());
    for text in order {
        offsets.insert(text, pool.len() as u32);
        pool.extend(u16::try_from(text.len()).expect("a name that fits a class file").to_le_bytes());
        pool.extend(text.as_bytes());
    }
    (pool, offsets)
}

/// The distinct combinations of flags and levels, of which there are few.
#[derive(Default)]
struct FactPool<'a> {
    positions: HashMap<&'a Facts, u32>,
    distinct: Vec<&'a Facts>,
}

impl<'a> FactPool<'a> {
    fn add(&mut self, facts: &'a Facts) -> u32 {
        *self.positions.entry(facts).or_insert_with(|| {
            self.distinct.push(facts);
            self.distinct.len() as u32 - 1
        })
    }

    fn source(&self, sighted_levels: &BTreeSet<u32>) -> String {
        let (mut items, mut spans) = (Vec::new(), Vec::new());
        for facts in &self.distinct {
            let first_span = spans.len();
            spans.extend(facts.flag_spans(sighted_levels).iter().map(|(first, last, flags)| {
                format!("(Levels::range({first}, {last}), AccessFlags::from_bits_retain({flags}))")
            }));
            let Facts { flags, exact_flags, known, hidden, approximate, since, early, removed, .. } = facts;
            let (first, last) = (early.unwrap_or(*since), removed.map_or(u64::BITS, |level| level - 1));
            items.push(format!(
                "Facts {{ flags: AccessFlags::from_bits_retain({flags}), levels: Levels::range({first}, {last}), \
                 since: {since}, exact_flags: {exact_flags}, known: {known}, hidden: {hidden}, \
                 approximate: {approximate}, flag_spans: ({first_span}, {}) }}",
                spans.len()
            ));
        }
        array("FACTS", "Facts", &items) + &array("FLAG_SPANS", "(Levels, AccessFlags)", &spans)
    }
}

fn library_source(table: &Table<'_>) -> String {
    let items = table.libraries.iter().map(|library| {
        let until =
            |last: Option<u32>| last.map_or("Levels::NONE".into(), |last| format!("Levels::until({last})"));
        let (on_boot_path, implied) =
            (until(library.last_on_boot_path), until(library.implied_below.map(|sdk| sdk - 1)));
        format!(
            "Library {{ name: {:?}, on_boot_path: {on_boot_path}, implied_for_targets: {implied} }}",
            library.name
        )
    });
    array("LIBRARIES", "Library", &items.collect::<Vec<_>>())
}

fn array(name: &str, item_type: &str, items: &[String]) -> String {
    format!("static {name}: [{item_type}; {}] = [\n{}\n];\n", items.len(), items.join(",\n"))
}
