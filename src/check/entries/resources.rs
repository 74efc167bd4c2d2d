//! Layouts and service files: the classes that they name, and the instructions that use them.

use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Named, Role, apps, loader_of, place};
use crate::Error;
use crate::check::guards::When;
use crate::check::program::{Program, Unit};
use crate::dex::instruction::{Instruction, Op};
use crate::dex::{CodeItem, FieldIdx, TypeIdx};
use crate::input::Input;
use crate::java::DescriptorBuf;
use crate::limits::check::{LAYOUT_BYTES, NAMED_BYTES};
use crate::loader::{ClassLoaders, LoaderId};
use crate::manifest::{Document, Element, ResourceFile};
use crate::package::{Apk, InstalledApp};
use crate::platform::Levels;

const SERVICES: &str = "META-INF/services/";

/// What keeping a name counts as: a fixed part, and some copies of it and of its file's name.
const NAMED_OVERHEAD: usize = 256;
const NAMED_COPIES: usize = 2;

#[derive(Default)]
pub struct Resources {
    pub count: usize,
    pub named: Vec<Named>,
    /// Layouts, and those that they refer to.
    pub includes: Vec<(u32, u32)>,
    /// By unit.
    uses: Vec<Uses>,
    /// Towards [`NAMED_BYTES`].
    named_bytes: usize,
}

/// How the code of one dex file names resources.
#[derive(Default)]
struct Uses {
    ids: Arc<HashMap<u32, u32>>,
    fields: HashMap<FieldIdx, u32>,
    types: HashMap<TypeIdx, u32>,
}

impl Resources {
    pub fn read(program: &Program<'_>) -> Result<Self, Error> {
        let loaders = program.loaders();
        let mut resources =
            Self { uses: program.units.iter().map(|_| Uses::default()).collect(), ..Self::default() };
        for owner in apps(loaders) {
            resources.read_layouts(program, owner)?;
        }
        let mut service_types = HashMap::default();
        for loader in loaders.declared() {
            for input in loader.path_list.elements.iter().filter_map(|element| element.input.as_ref()) {
                resources.read_services(loaders, loader.id, input, &mut service_types)?;
            }
        }
        for (name, resource) in service_types {
            let descriptor = DescriptorBuf::from_binary_name(&name);
            for (unit, uses) in program.units.iter().zip(&mut resources.uses) {
                uses.types.extend(unit.dex.find_type(descriptor.get()).map(|index| (index, resource)));
            }
        }
        Ok(resources)
    }

    /// The layout whose id an instruction of `unit` loads, or the service type that it names.
    #[inline]
    pub fn used_by(&self, unit: usize, code: &CodeItem<'_>, instruction: Instruction) -> Option<u32> {
        let uses = &self.uses[unit];
        match instruction.op() {
            Op::Const if !uses.ids.is_empty() => {
                let resource = uses.ids.get(&(instruction.literal() as u32))?;
                // An `R` class stores every id, and uses none.
                (!matches!(code.instruction(instruction.next_pc()).op(), Op::StaticPut(_)))
                    .then_some(*resource)
            }
            Op::StaticGet(_) => uses.fields.get(&instruction.field_index()).copied(),
            Op::ConstClass => uses.types.get(&instruction.type_index()).copied(),
            _ => None,
        }
    }

    fn add(&mut self) -> u32 {
        self.count += 1;
        self.count as u32 - 1
    }

    /// Each name may become a finding, which repeats it.
    fn count_name(&mut self, class: &str, entry: &str) -> Result<(), Error> {
        self.named_bytes += NAMED_OVERHEAD + NAMED_COPIES * (class.len() + entry.len());
        if self.named_bytes > NAMED_BYTES {
            return Err(Error::Limit(format!("layouts and service files name too many classes, at {entry}")));
        }
        Ok(())
    }

    fn read_layouts(
        &mut self,
        program: &Program<'_>,
        owner: (LoaderId, &Arc<InstalledApp>),
    ) -> Result<(), Error> {
        let (loaders, apks) = (program.loaders(), &owner.1.apks);
        let files_of = |apk: &Apk| apk.resources().map(|table| table.files("layout")).unwrap_or_default();
        let files: Vec<(&Apk, ResourceFile)> =
            apks.iter().flat_map(|apk| files_of(apk).into_iter().map(move |file| (&**apk, file))).collect();
        let (mut ids, mut names) = (HashMap::default(), HashMap::default());
        for (_, file) in &files {
            let resource = *ids.entry(file.id).or_insert_with(|| self.add());
            names.insert(file.name.as_bytes(), resource);
        }
        // Any number of resources may name one file.
        let sizes = files.iter().filter_map(|(apk, file)| Some(apk.archive.get(&file.entry)?.size()));
        if sizes.fold(0, u64::saturating_add) > LAYOUT_BYTES {
            return Err(Error::Limit(format!("the app has more than {} MiB of layouts", LAYOUT_BYTES >> 20)));
        }
        let documents: Vec<_> =
            files.par_iter().map(|(apk, file)| apk.xml(&file.entry)).collect::<Result<_, _>>()?;
        for ((apk, file), document) in files.iter().zip(documents) {
            let (resource, loader) = (ids[&file.id], loader_of(loaders, owner, apk));
            for element in document.as_ref().map_or(&[][..], |Document { elements }| elements) {
                self.includes.extend(element.references().filter_map(|id| Some((resource, *ids.get(&id)?))));
                classes_of(element).try_for_each(|(class, _)| self.count_name(class, &file.entry))?;
                self.named.extend(classes_of(element).map(|(class, role)| Named {
                    class: class.to_owned(),
                    loader,
                    role,
                    place: place(loaders, loader, apk.path(), Some(&file.entry), element.line),
                    when: When::on(levels_of(&file.entry)),
                    resource: Some(resource),
                }));
            }
        }
        let ids = Arc::new(ids);
        for unit in program.units.iter().filter(|unit| apks.iter().any(|apk| apk.path() == unit.path())) {
            self.uses[unit.index] =
                Uses { ids: ids.clone(), fields: layout_fields(unit, &names), ..Uses::default() };
        }
        Ok(())
    }

