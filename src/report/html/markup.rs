//! Builds HTML, and keeps users' text from becoming part of it.

use std::fmt::{self, Display, Write};

use crate::yaml::harmless;

/// Prints its value as text that is safe in an element or a quoted attribute, in HTML and in SVG.
#[derive(Clone, Copy, Debug)]
pub struct Escaped<T>(pub T);

impl<T: Display> Display for Escaped<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, line) in self.0.to_string().split('\n').enumerate() {
            if index > 0 {
                out.write_char('\n')?;
            }
            for c in harmless(line).chars() {
                match c {
                    '&' => out.write_str("&amp;"),
                    '<' => out.write_str("&lt;"),
                    '>' => out.write_str("&gt;"),
                    '"' => out.write_str("&quot;"),
                    '\'' => out.write_str("&#39;"),
                    c => out.write_char(c),
                }?;
            }
        }
        Ok(())
    }
}

/// HTML under construction. Tags and classes are `'static`, so only the program can supply them.
#[derive(Clone, Debug, Default)]
pub struct Markup(String);

impl Markup {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn text(&mut self, text: impl Display) -> &mut Self {
        self.raw(Escaped(text))
    }

    /// Adds markup as it is. Any text in it must be wrapped in [`Escaped`].
    pub fn raw(&mut self, markup: impl Display) -> &mut Self {
        write!(self.0, "{markup}").expect("writing to a string cannot fail");
        self
    }

    /// Adds an element that holds only text. `tag` may end in classes: `"td.number.bad"`.
    pub fn leaf(&mut self, tag: &'static str, text: impl Display) -> &mut Self {
        self.element(tag, |inside| _ = inside.text(text))
    }

    /// Adds an element with whatever `fill` puts in it.
    pub fn element(&mut self, tag: &'static str, fill: impl FnOnce(&mut Self)) -> &mut Self {
        self.element_with(tag, &[], fill)
    }

    pub fn element_with(
        &mut self,
        tag: &'static str,
        attributes: &[(&'static str, &dyn Display)],
        fill: impl FnOnce(&mut Self),
    ) -> &mut Self {
        let (name, classes) = tag.split_once('.').unwrap_or((tag, ""));
        self.raw(format_args!("<{name}"));
        if !classes.is_empty() {
            self.raw(format_args!(" class=\"{}\"", classes.replace('.', " ")));
        }
        for (attribute, value) in attributes {
            self.raw(format_args!(" {attribute}=\"{}\"", Escaped(value)));
        }
        self.raw('>');
        fill(self);
        self.raw(format_args!("</{name}>"))
    }

    /// Adds a titled section, which `#id` links to.
    pub fn section(
        &mut self,
        id: &'static str,
        title: &str,
        fill: impl FnOnce(&mut Self),
    ) -> &mut Self {
        self.element_with("section", &[("id", &id)], |section| {
            fill(section.leaf("h2", title))
        })
        .raw('\n')
    }

    /// Adds a table that scrolls sideways on a narrow screen. `rows` adds the `tr` elements.
    pub fn table(&mut self, headings: &[&str], rows: impl FnOnce(&mut Self)) -> &mut Self {
        self.element("div.scroll", |frame| {
            frame.element("table", |table| {
                table.raw("<thead><tr>");
                headings
                    .iter()
                    .for_each(|heading| _ = table.leaf("th", heading));
                table.raw("</tr></thead>").element("tbody", rows);
            });
        })
    }
}

impl Display for Markup {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_element_or_attribute() {
        let mut html = Markup::new();
        html.element_with("p.a.b", &[("title", &"\"'>")], |p| {
            _ = p.text("</p>&\x1b\n")
        });
        assert_eq!(
            html.0,
            "<p class=\"a b\" title=\"&quot;&#39;&gt;\">&lt;/p&gt;&amp;\\u{1b}\n</p>"
        );
    }
}
