//! Text for a terminal. Everything that is added is escaped, so that a name from an APK can neither
//! move the cursor nor start a line of its own.

use std::fmt::{self, Display, Write};

use anstyle::{AnsiColor, Style};

/// What a piece of text is, which decides its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    /// The subject of an answer.
    Strong,
    Good,
    Bad,
    /// A warning, or "cannot tell".
    Doubt,
    /// A label, such as `fix:`.
    Label,
    Faint,
}

impl Tone {
    /// The tone of an answer.
    pub fn of(ok: Option<bool>) -> Self {
        ok.map_or(Self::Doubt, |ok| if ok { Self::Good } else { Self::Bad })
    }

    fn style(self) -> Style {
        match self {
            Self::Plain => Style::new(),
            Self::Strong => Style::new().bold(),
            Self::Good => AnsiColor::Green.on_default(),
            Self::Bad => AnsiColor::Red.on_default(),
            Self::Doubt => AnsiColor::Yellow.on_default(),
            Self::Label => AnsiColor::Cyan.on_default(),
            Self::Faint => Style::new().dimmed(),
        }
    }
}

/// A buffer of lines. Only [`Self::end`] ends one.
#[derive(Default)]
pub struct Text {
    buffer: String,
    has_colour: bool,
}

impl Text {
    pub fn new(has_colour: bool) -> Self {
        Self { buffer: String::new(), has_colour }
    }

    pub fn put(&mut self, tone: Tone, text: impl Display) -> &mut Self {
        // Writing to a String cannot fail.
        if self.has_colour {
            let style = tone.style();
            let _ = write!(self.buffer, "{style}{}{style:#}", Escaped(text));
        } else {
            let _ = write!(Escaping(&mut self.buffer), "{text}");
        }
        self
    }

    pub fn plain(&mut self, text: impl Display) -> &mut Self {
        self.put(Tone::Plain, text)
    }

    pub fn strong(&mut self, text: impl Display) -> &mut Self {
        self.put(Tone::Strong, text)
    }

    pub fn faint(&mut self, text: impl Display) -> &mut Self {
        self.put(Tone::Faint, text)
    }

    pub fn indent(&mut self, columns: usize) -> &mut Self {
        self.buffer.extend(std::iter::repeat_n(' ', columns));
        self
    }

    /// Ends the line.
    pub fn end(&mut self) -> &mut Self {
        // A CI runner takes a line that starts with two colons for a command.
        let line = self.buffer.rsplit('\n').next().unwrap_or_default().trim_start();
        if line.starts_with("::") {
            let at = self.buffer.len() - line.len();
            self.buffer.replace_range(at..=at, r"\u{3a}");
        }
        self.buffer.push('\n');
        self
    }

    /// A whole line of the form `fix: …`.
    pub fn labelled(&mut self, indent: usize, label: &str, text: impl Display) -> &mut Self {
        self.indent(indent).put(Tone::Label, format_args!("{label}: ")).plain(text).end()
    }

    /// Aligned columns under a header. A column whose title starts with `>` is right-aligned.
    pub fn table<const N: usize>(&mut self, titles: [&str; N], rows: &[[String; N]]) -> &mut Self {
        let header = titles.map(|title| title.trim_start_matches('>').to_owned());
        let rows: Vec<[String; N]> =
            [&header].into_iter().chain(rows).map(|row| row.each_ref().map(escaped)).collect();
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        // Format widths are 16-bit, and so wide a column would be of no use anyway.
        let widths: [usize; N] = std::array::from_fn(|column| width(column).min(200));
        for (number, row) in rows.iter().enumerate() {
            let cells = row.iter().zip(titles).zip(widths).map(|((cell, title), width)| {
                match title.starts_with('>') {
                    true => format!("{cell:>width$}"),
                    false => format!("{cell:width$}"),
                }
            });
            let tone = if number == 0 { Tone::Faint } else { Tone::Plain };
            self.put(tone, cells.collect::<Vec<_>>().join("  ").trim_end()).end();
        }
        self
    }

    pub fn as_str(&self) -> &str {
        &self.buffer
    }

    pub fn clear(&mut self) {
        self.buffer.clear();
    }
}

/// `text`, with control characters and those that reorder a line written as escapes.
pub fn escaped(text: impl Display) -> String {
    Escaped(text).to_string()
}

/// `1 class`, `2 classes`, `12,345 methods`.
pub fn counted(count: usize, noun: &str) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    let noun = match (count, noun.strip_suffix('y')) {
        (1, _) => noun.to_owned(),
        (_, Some(stem)) if !stem.ends_with('e') => format!("{stem}ies"),
        _ if noun.ends_with('s') => format!("{noun}es"),
        _ => format!("{noun}s"),
    };
    format!("{} {noun}", groups.join(","))
}

/// The branches to draw before each line of a tree that is given as depths, in reading order.
pub fn tree_prefixes(depths: &[usize]) -> Vec<String> {
    // From the bottom up, it is known at which depths a later sibling is still to come.
    let mut continues: Vec<bool> = Vec::new();
    let mut prefixes: Vec<String> = (depths.iter().rev())
        .map(|&depth| {
            continues.resize(depth + 1, false);
            let above = continues[..depth].iter().skip(1).map(|&more| if more { "│  " } else { "   " });
            let own = (depth > 0).then_some(if continues[depth] { "├─ " } else { "└─ " });
            let prefix = above.chain(own).collect();
            continues[depth] = true;
            prefix
        })
        .collect();
    prefixes.reverse();
    prefixes
}

struct Escaped<T>(T);

impl<T: Display> Display for Escaped<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(Escaping(f), "{}", self.0)
    }
}

struct Escaping<W>(W);

impl<W: Write> Write for Escaping<W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // Folded rather than searched, so that it vectorizes: nearly all text is printable ASCII.
        if text.bytes().fold(true, |is_plain, byte| is_plain & (b' '..=b'~').contains(&byte)) {
            return self.0.write_str(text);
        }
        text.chars().try_for_each(|character| match character {
            '\0'..='\x1f'
            | '\x7f'..='\u{9f}'
            | '\u{200e}'
            | '\u{200f}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}' => {
                write!(self.0, "{}", character.escape_default())
            }
            _ => self.0.write_char(character),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_stay_text_with_or_without_colour() {
        let name = "a\x1b[2J\n\u{202e}é";
        assert_eq!(Text::new(false).plain(name).as_str(), "a\\u{1b}[2J\\n\\u{202e}é");
        assert_eq!(Text::new(true).strong(name).as_str(), "\x1b[1ma\\u{1b}[2J\\n\\u{202e}é\x1b[0m");
    }

    #[test]
    fn counts() {
        assert_eq!(
            [counted(1, "class"), counted(132_083, "class"), counted(0, "copy")],
            ["1 class", "132,083 classes", "0 copies"]
        );
    }

    #[test]
    fn trees() {
        assert_eq!(tree_prefixes(&[0, 1, 2, 1, 2]), ["", "├─ ", "│  └─ ", "└─ ", "   └─ "]);
    }
}
