//! The names that a command is asked about.

use std::io::Read;

use anyhow::{Context, bail};
use bytes::Bytes;

use crate::limits;
use crate::mapping;

/// The arguments, with standard input's lines in place of `-`. Blank lines and `#` comments are skipped.
pub fn read(arguments: &[String]) -> anyhow::Result<Vec<String>> {
    let mut names = Vec::new();
    for argument in arguments {
        if argument == "-" {
            let input = standard_input()?;
            let text = str::from_utf8(&input).context("standard input is not UTF-8 text")?;
            let lines = text.split(['\n', '\r']).map(str::trim);
            names.extend(lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(str::to_owned));
        } else {
            names.push(argument.clone());
        }
    }
    // An empty list is a broken pipeline far more often than a question, and must not pass a gate.
    if names.is_empty() && !arguments.is_empty() {
        bail!("standard input holds no names");
    }
    Ok(names)
}

fn standard_input() -> anyhow::Result<Bytes> {
    let (mut input, limit) = (Vec::new(), limits::classes::NAME_LIST_BYTES);
    std::io::stdin().take(limit + 1).read_to_end(&mut input).context("cannot read standard input")?;
    if input.len() as u64 > limit {
        bail!(crate::Error::Limit(format!("standard input is longer than {} MB", limit >> 20)));
    }
    Ok(mapping::utf8(input.into()))
}
