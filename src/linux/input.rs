//! What the readers of programs and of mountinfo share.

/// A mistake in a file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct InputError {
    /// From 1.
    pub line: usize,
    /// What is wrong, and the remedy.
    pub message: String,
}

/// Drops the byte order mark that some editors add, and refuses the UTF-16 that PowerShell writes.
pub(super) fn without_bom(bytes: &[u8]) -> Result<&[u8], InputError> {
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        let message = "the file is UTF-16: convert it with `iconv -f UTF-16 -t UTF-8`".to_owned();
        return Err(InputError { line: 1, message });
    }
    Ok(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
}

/// A path as text. A byte that is not UTF-8 becomes `\xNN`, so that different paths stay different.
pub fn path_text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

/// `valid` with a few bytes replaced, added or removed, mostly by ones that mean something to a parser.
#[cfg(test)]
pub(super) fn mutations(valid: &'static str) -> impl proptest::strategy::Strategy<Value = Vec<u8>> {
    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    let byte = prop_oneof![3 => select(&b" \n\r\\/-:.0123479\"{}[],"[..]), 1 => any::<u8>()];
    let edit = (any::<Index>(), 0..3_usize, proptest::option::of(byte));
    proptest::collection::vec(edit, 0..4).prop_map(|edits| {
        let mut bytes = valid.as_bytes().to_vec();
        for (at, removed, added) in edits {
            let start = at.index(bytes.len());
            bytes.splice(start..(start + removed).min(bytes.len()), added);
        }
        bytes
    })
}
