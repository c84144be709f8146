//! The ranges that expectations are spelt with.

use std::fmt;
use std::str::FromStr;

/// `5`, `48..58`, `1..` or `..3`. Both ends count as inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds<T> {
    pub min: Option<T>,
    pub max: Option<T>,
}

impl<T: Ord + Copy> Bounds<T> {
    pub fn contains(self, value: T) -> bool {
        self.min.is_none_or(|min| min <= value) && self.max.is_none_or(|max| value <= max)
    }
}

impl<T: FromStr<Err: fmt::Display> + Ord + Copy> FromStr for Bounds<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let end = |part: &str| {
            let parsed = Some(part.trim())
                .filter(|part| !part.is_empty())
                .map(str::parse)
                .transpose();
            parsed.map_err(|why| {
                format!("`{text}` is no value or range ({why}); write it as A, A..B, A.. or ..B")
            })
        };
        let (min, max) = text.split_once("..").unwrap_or((text, text));
        match (end(min)?, end(max)?) {
            (None, None) => {
                Err("this range has no ends; write it as A, A..B, A.. or ..B".to_owned())
            }
            (Some(min), Some(max)) if min > max => Err(format!(
                "the range `{text}` runs backwards; put the smaller end first"
            )),
            (min, max) => Ok(Self { min, max }),
        }
    }
}

impl<T: fmt::Display + PartialEq> fmt::Display for Bounds<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.min, &self.max) {
            (Some(min), Some(max)) if min == max => write!(f, "{min}"),
            (Some(min), Some(max)) => write!(f, "{min}..{max}"),
            (Some(min), None) => write!(f, "{min} or more"),
            (None, Some(max)) => write!(f, "{max} or less"),
            (None, None) => f.write_str("any"),
        }
    }
}
