//! A jar's `META-INF/MANIFEST.MF`.

use crate::Error;
use crate::archive::Archive;

/// The value of an attribute in the main section. The last of several counts.
pub fn main_attribute(jar: &Archive, name: &str) -> Result<Option<String>, Error> {
    let Some(manifest) = jar.get("META-INF/MANIFEST.MF") else { return Ok(None) };
    // Lines are folded at 72 bytes, even inside a character.
    let (manifest, mut unfolded) = (jar.read(manifest)?, Vec::new());
    let lines = manifest.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    for line in lines.take_while(|line| !line.is_empty()) {
        match line.strip_prefix(b" ") {
            Some(continuation) => unfolded.extend(continuation),
            None => unfolded.extend(b"\n".iter().chain(line)),
        }
    }
    let text = String::from_utf8_lossy(&unfolded);
    let mut attributes = text.lines().filter_map(|line| line.split_once(": "));
    Ok(attributes.rfind(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.to_owned()))
}
