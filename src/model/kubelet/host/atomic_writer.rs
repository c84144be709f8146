//! Upstream's `AtomicWriter`.
//!
//! The files live in a timestamped directory, the symlink `..data` points to it, and the visible
//! names are symlinks through `..data`. The old writer takes every visible name that is not in its
//! payload for stale, whoever made it. The new one looks only at its own directory.

use super::{Host, Payload};
use crate::ids::{Name, Path, PodId};
use crate::linux::FileKind;
use crate::model::record::{Error, Failure};

impl Host<'_> {
    /// Whether a write would find nothing to do.
    pub(super) fn is_written(&self, directory: &Path, payload: &Payload) -> bool {
        let data = directory.join(Name::DATA_LINK);
        let is_current = |(path, content): &(Path, u64)| {
            self.linux()
                .stat(self.namespace(), &data.join_all(path))
                .is_ok_and(|stat| stat.content == *content)
        };
        self.current_generation(directory).is_some()
            && payload.iter().all(is_current)
            && self.stale_paths(directory, payload).is_empty()
    }

    pub(super) fn write_atomically(
        &mut self,
        pod: PodId,
        directory: &Path,
        payload: &Payload,
    ) -> Result<(), Error> {
        if self.is_written(directory, payload) {
            return Ok(());
        }
        let (stale, previous) = (
            self.stale_paths(directory, payload),
            self.current_generation(directory),
        );
        let now = self.env.now().nanos();
        let generation = self.env.catalog.names.intern_fmt(format_args!(
            "..{}.{:09}",
            now / 1_000_000_000,
            now % 1_000_000_000
        ));
        self.mkdir_all(&directory.join(generation))?;
        for (path, content) in payload {
            let file = directory.join(generation).join_all(path);
            if path.len() > 1 {
                self.mkdir_all(&file.parent())?;
            }
            self.write(&file, *content)?;
        }
        self.symlink(
            &directory.join(Name::DATA_LINK_NEW),
            Path::from(&[generation][..]),
        )?;
        self.rename(
            &directory.join(Name::DATA_LINK_NEW),
            &directory.join(Name::DATA_LINK),
        )?;
        // Readers have the new data from here on, even if the rest fails.
        if self.prunes_foreign() {
            self.link_each_file(directory, payload)?;
        } else {
            self.link_top_level(directory, payload)?;
        }
        self.prune(directory, &stale)?;
        match previous.filter(|&previous| previous != generation) {
            Some(previous) => self.remove_all(pod, &directory.join(previous), false),
            None => Ok(()),
        }
    }

    fn prunes_foreign(&self) -> bool {
        self.settings.atomic_writer.prunes_foreign
    }

    fn current_generation(&self, directory: &Path) -> Option<Name> {
        let link = self
            .linux()
            .read_link(self.namespace(), &directory.join(Name::DATA_LINK));
        link.ok()?.path.first().copied()
    }

    /// What is neither a path of the payload nor a parent of one, in lexical order.
    fn stale_paths(&self, directory: &Path, payload: &Payload) -> Vec<Path> {
        let top = if self.prunes_foreign() {
            directory.clone()
        } else {
            directory.join(Name::DATA_LINK)
        };
        let (mut stale, mut stack) = (Vec::new(), vec![Path::default()]);
        while let Some(relative) = stack.pop() {
            let path = top.join_all(&relative);
            let lstat = || self.linux().lstat(self.namespace(), &path);
            if relative.is_empty() || lstat().is_ok_and(|stat| stat.kind == FileKind::Directory) {
                let is_visible = |name: &Name| {
                    !relative.is_empty() || !self.env.catalog.text(*name).starts_with("..")
                };
                let names = self
                    .sorted_names_in(&path)
                    .into_iter()
                    .rev()
                    .filter(is_visible);
                stack.extend(names.map(|name| relative.join(name)));
            }
            if !relative.is_empty()
                && !payload
                    .iter()
                    .any(|(wanted, _)| wanted.starts_with(&relative))
            {
                stale.push(relative);
            }
        }
        stale
    }

    fn link_each_file(&mut self, directory: &Path, payload: &Payload) -> Result<(), Error> {
        for (path, _) in payload {
            let link = directory.join_all(path);
            if !self.exists(&link)? {
                self.mkdir_all(&link.parent())?;
                let up = std::iter::repeat_n(Name::DOT_DOT, path.len().saturating_sub(1));
                self.symlink(
                    &link,
                    up.chain([Name::DATA_LINK])
                        .chain(path.iter().copied())
                        .collect(),
                )?;
            }
        }
        Ok(())
    }

    /// A name that something else already has, such as a nested mount point, silently stays hidden.
    fn link_top_level(&mut self, directory: &Path, payload: &Payload) -> Result<(), Error> {
        for &name in payload.iter().filter_map(|(path, _)| path.first()) {
            if !self.exists(&directory.join(name))? {
                self.symlink(
                    &directory.join(name),
                    Path::from(&[Name::DATA_LINK, name][..]),
                )?;
            }
        }
        Ok(())
    }

    /// The old writer stops at the first error. The new one has only top-level names to remove, and
    /// goes on.
    fn prune(&mut self, directory: &Path, stale: &[Path]) -> Result<(), Error> {
        let (is_old, mut result) = (self.prunes_foreign(), Ok(()));
        for name in stale.iter().rev().filter(|name| is_old || name.len() == 1) {
            if let Err(inner) = self.remove(&directory.join_all(name)) {
                result = Err(Failure::Prune {
                    name: name.clone(),
                    inner,
                }
                .into());
                if is_old {
                    break;
                }
            }
        }
        result
    }
}
