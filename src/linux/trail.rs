//! The directories on the way to the last path that was worked on. Most calls concern the same directory
//! as the one before, and need not walk down to it again.

use smallvec::SmallVec;

use super::lookup::{Place, Walk};
use super::{Errno, Linux, NamespaceId};
use crate::ids::Name;

#[derive(Clone, Debug, Default)]
pub(super) struct Trail {
    /// A namespace, and what is visible at its root.
    start: Option<(NamespaceId, Place)>,
    /// Each name, and what is visible there. None is a symlink, `.` or `..`.
    steps: SmallVec<[(Name, Place); 10]>,
}

impl Trail {
    /// Forgets the first step that may now lead elsewhere, and all after it.
    pub fn cut(&mut self, is_affected: impl Fn(Place) -> bool) {
        if self.start.is_some_and(|(_, root)| is_affected(root)) {
            self.clear();
        } else if let Some(position) = self.steps.iter().position(|&(_, at)| is_affected(at)) {
            self.steps.truncate(position);
        }
    }

    pub fn clear(&mut self) {
        self.start = None;
        self.steps.clear();
    }
}

impl Linux {
    /// Begins a lookup of `path`. It gives the place that the first so many names lead to.
    pub(super) fn start_on_trail(
        &self,
        ns: NamespaceId,
        path: &[Name],
    ) -> Result<(Walk, usize, Place), Errno> {
        let root = match self.trail.start {
            // A filesystem that may be ill has to be asked at every step.
            Some((own, root)) if own == ns && !self.has_had_illness => root,
            Some(_) | None => return self.start_walk(ns).map(|walk| (walk, 0, walk.root)),
        };
        let steps = self.trail.steps.iter().zip(path);
        let known = steps.take_while(|((own, _), name)| own == *name);
        let (count, at) = known.fold((0, root), |(count, _), (step, _)| (count + 1, step.1));
        Ok((Walk::new(root), count, at))
    }

    /// Lays the trail as far along `path` as there are directories. It changes no result.
    pub fn lay_trail(&mut self, ns: NamespaceId, path: &[Name]) {
        let Ok((walk, known, mut at)) = self.start_on_trail(ns, path) else {
            return;
        };
        if known == path.len() || self.has_had_illness {
            return;
        }
        self.trail.start = Some((ns, walk.root));
        self.trail.steps.truncate(known);
        for &name in &path[known..] {
            match self.files.child(at.file, name) {
                Some(file) if self.files[file].is_directory() => {
                    at = self.top(Place { file, ..at })
                }
                Some(_) | None => return,
            }
            self.trail.steps.push((name, at));
        }
    }
}
