//! Reads `boot-api.tsv` and resolves its markers. docs/boot-class-path.md defines the format.

use std::collections::BTreeSet;

/// The whole table.
#[derive(Default)]
pub struct Table<'a> {
    pub libraries: Vec<Library<'a>>,
    pub classes: Vec<Class<'a>>,
}

pub struct Library<'a> {
    pub name: &'a str,
    pub last_on_boot_path: Option<u32>,
    pub implied_below: Option<u32>,
}

pub struct Class<'a> {
    pub descriptor: String,
    pub facts: Facts,
    pub library: Option<&'a str>,
    /// Superclasses, interfaces, fields and methods.
    pub sections: [Vec<Row<'a>>; 4],
}

/// A member, or a parent, which has no name.
pub struct Row<'a> {
    pub name: &'a str,
    pub descriptor: String,
    pub facts: Facts,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Facts {
    pub flags: u32,
    pub exact_flags: bool,
    pub known: bool,
    pub hidden: bool,
    pub approximate: bool,
    pub since: u32,
    pub early: Option<u32>,
    pub removed: Option<u32>,
    /// Levels at which it was seen with other flags, oldest first.
    pub sightings: Vec<(u32, u32)>,
}

impl<'a> Table<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut table = Self::default();
        for line in text.lines() {
            table.add(line).unwrap_or_else(|| panic!("boot-api.tsv has a malformed line: {line}"));
        }
        table
    }

    /// The facts of every class and member.
    pub fn facts(&self) -> impl Iterator<Item = &Facts> {
        self.classes
            .iter()
            .flat_map(|class| class.sections.iter().flatten().map(|row| &row.facts).chain([&class.facts]))
    }

    /// The levels from which the table's sources give flags.
    pub fn sighted_levels(&self) -> BTreeSet<u32> {
        self.facts().flat_map(|facts| &facts.sightings).map(|&(level, _)| level).collect()
    }

    fn add(&mut self, line: &'a str) -> Option<()> {
        match line.split('\t').collect::<Vec<_>>()[..] {
            ["L", name, last, implied] => {
                self.libraries.push(Library {
                    name,
                    last_on_boot_path: level(last)?,
                    implied_below: level(implied)?,
                });
            }
            ["C", name, flags, since, removed, superclasses, interfaces, tier, notes] => {
                self.classes.push(Class {
                    descriptor: format!("L{name};"),
                    facts: Facts { hidden: tier == "hidden", ..Facts::parse(flags, since, removed, notes)? },
                    library: tier.strip_prefix("lib:"),
                    sections: [parents(superclasses)?, parents(interfaces)?, Vec::new(), Vec::new()],
                });
            }
            [kind @ ("F" | "M"), name, descriptor, flags, since, removed, notes] => {
                let [.., fields, methods] = &mut self.classes.last_mut()?.sections;
                let row = Row {
                    name,
                    descriptor: descriptor.into(),
                    facts: Facts::parse(flags, since, removed, notes)?,
                };
                if kind == "F" { fields } else { methods }.push(row);
            }
            _ => return None,
        }
        Some(())
    }
}

impl Facts {
    fn parse(flags: &str, since: &str, removed: &str, notes: &str) -> Option<Self> {
        let known = flags != "?";
        let mut facts = Self {
            // With nothing known, public is the one value that can cause no false error.
            flags: if known { hex(flags.trim_end_matches('?'))? } else { 1 },
            exact_flags: !flags.ends_with('?'),
            known,
            since: since.parse().ok()?,
            // What only left the SDK is still on devices.
            removed: if removed.starts_with('~') { None } else { level(removed)? },
            ..Self::default()
        };
        for note in list(notes) {
            match (note, note.split_once(['=', ':'])) {
                ("hidden", _) => facts.hidden = true,
                ("approx", _) => facts.approximate = true,
                (_, Some(("early", level))) => facts.early = Some(level.parse().ok()?),
                (_, Some((level, flags))) => facts.sightings.push((level.parse().ok()?, hex(flags)?)),
                _ => return None,
            }
        }
        facts.sightings.sort_unstable();
        Some(facts)
    }

    /// The sightings as (first level, last level, flags). Flags hold between two sightings that
    /// agree, unless a source in between saw otherwise.
    pub fn flag_spans(&self, sighted_levels: &BTreeSet<u32>) -> Vec<(u32, u32, u32)> {
        let adjoin =
            |a: &(u32, u32), b: &(u32, u32)| a.1 == b.1 && sighted_levels.range(a.0..b.0).count() == 1;
        self.sightings.chunk_by(adjoin).map(|run| (run[0].0, run[run.len() - 1].0, run[0].1)).collect()
    }
}

fn parents(column: &str) -> Option<Vec<Row<'_>>> {
    let parent = |text: &str| {
        let (name, since) = text.split_once('@').unwrap_or((text, "0"));
        let facts = Facts { since: since.parse().ok()?, ..Facts::default() };
        Some(Row { name: "", descriptor: format!("L{name};"), facts })
    };
    list(column).filter(|&text| text != "?").map(parent).collect()
}

fn list(column: &str) -> impl Iterator<Item = &str> {
    column.split(',').filter(|&item| item != "-")
}

/// `None` if malformed.
fn level(column: &str) -> Option<Option<u32>> {
    if column == "-" { Some(None) } else { column.parse().ok().map(Some) }
}

fn hex(text: &str) -> Option<u32> {
    u32::from_str_radix(text, 16).ok()
}
