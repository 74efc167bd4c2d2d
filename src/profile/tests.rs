use proptest::prelude::*;

use super::*;

fn deflate(data: &[u8]) -> Vec<u8> {
    let mut compressor = libdeflater::Compressor::default();
    let mut stream = vec![0; compressor.zlib_compress_bound(data.len())];
    let length = compressor.zlib_compress(data, &mut stream).unwrap();
    stream[..length].to_vec()
}

fn words(words: &[usize]) -> Vec<u8> {
    words.iter().flat_map(|&word| (word as u32).to_le_bytes()).collect()
}

fn version_010(data: &[u8]) -> Vec<u8> {
    let stream = deflate(data);
    [b"pro\x00010\0\x01", &words(&[data.len(), stream.len()])[..], &stream].concat()
}

/// The last section is compressed.
fn version_015(classes: &[u8], methods: &[u8]) -> Vec<u8> {
    let dex_files = [b"\x01\0", &words(&[0xc0ffee, 9, 6])[..], b"\x15\0base.apk!classes2.dex"].concat();
    let stream = deflate(methods);
    let start = 12 + 3 * 16;
    let table = [
        words(&[3, 0, start, dex_files.len(), 0]),
        words(&[2, start + dex_files.len(), classes.len(), 0]),
        words(&[3, start + dex_files.len() + classes.len(), stream.len(), methods.len()]),
    ];
    [b"pro\x00015\0", &table.concat()[..], &dex_files, classes, &stream].concat()
}

/// Classes 2 and 5; methods 1 and 4 hot, 1 also at startup, and 5 only after it.
fn assert_sample(bytes: &[u8]) {
    let [dex] = &Profile::parse(bytes).unwrap().dex_files[..] else { panic!("not one dex file") };
    assert_eq!((dex.entry(), dex.checksum), ("classes2.dex", 0xc0ffee));
    assert_eq!(dex.classes, [TypeIdx(2), TypeIdx(5)]);
    let hotness = [0, 1, 4, 5, 11].map(|method| dex.hotness(MethodIdx(method)));
    let (none, hot) = (Hotness::empty(), Hotness::HOT);
    assert_eq!(hotness, [none, hot | Hotness::STARTUP, hot, Hotness::POST_STARTUP, none]);
}

#[test]
fn reads_version_010() {
    #[rustfmt::skip]
    let hot = [
        1, 0, 2, 0,             // method 1, with two inline caches
        0, 0, 1, 0, 1, 8, 0,    // one group of one class
        4, 0, 7,                // megamorphic
        3, 0, 0, 0,             // method 4
    ];
    let header = [b"\x0c\0\x02\0", &words(&[hot.len(), 0xc0ffee, 6])[..], b"classes2.dex"].concat();
    assert_sample(&version_010(&[&header[..], &hot, &[2, 0, 3, 0], &[0b10, 0b1000]].concat()));
}

#[test]
fn reads_version_015() {
    #[rustfmt::skip]
    let methods = [
        0, 0, 17, 0, 0, 0, 7, 0,       // dex 0, its size, all three flags
        0b10, 0b1000,                  // two rows of six bits
        1, 0, 1, 0, 0, 0, 1, 8, 0,     // method 1, with a cache of one class
        3, 0, 0, 0,                    // method 4
    ];
    assert_sample(&version_015(&[0, 0, 2, 0, 2, 0, 3, 0], &methods));
}

#[test]
fn says_why_it_cannot_read() {
    assert_eq!(Profile::parse(b"HSPLa/B;").unwrap_err(), ProfileError::NotAProfile);
    assert_eq!(Profile::parse(b"pro\x00009\0").unwrap_err(), ProfileError::Version("009".into()));
    let huge = [b"pro\x00010\0\x01", &words(&[1 << 30, 0])[..]].concat();
    assert_eq!(Profile::parse(&huge).unwrap_err(), ProfileError::TooLarge);
}

proptest! {
    #[test]
    fn any_content_is_read_or_called_damaged(data in prop::collection::vec(0..9u8, 1..64)) {
        for file in [version_010(&data), version_015(&data, &[0; 8]), version_015(&[], &data)] {
            prop_assert!(matches!(Profile::parse(&file), Ok(_) | Err(ProfileError::Damaged(_))));
        }
    }
}
