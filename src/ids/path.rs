//! Paths as lists of interned names.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use super::{Name, Names};

const SHORT_MAX: usize = 13;

/// A path's components. It is taken from the root unless its user says otherwise.
#[derive(Clone)]
pub struct Path(Components);

/// Unlike a `SmallVec`, a short one is copied whole, in a few moves. Most file work begins with a copy.
#[derive(Clone)]
enum Components {
    Short { len: u8, names: [Name; SHORT_MAX] },
    Long(Vec<Name>),
}

impl Path {
    /// Splits `text` at its slashes. `.` and `..` stay, since only a lookup can resolve them.
    pub fn parse(text: &str, names: &mut Names) -> Self {
        text.split('/')
            .filter(|part| !part.is_empty())
            .map(|part| names.intern(part))
            .collect()
    }

    #[inline]
    pub fn join(&self, name: Name) -> Self {
        self.join_all(&[name])
    }

    #[inline]
    pub fn join_all(&self, names: &[Name]) -> Self {
        let mut path = self.clone();
        names.iter().for_each(|&name| path.push(name));
        path
    }

    #[inline]
    pub fn push(&mut self, name: Name) {
        match &mut self.0 {
            Components::Short { len, names } if usize::from(*len) < SHORT_MAX => {
                names[usize::from(*len)] = name;
                *len += 1;
            }
            _ => self.push_long(name),
        }
    }

    #[cold]
    fn push_long(&mut self, name: Name) {
        match &mut self.0 {
            Components::Long(names) => names.push(name),
            Components::Short { names, .. } => {
                self.0 = Components::Long([&names[..], &[name]].concat())
            }
        }
    }

    pub fn pop(&mut self) -> Option<Name> {
        match &mut self.0 {
            Components::Long(names) => names.pop(),
            Components::Short { len, names } => {
                *len = len.checked_sub(1)?;
                Some(names[usize::from(*len)])
            }
        }
    }

    pub fn parent(&self) -> Self {
        Self::from(parent(self))
    }

    /// Prints the path with a leading slash.
    pub fn display<'a>(&'a self, names: &'a Names) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| {
            if self.is_empty() {
                return f.write_str("/");
            }
            self.iter()
                .try_for_each(|&name| write!(f, "/{}", names.text(name)))
        })
    }
}

/// All but the last component. The root is its own parent.
pub fn parent(path: &[Name]) -> &[Name] {
    &path[..path.len().saturating_sub(1)]
}

impl Default for Path {
    fn default() -> Self {
        Self(Components::Short {
            len: 0,
            names: [Name::EMPTY; SHORT_MAX],
        })
    }
}

impl Deref for Path {
    type Target = [Name];

    #[inline]
    fn deref(&self) -> &[Name] {
        match &self.0 {
            Components::Short { len, names } => &names[..usize::from(*len)],
            Components::Long(names) => names,
        }
    }
}

impl From<&[Name]> for Path {
    #[inline]
    fn from(names: &[Name]) -> Self {
        names.iter().copied().collect()
    }
}

impl FromIterator<Name> for Path {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Name>>(names: I) -> Self {
        let mut path = Self::default();
        names.into_iter().for_each(|name| path.push(name));
        path
    }
}

impl PartialEq for Path {
    fn eq(&self, other: &Self) -> bool {
        self[..] == other[..]
    }
}

impl Eq for Path {}

impl PartialOrd for Path {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Path {
    fn cmp(&self, other: &Self) -> Ordering {
        self[..].cmp(other)
    }
}

impl Hash for Path {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self[..].hash(state);
    }
}

impl fmt::Debug for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Path").field(&&self[..]).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_its_names_however_long_it_is_or_was() {
        let mut names = Names::new();
        let all: Vec<_> = (0..2 * SHORT_MAX)
            .map(|number| names.intern(&number.to_string()))
            .collect();
        let mut path = Path::from(&all[..3]).join_all(&all[3..]);
        for len in (0..all.len()).rev() {
            assert_eq!(path[..], all[..=len]);
            assert_eq!(path.pop(), Some(all[len]));
            assert_eq!(path, Path::from(&all[..len]));
        }
        assert_eq!((path.pop(), path.parent()), (None, Path::default()));
    }
}
