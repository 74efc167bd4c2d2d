//! The names and locations of an archive's dex files.

use crate::platform::{Api, opening};

/// The entry that holds dex file `number`, counting from 1.
pub fn entry_name(number: usize) -> String {
    if number == 1 { "classes.dex".to_owned() } else { format!("classes{number}.dex") }
}

/// The inverse of [`entry_name`].
pub fn number(name: &[u8]) -> Option<usize> {
    let digits = name.strip_prefix(b"classes")?.strip_suffix(b".dex")?;
    let number = if digits.is_empty() { 1 } else { str::from_utf8(digits).ok()?.parse().ok()? };
    (number > 0 && entry_name(number).as_bytes() == name).then_some(number)
}

/// `GetMultiDexLocation`. `number` counts logical files, so it runs ahead of the entries after a container.
pub fn location(base: &str, number: usize, api: Api) -> String {
    let separator = if api.has(opening::BANG_IN_LOCATION) { '!' } else { ':' };
    if number == 1 { base.to_owned() } else { format!("{base}{separator}{}", entry_name(number)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_exact_names_have_numbers() {
        assert_eq!(number(b"classes.dex"), Some(1));
        assert_eq!(number(b"classes10.dex"), Some(10));
        for name in ["classes0.dex", "classes1.dex", "classes02.dex", "classes+2.dex", "a/classes2.dex"] {
            assert_eq!(number(name.as_bytes()), None, "{name}");
        }
    }
}
