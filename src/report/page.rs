//! Lines for a terminal: wrapped, harmless, and coloured if that is wanted.

use std::io::{self, Write};

use super::wrap::{Breaks, wrap};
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
        let width = WIDTH.saturating_sub(indent).max(40);
        for line in wrap(&harmless(text), width, "", Breaks::Clauses) {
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
