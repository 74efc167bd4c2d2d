//! What the dynamic linker holds against one file by itself, in the order of its checks.

use object::elf::{self, Machine};

use super::{Alignment, Conditions, FailureKind};
use crate::elf::{Elf, HashStyle, Header, Image};
use crate::platform::{Abi, DALVIK, Levels, PageSize, native as rules};

const REBUILD: &str = "package the library as the NDK's linker wrote it, without packers or `sstrip`";

/// The linker's passes over a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Read,
    Map,
    Prelink,
    Link,
}

pub(super) struct Defect {
    pub effect: Effect,
    pub kind: FailureKind,
    /// A clause about the library: "it has text relocations".
    pub reason: String,
    pub fix: String,
}

pub(super) enum Effect {
    /// `dlopen` fails with this text.
    Refused(String),
    /// Only an app that targets one of these levels is refused, on a device at one of them.
    Tolerated(Levels),
    /// The linker does not notice, and leaves the library unfit to run.
    Unnoticed,
}

impl Defect {
    pub fn refused(message: String, reason: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            effect: Effect::Refused(message),
            kind: FailureKind::Bad,
            reason: reason.into(),
            fix: fix.into(),
        }
    }

    /// Makes it a rule that spares older apps and devices.
    fn for_targets(self, rule: Levels, on: Conditions) -> Self {
        if on.enforces(rule) { self } else { Self { effect: Effect::Tolerated(rule), ..self } }
    }
}

/// Whether the linker takes the file for a library of this process, whatever else is wrong with it.
pub(super) fn is_readable(elf: &Elf, on: Conditions) -> bool {
    Inspection { elf, image: &elf.image, name: "", on }.identity().is_none()
}

/// The defects that `stage` looks for. `name` is what the linker calls the file.
pub(super) fn find(elf: &Elf, name: &str, stage: Stage, on: Conditions) -> Vec<Defect> {
    let file = Inspection { elf, image: &elf.image, name, on };
    let found = match (stage, file.identity()) {
        (Stage::Read, Some(defect)) => vec![Some(defect)],
        (_, Some(_)) => Vec::new(),
        (Stage::Read, None) => vec![file.section_fields(), file.program_headers(), file.section_headers()],
        (Stage::Map, None) => {
            vec![file.loadable(), file.alignment(), file.truncation(), file.writable_code()]
        }
        (Stage::Prelink, None) => vec![file.dynamic_tables(), file.relocation_format()],
        (Stage::Link, None) => vec![file.text_relocations(), file.thread_locals()],
    };
    found.into_iter().flatten().collect()
}

fn machine_of(abi: Abi) -> Machine {
    match abi {
        Abi::Arm64V8a => elf::EM_AARCH64,
        Abi::ArmeabiV7a | Abi::Armeabi => elf::EM_ARM,
        Abi::X86_64 => elf::EM_X86_64,
        Abi::X86 => elf::EM_386,
        Abi::Riscv64 => elf::EM_RISCV,
    }
}

fn machine_name(machine: Machine) -> &'static str {
    match machine {
        elf::EM_AARCH64 => "EM_AARCH64",
        elf::EM_ARM => "EM_ARM",
        elf::EM_X86_64 => "EM_X86_64",
        elf::EM_386 => "EM_386",
        elf::EM_RISCV => "EM_RISCV",
        elf::EM_MIPS => "EM_MIPS",
        _ => "EM_???",
    }
}

struct Inspection<'a> {
    elf: &'a Elf,
    image: &'a Image,
    name: &'a str,
    on: Conditions,
}

