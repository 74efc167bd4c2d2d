//! The largest pages that a library's segments can be mapped and protected with.

use object::elf::{PT_GNU_RELRO, PT_LOAD};

use crate::elf::Image;
use crate::platform::PageSize;

/// An alignment that is too small for 16 KB pages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alignment {
    pub bytes: u64,
    /// What limits it, as a clause about the library.
    pub cause: &'static str,
}

impl Alignment {
    /// bionic's `CheckProgramHeaderAlignment` and `FixMinAlignFor16KiB`; `None` if 16 KB pages will do.
    pub fn below_16_kb(image: &Image) -> Option<Self> {
        let page = PageSize::Kb16.bytes();
        let loads = image.segments_of(PT_LOAD);
        let too_small = |cause| move |bytes| (bytes < page).then_some(Self { bytes, cause });

        let declared =
            loads.clone().map(|load| load.alignment).filter(|&bytes| bytes > 1 && bytes.is_power_of_two());
        let mut neighbours = loads.clone().zip(loads.skip(1));
        let shares_a_page = neighbours.any(|(before, load)| load.address / page * page < before.end());
        let shared = shares_a_page.then_some(PageSize::Kb4.bytes());
        (declared.min().and_then(too_small("its segments are aligned for smaller pages")))
            .or(shared.and_then(too_small("two of its segments share a 16 KB page, whatever p_align says")))
            .or(relro_end(image)
                .and_then(too_small("its RELRO region ends inside a 16 KB page of ordinary data")))
    }
}

/// The alignment of RELRO's end, where writable data of the same segment follows it.
fn relro_end(image: &Image) -> Option<u64> {
    let mut regions = image.segments_of(PT_GNU_RELRO);
    let relro = regions.next().filter(|_| regions.next().is_none())?;
    image
        .segments_of(PT_LOAD)
        .find(|load| load.address == relro.address && load.memory_size > relro.memory_size)?;
    1u64.checked_shl(relro.end().trailing_zeros()).filter(|&bytes| bytes >= PageSize::Kb4.bytes())
}
