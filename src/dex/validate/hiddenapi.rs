//! `hiddenapi_class_data_item`: a size, an offset for each class, and flags for each of its members.

use super::File;
use super::fault::{Checked, ensure, fault};
use super::reader::Reader;
use crate::dex::ClassDef;
use crate::dex::cursor::u32_at;
use crate::platform::dex_format::HARDENED;

/// The bits that name a member's list. All ones name none.
const LIST_BITS: u32 = 0b111;

pub(super) fn check(file: &File<'_>, rest: &mut Reader<'_>) -> Checked {
    let words = file.header.class_defs.size.saturating_add(1);
    let header = { *rest }.items::<4>(words, "hiddenapi class data section header")?;
    let (size, header_size) = (u32::from_le_bytes(header[0]), header.len() * 4);
    let bytes = rest.items::<1>(size, "hiddenapi class data section")?.as_flattened();
    ensure!(
        bytes.len() >= header_size,
        "Hiddenapi class data too short to store header ({size} < {header_size})"
    );
    file.under(!HARDENED, check_classes(file, &header[1..], Reader { bytes, at: header_size }))
}

/// The classes' flags must follow each other, and fill the item.
fn check_classes(file: &File<'_>, offsets: &[[u8; 4]], mut rest: Reader<'_>) -> Checked {
    let size = rest.bytes.len();
    let items = file.dex.items::<32>(file.header.class_defs);
    for ((def, item), &offset) in file.dex.class_defs().zip(items).zip(offsets) {
        let (index, offset, at) = (def.index.0, u32::from_le_bytes(offset) as usize, rest.at);
        if offset == 0 {
            continue;
        }
        ensure!(
            u32_at(item, 24) != 0,
            "Hiddenapi class data offset not zero for class def {index} with no class data"
        );
        ensure!(
            offset <= size,
            "Hiddenapi class data offset out of section bounds ({offset} > {size}) for class def {index}"
        );
        ensure!(
            offset == at,
            "Hiddenapi class data unexpected offset ({offset} != {at}) for class def {index}"
        );
        check_members(def, &mut rest)?;
    }
    ensure!(rest.at == size, "Hiddenapi class data wrong reported size ({} != {size})", rest.at);
    Ok(())
}

fn check_members(def: ClassDef<'_>, rest: &mut Reader<'_>) -> Checked {
    let mut check = |noun: &'static str, index: u32| {
        let flags = rest.uleb128();
        let flags =
            flags.ok_or_else(|| fault!("Hiddenapi class data value out of bounds for {noun} {index}"))?;
        ensure!(
            flags & LIST_BITS != LIST_BITS,
            "Hiddenapi class data flags invalid ({flags}) for {noun} {index}"
        );
        Ok(())
    };
    let data = def.data();
    data.fields().try_for_each(|field| check("field", field.index.0))?;
    data.methods().try_for_each(|method| check("method", method.index.0))
}