impl Inspection<'_> {
    /// A refusal whose text starts with the file's name in quotes.
    fn refuse(&self, text: &str, reason: impl Into<String>, fix: impl Into<String>) -> Option<Defect> {
        Some(Defect::refused(format!("\"{}\" {text}", self.name), reason, fix))
    }

    fn damaged(&self, text: &str) -> Option<Defect> {
        self.refuse(text, "its ELF headers are stripped, damaged or cut off", REBUILD)
    }

    /// The size of a structure, given for 32 and 64 bits.
    fn size(&self, narrow: u64, wide: u64) -> u64 {
        if self.on.abi.is_64_bit() { wide } else { narrow }
    }

    /// bionic's `CheckFileRange`.
    fn holds(&self, offset: u64, size: u64, alignment: u64) -> bool {
        let length = self.image.bytes.len() as u64;
        (1..length).contains(&offset) && size <= length - offset && offset.is_multiple_of(alignment)
    }

    fn identity(&self) -> Option<Defect> {
        let (header, length) = (&self.image.header, self.image.bytes.len() as u64);
        let not_a_library = |text: &str| {
            let fix = "package the real library in its place";
            self.refuse(text, "it is not an ELF shared object", fix)
        };
        if length < self.size(52, 64) {
            return not_a_library(&format!(
                "is too small to be an ELF executable: only found {length} bytes"
            ));
        }
        if header.magic != elf::ELFMAG {
            return not_a_library(&match self.on.has(rules::BAD_MAGIC_IS_SHOWN) {
                true => format!("has bad ELF magic: {:08x}", u32::from_be_bytes(header.magic)),
                false => "has bad ELF magic".to_owned(),
            });
        }
        if let Some(text) = self.wrong_class() {
            return self.foreign(&text);
        }
        if header.encoding != elf::ELFDATA2LSB {
            return not_a_library(&format!("not little-endian: {}", header.encoding.0));
        }
        if header.file_type != elf::ET_DYN {
            return not_a_library(&format!("has unexpected e_type: {}", header.file_type.0));
        }
        if header.version != u32::from(elf::EV_CURRENT.0) {
            return not_a_library(&format!("has unexpected e_version: {}", header.version));
        }
        self.foreign(&self.wrong_machine()?)
    }

    fn foreign(&self, text: &str) -> Option<Defect> {
        let built_for = Abi::ALL.into_iter().find(|&abi| machine_of(abi) == self.image.header.machine);
        let abi = self.on.abi;
        let built_for = built_for.filter(|&other| other != abi).map_or("another processor", Abi::name);
        let reason = format!("it was built for {built_for}, and the process runs as {abi}");
        self.refuse(text, reason, format!("put the {abi} build in its place"))
    }

    fn wrong_class(&self) -> Option<String> {
        Some(match (self.image.header.class, self.on.abi.is_64_bit()) {
            (elf::ELFCLASS64, true) | (elf::ELFCLASS32, false) => return None,
            (class, _) if self.on.has(DALVIK) => format!("not 32-bit: {}", class.0),
            (elf::ELFCLASS32, _) => "is 32-bit instead of 64-bit".to_owned(),
            (elf::ELFCLASS64, _) => "is 64-bit instead of 32-bit".to_owned(),
            (class, _) => format!("has unknown ELF class: {}", class.0),
        })
    }

    fn wrong_machine(&self) -> Option<String> {
        let (found, wanted) = (self.image.header.machine, machine_of(self.on.abi));
        let (number, name) = (found.0, machine_name(found));
        (found != wanted).then(|| {
            if self.on.has(rules::BOTH_MACHINES_ARE_NAMED) {
                format!("is for {name} ({number}) instead of {} ({})", machine_name(wanted), wanted.0)
            } else if self.on.has(rules::MACHINE_IS_NAMED) {
                format!("has unexpected e_machine: {number} ({name})")
            } else {
                format!("has unexpected e_machine: {number}")
            }
        })
    }

    fn section_fields(&self) -> Option<Defect> {
        let (found, wanted) = (u64::from(self.image.header.section_size), self.size(40, 64));
        let text = match self.image.header.section_names {
            _ if found != wanted => format!("has unsupported e_shentsize: {found:#x} (expected {wanted:#x})"),
            0 => "has invalid e_shstrndx".to_owned(),
            _ => return None,
        };
        Some(self.damaged(&text)?.for_targets(rules::SECTION_HEADERS_ARE_CHECKED, self.on))
    }

    fn program_headers(&self) -> Option<Defect> {
        let Header { segment_count: count, segments_offset: offset, .. } = self.image.header;
        let size = u64::from(count) * self.size(32, 56);
        if !(1..=Header::SEGMENT_TABLE_SIZE as u64).contains(&size) {
            return self.damaged(&format!("has invalid e_phnum: {count}"));
        }
        if self.on.has(rules::SECTION_HEADERS_ARE_READ) && !self.holds(offset, size, self.size(4, 8)) {
            return self.damaged(&format!("has invalid phdr offset/size: {offset}/{size}"));
        }
        None
    }

    fn section_headers(&self) -> Option<Defect> {
        if !self.on.has(rules::SECTION_HEADERS_ARE_READ) {
            return None;
        }
        let Header { section_count: count, sections_offset: offset, .. } = self.image.header;
        let size = u64::from(count) * self.size(40, 64);
        if count == 0 {
            return self.damaged("has no section headers");
        }
        if !self.holds(offset, size, self.size(4, 8)) {
            return self.damaged(&format!("has invalid shdr offset/size: {offset}/{size}"));
        }
        let Some(dynamic) = self.image.sections.iter().find(|section| section.kind == elf::SHT_DYNAMIC)
        else {
            return self.damaged(".dynamic section header was not found");
        };
        let segment = self.image.segments_of(elf::PT_DYNAMIC).last().unwrap_or_default();
        let fields = [
            ("offset", dynamic.offset, "offset", segment.offset),
            ("size", dynamic.size, "filesz", segment.file_size),
        ];
        let mismatch =
            fields.iter().find(|field| field.1 != field.3).and_then(|(field, found, other, wanted)| {
                self.damaged(&format!(
                    ".dynamic section has invalid {field}: {found:#x}, \
                 expected to match PT_DYNAMIC {other}: {wanted:#x}"
                ))
            });
        let rule = rules::SECTION_HEADERS_ARE_CHECKED;
        match (mismatch, self.dynamic_section_fault(dynamic)) {
            (Some(mismatch), fault) if fault.is_none() || self.on.enforces(rule) => {
                Some(mismatch.for_targets(rule, self.on))
            }
            (_, fault) => self.damaged(&fault?),
        }
    }

    fn dynamic_section_fault(&self, dynamic: &crate::elf::Section) -> Option<String> {
        let link = dynamic.link;
        Some(match self.image.sections.get(link as usize) {
            None => format!(".dynamic section has invalid sh_link: {link}"),
            Some(strings) if strings.kind != elf::SHT_STRTAB => {
                format!(
                    ".dynamic section has invalid link({link}) sh_type: {} (expected SHT_STRTAB)",
                    strings.kind.0
                )
            }
            Some(_) if !self.holds(dynamic.offset, dynamic.size, self.size(4, 8)) => {
                "has invalid offset/size of .dynamic section".to_owned()
            }
            Some(strings) if !self.holds(strings.offset, strings.size, 1) => {
                "has invalid offset/size of the .strtab section linked from .dynamic section".to_owned()
            }
            Some(_) => return None,
        })
    }

    fn loadable(&self) -> Option<Defect> {
        let is_empty = self.image.segments_of(elf::PT_LOAD).all(|load| load.memory_size == 0);
        self.damaged(is_empty.then_some("has no loadable segments")?)
    }

    fn alignment(&self) -> Option<Defect> {
        let page = self.on.page_size.bytes();
        let Alignment { bytes, cause } =
            Alignment::below_16_kb(self.image).filter(|_| self.on.page_size == PageSize::Kb16)?;
        let text = format!("program alignment ({bytes}) cannot be smaller than system page size ({page})");
        let fix = "link it again with NDK r28 or later, or with -Wl,-z,max-page-size=16384 \
                   -Wl,-z,common-page-size=16384; for a prebuilt library, update it";
        Some(Defect { kind: FailureKind::Misaligned, ..self.refuse(&text, cause, fix)? })
    }

    fn truncation(&self) -> Option<Defect> {
        let length = self.image.bytes.len() as u64;
        let (index, load) = self.image.segments.iter().enumerate().find(|(_, segment)| {
            segment.kind == elf::PT_LOAD && segment.offset.saturating_add(segment.file_size) > length
        })?;
        let (name, offset, size) = (self.name, load.offset, load.file_size);
        let text = format!(
            "invalid ELF file \"{name}\" load segment[{index}]: p_offset ({offset:#x}) + p_filesz ({size:#x}) \
             ( = {:#x}) past end of file ({length:#x})",
            offset.wrapping_add(size)
        );
        let defect = Defect::refused(text, "it is cut off before the end of a segment", REBUILD);
        Some(if self.on.has(rules::SEGMENTS_ARE_BOUNDED) {
            defect
        } else {
            Defect { effect: Effect::Unnoticed, ..defect }
        })
    }

    fn writable_code(&self) -> Option<Defect> {
        let mut loads = self.image.segments_of(elf::PT_LOAD);
        loads.find(|load| load.file_size != 0 && load.flags.contains(elf::PF_W | elf::PF_X))?;
        let text = format!("\"{}\"{}", self.name, self.on.choose(&rules::WRITABLE_CODE_TEXTS));
        let fix = "link it without -N or --omagic, and without a packer that rewrites its code";
        let defect = Defect::refused(text, "it has a segment that is both writable and executable", fix);
        Some(defect.for_targets(rules::WRITABLE_CODE_IS_REFUSED, self.on))
    }

    fn dynamic_tables(&self) -> Option<Defect> {
        let name = self.name;
        let lacks = |text| Some(Defect::refused(text, "it lacks the tables that the linker needs", REBUILD));
        if self.image.segments_of(elf::PT_DYNAMIC).next().is_none() {
            return lacks(format!("missing PT_DYNAMIC in \"{name}\""));
        }
        let old_text = || format!("empty/missing DT_HASH in \"{name}\" (built with --hash-style=gnu?)");
        let has = |style| self.elf.has_hash_table(style);
        match (has(HashStyle::Sysv), has(HashStyle::Gnu), self.on.has(rules::GNU_HASH)) {
            (true, ..) | (_, true, true) => {}
            (false, false, false) => return lacks(old_text()),
            (false, false, true) => {
                return lacks(format!(
                    "empty/missing DT_HASH/DT_GNU_HASH in \"{name}\" (new hash type from the future?)"
                ));
            }
            (false, true, false) => {
                let reason = format!(
                    "it has only a GNU hash table, which is read from API {}",
                    rules::GNU_HASH.start()
                );
                return Some(Defect::refused(old_text(), reason, "link it with -Wl,--hash-style=both"));
            }
        }
        let tables = [(elf::DT_STRTAB, "DT_STRTAB"), (elf::DT_SYMTAB, "DT_SYMTAB")];
        let (_, table) = tables.into_iter().find(|table| self.image.dynamic(table.0).is_none())?;
        lacks(format!("empty/missing {table} in \"{name}\""))
    }

    /// A linker passes over a dynamic entry that it does not know, with the relocations behind it.
    fn relocation_format(&self) -> Option<Defect> {
        let formats = [
            (elf::DT_ANDROID_REL, rules::PACKED_RELOCATIONS),
            (elf::DT_ANDROID_RELA, rules::PACKED_RELOCATIONS),
            (elf::DT_ANDROID_RELR, rules::ANDROID_RELR),
            (elf::DT_RELR, rules::RELR),
        ];
        let (_, levels) = formats
            .iter()
            .find(|(tag, levels)| self.image.dynamic(*tag).is_some() && !self.on.has(*levels))?;
        Some(Defect {
            effect: Effect::Unnoticed,
            kind: FailureKind::Bad,
            reason: format!("its packed relocations are applied only from API {}", levels.start()),
            fix: "link it with -Wl,--pack-dyn-relocs=none".to_owned(),
        })
    }

    fn text_relocations(&self) -> Option<Defect> {
        let has_entry = self.image.dynamic(elf::DT_TEXTREL).is_some();
        if !has_entry && !self.image.has_flag(elf::DT_FLAGS, elf::DF_TEXTREL.0) {
            return None;
        }
        let (name, is_64_bit) = (self.name, self.on.abi.is_64_bit());
        let text = if self.on.has(rules::TEXT_RELOCATIONS_SHARE_A_TEXT) {
            format!("\"{name}\" has text relocations")
        } else if is_64_bit {
            let mark = if has_entry { "DT_TEXTREL" } else { "DF_TEXTREL" };
            format!("text relocations ({mark}) found in 64-bit ELF file \"{name}\"")
        } else {
            format!("{name}: has text relocations")
        };
        let fix = "compile it with -fPIC, and make its assembly position-independent";
        let rule = if is_64_bit { Levels::ALL } else { rules::TEXT_RELOCATIONS_ARE_REFUSED };
        Some(Defect::refused(text, "it has text relocations", fix).for_targets(rule, self.on))
    }

    fn thread_locals(&self) -> Option<Defect> {
        let kind = self.elf.tls_relocation.filter(|_| !self.on.has(rules::ELF_TLS))?;
        let reason =
            format!("it has ELF thread-local variables, which work from API {}", rules::ELF_TLS.start());
        let fix = "build it for the app's minSdk, or with -femulated-tls";
        Some(Defect::refused(format!("unknown reloc type {kind} @ <address> (<index>)"), reason, fix))
    }
}
