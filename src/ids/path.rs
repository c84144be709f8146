//! Paths as lists of interned names.

use std::fmt;
use std::ops::Deref;

use smallvec::SmallVec;

use super::{Name, Names};

/// A path's components. It is taken from the root unless its user says otherwise.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(SmallVec<[Name; 12]>);

impl Path {
    /// Splits `text` at its slashes. `.` and `..` stay, since only a lookup can resolve them.
    pub fn parse(text: &str, names: &mut Names) -> Self {
        text.split('/')
            .filter(|part| !part.is_empty())
            .map(|part| names.intern(part))
            .collect()
    }

    pub fn join(&self, name: Name) -> Self {
        self.join_all(&[name])
    }

    pub fn join_all(&self, names: &[Name]) -> Self {
        let mut path = self.clone();
        path.0.extend_from_slice(names);
        path
    }

    pub fn push(&mut self, name: Name) {
        self.0.push(name);
    }

    pub fn pop(&mut self) -> Option<Name> {
        self.0.pop()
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

/// The derived one would copy name by name.
impl Clone for Path {
    fn clone(&self) -> Self {
        Self::from(&self[..])
    }
}

impl Deref for Path {
    type Target = [Name];

    fn deref(&self) -> &[Name] {
        &self.0
    }
}

impl From<&[Name]> for Path {
    fn from(names: &[Name]) -> Self {
        Self(SmallVec::from_slice(names))
    }
}

impl FromIterator<Name> for Path {
    fn from_iter<I: IntoIterator<Item = Name>>(names: I) -> Self {
        Self(names.into_iter().collect())
    }
}
