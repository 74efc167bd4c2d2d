//! Class names as people type them.

/// The binary name (`com.Foo$Bar`) that `typed` stands for.
///
/// Accepts what users paste from logs, smali and jar listings: `com.Foo`, `com/Foo`, `Lcom/Foo;`
/// and `com/Foo.class`. Array names keep `Class.getName`'s form.
pub fn binary_name(typed: &str) -> String {
    let name = typed.trim();
    let unwrapped = name.strip_prefix('L').and_then(|rest| rest.strip_suffix(';'));
    // `class` is a Java keyword, but an obfuscator may use it: `a.class` stays a name.
    let unsuffixed = || name.strip_suffix(".class").filter(|path| path.contains('/'));
    unwrapped.or_else(unsuffixed).unwrap_or(name).replace('/', ".")
}

/// The package of a binary name; empty for the default package.
pub fn package(binary_name: &str) -> &str {
    binary_name.rsplit_once('.').map_or("", |(package, _)| package)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_binary_name() {
        for typed in ["com.Foo", "com/Foo", "Lcom/Foo;", "Lcom.Foo;", " com.Foo\r", "com/Foo.class"] {
            assert_eq!(binary_name(typed), "com.Foo");
        }
        assert_eq!(binary_name("Loader"), "Loader");
        assert_eq!(binary_name("[Lcom/Foo;"), "[Lcom.Foo;");
        assert_eq!(binary_name("a.class"), "a.class");
    }
}
