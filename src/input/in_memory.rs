//! The buffers of an InMemoryDexClassLoader.

use std::sync::Arc;

use super::{DexFiles, Dropped, Input, OpenedDex, multidex};
use crate::Error;
use crate::archive::Span;
use crate::dex::Header;
use crate::java::Throwable;
use crate::platform::{Api, Levels, opening};

/// The magic and the checksum, which the checksum does not cover.
const UNCHECKED_BYTES: u32 = 12;
const ADLER_MODULUS: u64 = 65521;

/// Opens the buffers of one element. Each must be a raw dex file, and one bad buffer fails them all.
pub fn open_in_memory(buffers: &[Arc<Input>], api: Api) -> Result<Arc<DexFiles>, Error> {
    let mut result = DexFiles { files: Vec::new(), error: None, dropped: Vec::new(), levels: Levels::ALL };
    let base = base_location(buffers, api);
    for (number, buffer) in (1..).zip(buffers) {
        let location = multidex::location(&base, number, api);
        for judgement in buffer.unpack(&[Span::whole(&buffer.bytes)], api, None)? {
            result.levels &= judgement.levels;
            if let Some(fault) = &judgement.fault {
                fault.check_answerable(&buffer.path)?;
                result.error = Some(exception(fault.reason(&location, api), api));
                // With several buffers, only this can say which one it was.
                let entry = (buffers.len() > 1).then(|| buffer.path.clone());
                result.dropped.push(Dropped { entry, reason: fault.into() });
            }
            if judgement.accepted.len() > 1 {
                let reason = "ART aborts on a buffer that holds a container of several dex files";
                return Err(Error::invalid(&buffer.path, reason));
            }
            result.files.extend(judgement.accepted.first().map(|dex| OpenedDex {
                dex: dex.clone(),
                path: buffer.path.clone(),
                entry: None,
                location: location.clone(),
                location_checksum: dex.header().checksum,
            }));
        }
    }
    if result.error.is_some() {
        result.files.clear();
    }
    Ok(Arc::new(result))
}

fn exception(reason: String, api: Api) -> Throwable {
    let prefix = if api.has(opening::CHECKSUM_IN_MEMORY_LOCATION) {
        "Failed to open dex files from memory: "
    } else {
        ""
    };
    Throwable::new(Throwable::IO, format!("{prefix}{reason}"))
}

/// `AnonymousDexVdexLocation`, in a process with no data directory.
fn base_location(buffers: &[Arc<Input>], api: Api) -> String {
    if !api.has(opening::CHECKSUM_IN_MEMORY_LOCATION) {
        // The device prints the copy's start and end addresses.
        return format!(
            "Anonymous-DexFile@0x0-{:#x}",
            buffers.first().map_or(0, |buffer| buffer.bytes.len())
        );
    }
    let checksum = buffers.iter().map(|buffer| Header::read(&buffer.bytes)).fold(1, |checksum, header| {
        combine_adler32(checksum, header.checksum, header.file_size.wrapping_sub(UNCHECKED_BYTES))
    });
    format!("Anonymous-DexFile@{checksum}")
}

/// The Adler-32 of two pieces joined, from each one's and the length of the second.
fn combine_adler32(first: u32, second: u32, length: u32) -> u32 {
    let halves = |checksum: u32| (u64::from(checksum & 0xffff), u64::from(checksum >> 16));
    let ((first_low, first_high), (second_low, second_high)) = (halves(first), halves(second));
    // Each low half starts at 1, and the first piece's sum is added once for each later byte.
    let carried = first_low + ADLER_MODULUS - 1;
    let low = (carried + second_low) % ADLER_MODULUS;
    let high = (first_high + second_high + carried * u64::from(length)) % ADLER_MODULUS;
    (high << 16 | low) as u32
}

#[cfg(test)]
mod tests {
    use libdeflater::adler32;

    use super::*;

    #[test]
    fn combined_checksum_is_that_of_the_joined_bytes() {
        let bytes: Vec<u8> = (0..100_000u32).map(|index| (index * 7) as u8).collect();
        let (first, second) = bytes.split_at(1234);
        assert_eq!(combine_adler32(adler32(first), adler32(second), second.len() as u32), adler32(&bytes));
    }
}
