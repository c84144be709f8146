//! Go's `os` package, in the kubelet's own namespace.

use super::Host;
use crate::ids::{Name, Path, PodId, VolumeId};
use crate::linux::{Errno, FileKind, LinkTarget, Stat};
use crate::model::api::HostPathKind;
use crate::model::node::Notice;
use crate::model::record::{Error, Failure, Syscall};

impl Host<'_> {
    pub fn stat(&self, path: &[Name]) -> Result<Stat, Error> {
        self.linux()
            .stat(self.namespace(), path)
            .map_err(|errno| Failure::syscall(Syscall::Stat, path, errno))
    }

    pub fn exists(&self, path: &[Name]) -> Result<bool, Error> {
        match self.linux().lstat(self.namespace(), path) {
            Ok(_) => Ok(true),
            Err(Errno::NoEntry | Errno::NotDirectory) => Ok(false),
            Err(errno) => Err(Failure::syscall(Syscall::Stat, path, errno)),
        }
    }

    /// A directory's names, oldest first, or none if it cannot be read.
    pub fn names_in(&self, path: &[Name]) -> Vec<Name> {
        self.linux()
            .list(self.namespace(), path)
            .unwrap_or_default()
    }

    /// A directory's names in lexical order, as Go's `ReadDir` gives them.
    pub fn sorted_names_in(&self, path: &[Name]) -> Vec<Name> {
        let mut names = self.names_in(path);
        names.sort_unstable_by_key(|&name| self.env.catalog.text(name));
        names
    }

    pub fn mkdir_all(&mut self, path: &[Name]) -> Result<(), Error> {
        let namespace = self.namespace();
        let result = self.linux_mut().mkdir_all(namespace, path);
        result.map_err(|errno| Failure::syscall(Syscall::Mkdir, path, errno))
    }

    /// Makes a hostPath that is missing, on the host.
    pub fn make_host_path(&mut self, path: &Path, kind: HostPathKind) -> Result<(), Error> {
        let (host, linux) = (self.linux().host(), self.linux_mut());
        let result = match (linux.stat(host, path), kind) {
            (Err(Errno::NoEntry), HostPathKind::Directory) => linux.mkdir_all(host, path),
            (Err(Errno::NoEntry), HostPathKind::File) => linux
                .mkdir_all(host, &path.parent())
                .and_then(|()| linux.create(host, path)),
            (found, _) => found.map(drop),
        };
        result.map_err(|errno| Failure::syscall(Syscall::Mkdir, path, errno))
    }

    pub fn write(&mut self, path: &[Name], content: u64) -> Result<(), Error> {
        let namespace = self.namespace();
        let result = self.linux_mut().write(namespace, path, content);
        result.map_err(|errno| Failure::syscall(Syscall::Open, path, errno))
    }

    pub fn symlink(&mut self, path: &[Name], target: Path) -> Result<(), Error> {
        let namespace = self.namespace();
        let result = self.linux_mut().symlink(
            namespace,
            path,
            LinkTarget {
                absolute: false,
                path: target,
            },
        );
        result.map_err(|errno| Failure::syscall(Syscall::Symlink, path, errno))
    }

    pub fn rename(&mut self, from: &Path, to: &Path) -> Result<(), Error> {
        let namespace = self.namespace();
        let result = self.linux_mut().rename(namespace, from, to);
        result.map_err(|errno| {
            Failure::Rename {
                from: from.clone(),
                to: to.clone(),
                errno,
            }
            .into()
        })
    }

    /// Removes one entry. One that is missing is no error.
    pub fn remove(&mut self, path: &[Name]) -> Result<(), Error> {
        let namespace = self.namespace();
        ignore_missing(self.linux_mut().remove(namespace, path), path)
    }

    pub fn rmdir(&mut self, path: &[Name]) -> Result<(), Error> {
        let namespace = self.namespace();
        ignore_missing(self.linux_mut().rmdir(namespace, path), path)
    }

    /// `os.RemoveAll` for one of `pod`'s directories. It descends into mounts and empties them, goes
    /// on after an error and returns the first. With `stops_at_mounts` it is upstream's
    /// `RemoveAllOneFilesystem`, which is only as good as the quick mount test.
    pub fn remove_all(
        &mut self,
        pod: PodId,
        path: &Path,
        stops_at_mounts: bool,
    ) -> Result<(), Error> {
        let mut first_error = None;
        // Each directory is met twice: before its entries, and after.
        let mut stack = vec![(path.clone(), false)];
        while let Some((path, is_emptied)) = stack.pop() {
            let result = match self.linux().lstat(self.namespace(), &path) {
                Err(errno) => ignore_missing(Err(errno), &path),
                Ok(stat) if stat.kind == FileKind::Directory && !is_emptied => {
                    if stops_at_mounts && self.is_likely_mount_point(&path)? {
                        Err(Failure::StillMounted { path }.into())
                    } else {
                        stack.push((path.clone(), true));
                        stack.extend(
                            self.names_in(&path)
                                .into_iter()
                                .rev()
                                .map(|name| (path.join(name), false)),
                        );
                        Ok(())
                    }
                }
                Ok(stat) => self
                    .remove(&path)
                    .inspect(|()| self.note_loss(pod, &path, stat)),
            };
            match result {
                Err(error) if error.is_blocked() => return Err(error),
                result => first_error = first_error.or(result.err()),
            }
        }
        first_error.map_or(Ok(()), Err)
    }

    fn note_loss(&mut self, pod: PodId, path: &Path, stat: Stat) {
        if let (Some(&Name::USER_DATA), Some(volume)) = (path.last(), stat.content.checked_sub(1)) {
            self.notify(Notice::DataRemoved {
                volume: VolumeId(volume as u32),
                pod,
            });
        }
    }
}

fn ignore_missing(result: Result<(), Errno>, path: &[Name]) -> Result<(), Error> {
    match result {
        Ok(()) | Err(Errno::NoEntry) => Ok(()),
        Err(errno) => Err(Failure::syscall(Syscall::Remove, path, errno)),
    }
}
