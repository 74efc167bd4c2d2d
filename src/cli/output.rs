//! Standard output and error, and the exit status that the records add up to.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use anstream::{AutoStream, ColorChoice};
use anyhow::Context;
use clap::ValueEnum;
use rayon::prelude::*;
use serde::Serialize;

use crate::report::{Text, Tone};

/// Output is written in pieces of about this size.
const BUFFERED: usize = 32 << 10;

/// Bounds the memory that a long listing takes, and the work done after its reader has gone.
const SHARES_AT_ONCE: usize = 16;

/// The formats that every command has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    /// JSON Lines: one record per answer
    Json,
}

/// In a batch, a later one beats an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Yes,
    CannotTell,
    No,
    Error,
}

impl Status {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Yes => 0,
            Self::No => 1,
            Self::Error => 2,
            Self::CannotTell => 3,
        }
    }
}

pub struct Output {
    /// What [`Self::record`] writes.
    pub format: Format,
    text: Text,
    has_colour: bool,
    pending: Vec<u8>,
    /// The reader has gone. The work goes on in silence, so that the exit status stays true.
    is_closed: bool,
    status: Status,
}

impl Output {
    /// How many items of [`Self::many`] one task takes. So few start no threads.
    pub const SHARE: usize = 1024;

    pub fn new() -> Self {
        let has_colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        let (text, pending) = (Text::new(has_colour), Vec::new());
        Self { format: Format::Text, text, has_colour, pending, is_closed: false, status: Status::Yes }
    }

    /// Writes one record: as a line of JSON, or as `render` words it.
    pub fn record(&mut self, record: &impl Serialize, render: impl FnOnce(&mut Text)) -> anyhow::Result<()> {
        self.records([record], render)
    }

    /// The same for records whose text is one whole.
    pub fn records(
        &mut self,
        records: impl IntoIterator<Item: Serialize>,
        render: impl FnOnce(&mut Text),
    ) -> anyhow::Result<()> {
        if self.format == Format::Text {
            return self.text(render);
        }
        records.into_iter().try_for_each(|record| {
            json_line(&mut self.pending, &record)?;
            self.raw("")
        })
    }

    /// Writes, in order, the records that `find` gives for `items`. They are found and worded on all cores.
    pub fn many<T: Sync, R: Serialize>(
        &mut self,
        items: &[T],
        find: impl Fn(&T) -> Option<R> + Sync,
        render: impl Fn(&mut Text, &R) + Sync,
    ) -> anyhow::Result<()> {
        let (format, has_colour) = (self.format, self.has_colour);
        let word = |share: &[T]| -> anyhow::Result<Vec<u8>> {
            let (mut text, mut json) = (Text::new(has_colour), Vec::new());
            for record in share.iter().filter_map(&find) {
                match format {
                    Format::Text => render(&mut text, &record),
                    Format::Json => json_line(&mut json, &record)?,
                }
            }
            json.extend_from_slice(text.as_str().as_bytes());
            Ok(json)
        };
        if items.len() <= Self::SHARE {
            return self.raw(word(items)?);
        }
        for batch in items.chunks(SHARES_AT_ONCE * Self::SHARE) {
            let pages: Vec<_> = batch.par_chunks(Self::SHARE).with_max_len(1).map(word).collect();
            pages.into_iter().try_for_each(|page| self.raw(page?))?;
            if self.is_closed() {
                break;
            }
        }
        Ok(())
    }

    /// Writes what only the text format has, such as a summary.
    pub fn text(&mut self, render: impl FnOnce(&mut Text)) -> anyhow::Result<()> {
        if self.format == Format::Text {
            render(&mut self.text);
            self.pending.extend_from_slice(self.text.as_str().as_bytes());
            self.text.clear();
        }
        self.raw("")
    }

    /// Writes a document that has done its own escaping.
    pub fn raw(&mut self, document: impl AsRef<[u8]>) -> anyhow::Result<()> {
        self.pending.extend_from_slice(document.as_ref());
        if self.pending.len() >= BUFFERED { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> anyhow::Result<()> {
        let written = match (self.is_closed, self.has_colour) {
            (true, _) => Ok(()),
            (false, true) => anstream::stdout().write_all(&self.pending),
            (false, false) => io::stdout().write_all(&self.pending),
        };
        self.pending.clear();
        match written.and_then(|()| if self.is_closed { Ok(()) } else { io::stdout().flush() }) {
            Err(error) => {
                self.is_closed = true;
                if error.kind() == ErrorKind::BrokenPipe {
                    Ok(())
                } else {
                    Err(error).context("cannot write the output")
                }
            }
            Ok(()) => Ok(()),
        }
    }

    /// Whether nobody is reading any more.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// Counts an answer towards the exit status.
    pub fn answered(&mut self, ok: Option<bool>) {
        self.status =
            self.status.max(ok.map_or(Status::CannotTell, |ok| if ok { Status::Yes } else { Status::No }));
    }

    pub fn warn(&mut self, message: impl Display) {
        diagnose(Tone::Doubt, "warning", message);
    }

    /// Reports what could not be done. The caller may go on with the rest of a batch.
    pub fn fail(&mut self, message: impl Display) {
        self.status = Status::Error;
        diagnose(Tone::Bad, "error", message);
    }

    pub fn status(&self) -> Status {
        self.status
    }
}

fn json_line(buffer: &mut Vec<u8>, record: &impl Serialize) -> serde_json::Result<()> {
    serde_json::to_writer(&mut *buffer, record)?;
    buffer.push(b'\n');
    Ok(())
}

fn diagnose(tone: Tone, label: &str, message: impl Display) {
    let mut text = Text::new(true);
    text.put(tone, label).plain(": ").plain(message).end();
    // With standard error gone, there is nowhere left to say so.
    let _ = anstream::stderr().write_all(text.as_str().as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_found_in_parallel_keep_their_order() {
        let items: Vec<usize> = (0..2 * SHARES_AT_ONCE * Output::SHARE + 1).collect();
        let find = |&item: &usize| item.is_multiple_of(64).then_some(item);
        let expected: String = items.iter().filter_map(find).map(|item| format!("{item}\n")).collect();
        for format in [Format::Text, Format::Json] {
            let mut output = Output { format, ..Output::new() };
            output.many(&items, find, |text, item| _ = text.plain(item).end()).unwrap();
            assert_eq!(output.pending, expected.as_bytes());
        }
    }
}
