//! The text of one input, and positions in it.

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::{Error, Result};

/// The most that is read for one scenario, over all its files.
pub const BYTES_MAX: usize = 256 << 20;

pub struct File {
    /// What errors call it.
    pub name: String,
    /// The folder that the paths in it start from.
    pub folder: PathBuf,
    pub text: String,
    /// The values that no message may show. It is unset if the file did not parse.
    pub(super) hidden: OnceLock<Vec<Range<usize>>>,
    line_starts: OnceLock<Vec<usize>>,
}

impl File {
    pub fn new(name: &str, text: impl Into<String>) -> Arc<Self> {
        Self::in_folder(name, PathBuf::new(), text.into())
    }

    /// Reads a file, or stdin for `-`, if it has at most `room` bytes.
    pub fn read(path: &Path, room: usize) -> Result<Arc<Self>> {
        let is_stdin = path.as_os_str() == "-";
        let name = if is_stdin {
            "<stdin>".into()
        } else {
            path.to_string_lossy()
        };
        let fail = |problem: String| Error::new(format!("{name}: {problem}"));
        let too_large = || {
            let limit = BYTES_MAX >> 20;
            fail(format!(
                "the input is over the limit of {limit} MiB; give fewer namespaces or kinds at once"
            ))
        };
        if !is_stdin && path.metadata().is_ok_and(|about| about.len() > room as u64) {
            return Err(too_large());
        }
        let mut bytes = Vec::new();
        let mut fill = |source: &mut dyn Read| source.take(room as u64 + 1).read_to_end(&mut bytes);
        let length = match is_stdin {
            true => fill(&mut std::io::stdin()),
            false => std::fs::File::open(path).and_then(|mut file| fill(&mut file)),
        };
        if length.map_err(|error| fail(format!("{error}; give the path of a readable file")))?
            > room
        {
            return Err(too_large());
        }
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        Ok(Self::in_folder(&name, folder, decode(bytes).map_err(fail)?))
    }

    fn in_folder(name: &str, folder: PathBuf, mut text: String) -> Arc<Self> {
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        // Files that were joined with `cat` have a byte order mark at the start of each part.
        if text.contains('\u{feff}') {
            text = text
                .trim_start_matches('\u{feff}')
                .replace("\n\u{feff}", "\n");
        }
        let name = name.to_owned();
        Arc::new(Self {
            name,
            folder,
            text,
            hidden: OnceLock::new(),
            line_starts: OnceLock::new(),
        })
    }

    /// The number, from 1, and the extent of the line that holds this byte.
    pub(super) fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0)
                .chain(self.text.match_indices('\n').map(|(at, _)| at + 1))
                .collect()
        });
        let number = starts.partition_point(|&start| start <= offset);
        (
            number,
            starts[number - 1]..starts.get(number).map_or(self.text.len(), |next| next - 1),
        )
    }
}

/// UTF-8, or the UTF-16 that PowerShell's `>` writes.
fn decode(bytes: Vec<u8>) -> Result<String, String> {
    let (unit, rest): (fn([u8; 2]) -> u16, _) = match &bytes[..] {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err("it is UTF-32; save it as UTF-8".into());
        }
        [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => (u16::from_le_bytes, &bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => (u16::from_be_bytes, &bytes),
        _ => {
            return String::from_utf8(bytes).map_err(|error| {
                let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                let line = valid.iter().filter(|&&byte| byte == b'\n').count() + 1;
                format!("line {line} is not UTF-8 text; give YAML or JSON, saved as UTF-8")
            });
        }
    };
    let (pairs, odd) = rest.as_chunks();
    let text: Result<String, _> =
        char::decode_utf16(pairs.iter().map(|&pair| unit(pair))).collect();
    text.ok()
        .filter(|_| odd.is_empty())
        .ok_or_else(|| "it is damaged UTF-16; save it as UTF-8".into())
}
