//! Breaks text into lines.

/// Where a line may end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breaks {
    Words,
    /// Between clauses where it can, so that a search finds an error's words on one line.
    Clauses,
    /// Inside a path too, for a column that has another beside it.
    WordsAndPaths,
}

/// Lines of at most `width` characters, all but the first indented by `hang`. What cannot be broken
/// stays whole.
pub fn wrap(mut text: &str, width: usize, hang: &str, breaks: Breaks) -> Vec<String> {
    let mut lines = Vec::new();
    let mut indent = "";
    while let Some(end) = line_end(text, width - indent.len(), breaks) {
        let (line, rest) = text.split_at(end);
        lines.push(format!("{indent}{line}"));
        text = rest.strip_prefix(' ').unwrap_or(rest);
        indent = hang;
    }
    lines.push(format!("{indent}{text}"));
    lines
}

/// None if the text fits, or has no place to break.
fn line_end(text: &str, width: usize, breaks: Breaks) -> Option<usize> {
    let (limit, _) = text.char_indices().nth(width)?;
    let may_end = |&at: &usize| {
        text[at..].starts_with(' ')
            || (breaks == Breaks::WordsAndPaths && text[..at].ends_with('/'))
    };
    let mut ends = text
        .char_indices()
        .skip(1)
        .map(|(at, _)| at)
        .filter(may_end);
    let fitting: Vec<_> = ends.clone().take_while(|&at| at <= limit).collect();
    if breaks == Breaks::Clauses {
        let opens_bracket =
            |&&at: &&usize| text[at..].starts_with(" (x") || text[at..].starts_with(" [");
        let ends_clause =
            |&&at: &&usize| at >= limit / 2 && text[..at].ends_with([':', ';', ',', '.']);
        let bracket = fitting.iter().rfind(opens_bracket);
        if let Some(&at) = bracket.or_else(|| fitting.iter().rfind(ends_clause)) {
            return Some(at);
        }
    }
    fitting.last().copied().or_else(|| ends.next())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_break_between_clauses_if_that_is_wanted() {
        let text = "remove /a/b/c: device or resource busy";
        assert_eq!(
            wrap(text, 25, "", Breaks::Clauses),
            ["remove /a/b/c:", "device or resource busy"]
        );
        assert_eq!(
            wrap(text, 25, "", Breaks::Words),
            ["remove /a/b/c: device or", "resource busy"]
        );
    }

    #[test]
    fn a_path_stays_whole_except_in_a_column() {
        let text = "at /a/véry/long/path now";
        assert_eq!(
            wrap(text, 8, "", Breaks::Clauses),
            ["at", "/a/véry/long/path", "now"]
        );
        assert_eq!(
            wrap(text, 12, "  ", Breaks::WordsAndPaths),
            ["at /a/véry/", "  long/path", "  now"]
        );
    }
}
