//! Lines for a terminal: wrapped, harmless, and coloured if that is wanted.

use std::io::{self, Write};

use crate::yaml::harmless;

const WIDTH: usize = 118;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Plain,
    Bold,
    Red,
    Green,
}

pub struct Page<'a> {
    out: &'a mut dyn Write,
    has_colour: bool,
}

impl<'a> Page<'a> {
    pub fn new(out: &'a mut dyn Write, has_colour: bool) -> Self {
        Self { out, has_colour }
    }

    pub fn heading(&mut self, text: &str) -> io::Result<()> {
        writeln!(self.out)?;
        self.line(Ink::Bold, text)
    }

    /// One line, however long, as a command must be.
    pub fn line(&mut self, ink: Ink, text: &str) -> io::Result<()> {
        let text = self.inked(ink, text);
        writeln!(self.out, "{text}")
    }

    /// `label`, and beside it `text` with a hanging indent.
    pub fn item(&mut self, ink: Ink, label: &str, text: &str) -> io::Result<()> {
        let indent = harmless(label).chars().count();
        let mut lead = self.inked(ink, label);
        for line in wrap(&harmless(text), WIDTH.saturating_sub(indent).max(40)) {
            writeln!(self.out, "{lead}{line}")?;
            lead = " ".repeat(indent);
        }
        Ok(())
    }

    fn inked(&self, ink: Ink, text: &str) -> String {
        let code = match ink {
            _ if !self.has_colour => None,
            Ink::Plain => None,
            Ink::Bold => Some("1"),
            Ink::Red => Some("31"),
            Ink::Green => Some("32"),
        };
        let text = harmless(text);
        code.map_or_else(
            || text.to_string(),
            |code| format!("\x1b[{code}m{text}\x1b[0m"),
        )
    }
}

/// Breaks between clauses where it can, so that a search finds an error's words on one line. A word that
/// is too long, such as a path, stays whole.
fn wrap(mut text: &str, width: usize) -> Vec<&str> {
    let mut lines = Vec::new();
    while let Some((limit, _)) = text.char_indices().nth(width) {
        let spaces = || {
            text.match_indices(' ')
                .map(|(at, _)| at)
                .filter(|&at| at > 0)
        };
        let fitting = || spaces().take_while(|&at| at <= limit);
        let bracket = fitting()
            .filter(|&at| {
                [" (x", " ["]
                    .iter()
                    .any(|start| text[at..].starts_with(start))
            })
            .last();
        let clause = fitting()
            .filter(|&at| text[..at].ends_with([':', ';', ',', '.']) && at >= limit / 2)
            .last();
        let Some(at) = bracket
            .or(clause)
            .or_else(|| fitting().last())
            .or_else(|| spaces().next())
        else {
            break;
        };
        lines.push(&text[..at]);
        text = &text[at + 1..];
    }
    lines.push(text);
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_break_between_clauses_and_never_inside_a_path() {
        assert_eq!(
            wrap("remove /a/b/c: device or resource busy", 25),
            ["remove /a/b/c:", "device or resource busy"]
        );
        assert_eq!(
            wrap("at /a/véry/long/path now", 8),
            ["at", "/a/véry/long/path", "now"]
        );
    }
}
