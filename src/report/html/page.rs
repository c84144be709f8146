//! The shell around every page.

use std::io::{self, Write};

use super::{Escaped, Markup};

/// Makes the browser itself refuse any request, so that a page can be passed around safely.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

#[derive(Debug, Default)]
pub struct Page<'a> {
    /// The kind of page, above the title: "volsim run".
    pub kicker: &'a str,
    pub title: &'a str,
    pub description: &'a str,
    /// Labels and values shown under the title: the seed, the release.
    pub facts: Vec<(&'static str, String)>,
    /// The command that makes the page again.
    pub command: &'a str,
    /// Added to the shared style sheet.
    pub style: &'static str,
    pub script: &'static str,
}

impl Page<'_> {
    pub fn write(&self, body: &Markup, out: &mut dyn Write) -> io::Result<()> {
        writeln!(
            out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">"
        )?;
        writeln!(
            out,
            "<meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">"
        )?;
        writeln!(
            out,
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">"
        )?;
        writeln!(out, "<link rel=\"icon\" href=\"data:,\">")?;
        writeln!(
            out,
            "<title>{} · {}</title>",
            Escaped(self.title),
            Escaped(self.kicker)
        )?;
        writeln!(
            out,
            "<style>\n{}{}</style>\n</head>\n<body>",
            include_str!("page.css"),
            self.style
        )?;
        writeln!(
            out,
            "{}\n<main>\n{body}</main>\n{}",
            self.header(),
            self.footer()
        )?;
        if !self.script.is_empty() {
            writeln!(out, "<script>\n{}</script>", self.script)?;
        }
        writeln!(out, "</body>\n</html>")
    }

    fn header(&self) -> Markup {
        let mut html = Markup::new();
        html.element("header", |header| {
            header.leaf("p.kicker", self.kicker).leaf("h1", self.title);
            if !self.description.is_empty() {
                header.leaf("p.lead", self.description.trim());
            }
            header.element("dl.facts", |list| {
                for (label, value) in &self.facts {
                    list.element("div", |fact| _ = fact.leaf("dt", label).leaf("dd", value));
                }
            });
        });
        html
    }

    fn footer(&self) -> Markup {
        let mut html = Markup::new();
        html.element("footer", |footer| {
            footer.leaf(
                "p",
                concat!("Simulated by volsim ", env!("CARGO_PKG_VERSION"), "."),
            );
            if !self.command.is_empty() {
                footer.leaf("pre.command", self.command);
            }
        });
        html
    }
}