    fn read_services(
        &mut self,
        loaders: &ClassLoaders,
        loader: LoaderId,
        input: &Input,
        types: &mut HashMap<String, u32>,
    ) -> Result<(), Error> {
        let Some(archive) = input.archive() else { return Ok(()) };
        for entry in archive.entries().filter(|entry| entry.name().starts_with(SERVICES.as_bytes())) {
            let path = String::from_utf8_lossy(entry.name());
            let service = &path[SERVICES.len()..];
            let text = match archive.read(entry) {
                Ok(bytes) if !service.is_empty() && !service.contains('/') => bytes,
                Err(limit @ Error::Limit(_)) => return Err(limit),
                _ => continue,
            };
            let resource = *types.entry(service.to_owned()).or_insert_with(|| self.add());
            for (line, class) in providers(&String::from_utf8_lossy(&text)) {
                self.count_name(class, &path)?;
                self.named.push(Named {
                    class: class.to_owned(),
                    loader,
                    role: Role::Provider(service.to_owned()),
                    place: place(loaders, loader, input.path(), Some(&path), line),
                    when: When::ALWAYS,
                    resource: Some(resource),
                });
            }
        }
        Ok(())
    }
}

/// The names in a service file, by line.
fn providers(text: &str) -> impl Iterator<Item = (u32, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let names = lines.map(|line| line.split('#').next().unwrap_or_default().trim());
    (1..).zip(names).filter(|(_, name)| !name.is_empty())
}

/// The classes that inflating a tag makes. A tag without a package is one of the platform's.
fn classes_of(element: &Element) -> impl Iterator<Item = (&str, Role)> {
    let class = || element.plain("class")?.text();
    let view = if &*element.name == "view" { class() } else { Some(&*element.name) };
    let holds_fragment = &*element.name == "fragment" || element.name.ends_with(".FragmentContainerView");
    let fragment = holds_fragment.then(|| class().or_else(|| element.android_name()?.text())).flatten();
    let named = [(view.filter(|name| name.contains('.')), Role::View), (fragment, Role::Fragment)];
    named.into_iter().filter_map(|(name, role)| Some((name?, role)))
}

/// The releases that can pick a file, by the `-v26` of its folder.
fn levels_of(entry: &str) -> Levels {
    let folder = entry.rsplit_once('/').map_or("", |(folder, _)| folder);
    folder.rsplit_once("-v").and_then(|(_, level)| level.parse().ok()).map_or(Levels::ALL, Levels::since)
}

/// The fields of `R.layout` classes, through which libraries get their ids.
fn layout_fields(unit: &Unit<'_>, names: &HashMap<&[u8], u32>) -> HashMap<FieldIdx, u32> {
    let (dex, count) = (unit.dex, if names.is_empty() { 0 } else { unit.dex.header().field_ids.size });
    let mut last = None;
    let layout = |index| {
        let id = dex.field_id(index);
        last = last.filter(|&(class, _)| class == id.class);
        let is_layout =
            last.get_or_insert_with(|| (id.class, dex.descriptor(id.class).0.ends_with(b"R$layout;"))).1;
        is_layout.then(|| names.get(dex.string(id.name).0)).flatten().map(|&resource| (index, resource))
    };
    (0..count).map(FieldIdx).filter_map(layout).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn service_files_may_have_comments_blank_lines_and_any_line_ending() {
        let text = "# comment\r\n\r\n  a.B  # why\nc.D\re.F";
        assert_eq!(providers(text).map(|it| it.1).collect::<Vec<_>>(), ["a.B", "c.D", "e.F"]);
    }

    #[test]
    fn a_folder_says_which_releases_pick_its_files() {
        assert_eq!(levels_of("res/layout-land-v26/main.xml"), Levels::since(26));
        assert_eq!(levels_of("res/layout/list-v2.xml"), Levels::ALL);
    }
}
