//! How opening archives and their dex files differs by release.

use super::Levels;

/// libziparchive refuses an archive in which a name holds NUL or malformed UTF-8.
pub const CHECKS_ENTRY_NAMES: Levels = Levels::since(23);
/// libziparchive refuses an archive that does not start with a local header.
pub const CHECKS_FIRST_HEADER: Levels = Levels::since(27);
/// Extraction compares an entry's data descriptor with the central directory.
pub const CHECKS_DATA_DESCRIPTOR: Levels = Levels::since(27);
/// libziparchive reads zip64 records.
pub const READS_ZIP64: Levels = Levels::since(31);
/// libziparchive inflates straight into the caller's buffer, so zlib is the one to notice an overrun.
pub const INFLATES_IN_PLACE: Levels = Levels::since(34);
/// libziparchive spells `I/O Error` with a capital.
pub const CAPITAL_IO_ERROR: Levels = Levels::until(25);
/// `java.util.zip.ZipFile` is OpenJDK's, not Harmony's.
pub const OPENJDK_ZIP_FILE: Levels = Levels::since(24);

/// Multidex ends at `classes99.dex`.
pub const AT_MOST_99_DEX_FILES: Levels = Levels::range(21, 22);
/// A later dex file's location is `app.apk!classes2.dex`, not `app.apk:classes2.dex`.
pub const BANG_IN_LOCATION: Levels = Levels::since(27);
/// The location of in-memory dex files is made of their checksums, not their addresses.
pub const CHECKSUM_IN_MEMORY_LOCATION: Levels = Levels::since(29);

/// The IOException's message is the bare reason.
pub const BARE_REASON: Levels = Levels::range(21, 22);
/// The IOException's message gives no reason.
pub const NO_REASON: Levels = Levels::range(23, 23);
/// A file whose dex checksums cannot be read is reported as having no "original dex files".
pub const NO_ORIGINAL_DEX_FILES: Levels = Levels::range(23, 30);
/// That message names the instruction set.
pub const NAMES_INSTRUCTION_SET: Levels = Levels::since(30);
/// A wrong magic or version is reported inside `Failed to open dex file … from memory`.
pub const WRAPS_HEADER_ERRORS: Levels = Levels::until(25);
/// Bytes that hold no dex header are an `Invalid or truncated dex file`.
pub const INVALID_OR_TRUNCATED: Levels = Levels::since(28);
/// One `DexFileLoader` opens files, entries and buffers, with reworded messages.
pub const UNIFIED_LOADER: Levels = Levels::since(34);
/// `DexFile::Init` checks `header_size` before the verifier can.
pub const EARLY_HEADER_SIZE_CHECK: Levels = Levels::since(35);
/// A zip error names the archive or entry that it is about.
pub const ZIP_ERRORS_NAME_SUBJECT: Levels = Levels::since(36);
