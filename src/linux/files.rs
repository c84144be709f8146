//! The system calls on files and directories. Each makes its checks in the order of `fs/namei.c`.

use super::lookup::{Last, Place};
use super::tree::{Body, Link};
use super::{BusyRule, Errno, FileId, HandleId, LinkTarget, Linux, NamespaceId, Stat};
use crate::ids::{Name, Path, parent};

impl Linux {
    pub fn mkdir(&mut self, ns: NamespaceId, path: &[Name]) -> Result<(), Errno> {
        self.make(ns, path, Body::directory())
    }

    /// Go's `os.MkdirAll`. Like it, this says "file exists" of a broken mount on the way.
    pub fn mkdir_all(&mut self, ns: NamespaceId, path: &[Name]) -> Result<(), Errno> {
        self.lay_trail(ns, path);
        let (mut walk, known, mut at) = self.start_on_trail(ns, path)?;
        self.touch(at.mount)?;
        for &name in &path[known..] {
            let found = self.walk(at, &[name], &mut walk);
            at = match found.and_then(|next| self.touch(next.mount).map(|()| next)) {
                Ok(next) if self.files[next.file].is_directory() => next,
                Ok(_) => return Err(Errno::NotDirectory),
                Err(Errno::Blocked) => return Err(Errno::Blocked),
                Err(_) if name == Name::DOT_DOT => return Err(Errno::Exists),
                Err(_) => Place {
                    file: self.make_in(at, name, Body::directory())?,
                    ..at
                },
            };
        }
        self.lay_trail(ns, path);
        Ok(())
    }

    /// Makes an empty file, as `open` does with `O_CREAT | O_EXCL`.
    pub fn create(&mut self, ns: NamespaceId, path: &[Name]) -> Result<(), Errno> {
        self.make(ns, path, Body::File(0))
    }

    /// Creates or overwrites a file, through any symlink at the end.
    pub fn write(&mut self, ns: NamespaceId, path: &[Name], content: u64) -> Result<(), Errno> {
        self.lay_trail(ns, parent(path));
        let (mut walk, known, at) = self.start_on_trail(ns, parent(path))?;
        let mut entry = self.walk_to_parent(at, &path[known..], &mut walk)?;
        loop {
            let (directory, Last::Name(name)) = entry else {
                return Err(Errno::IsDirectory);
            };
            let Some(file) = self.files.child(directory.file, name) else {
                return self.make_in(directory, name, Body::File(content)).map(drop);
            };
            let place = self.top(Place { file, ..directory });
            self.touch(place.mount)?;
            match &self.files[place.file].body {
                Body::Directory(_) => return Err(Errno::IsDirectory),
                Body::Symlink(link) => {
                    entry = self.walk_to_parent(
                        walk.enter_link(directory, link)?,
                        link.path(),
                        &mut walk,
                    )?;
                }
                Body::File(_) => {
                    self.check_writable(place)?;
                    self.files[place.file].body = Body::File(content);
                    return Ok(());
                }
            }
        }
    }

    pub fn symlink(
        &mut self,
        ns: NamespaceId,
        path: &[Name],
        target: LinkTarget,
    ) -> Result<(), Errno> {
        if !target.absolute && target.path.is_empty() {
            return Err(Errno::NoEntry);
        }
        self.make(ns, path, Body::Symlink(Link::new(target)))
    }

    pub fn read_link(&self, ns: NamespaceId, path: &[Name]) -> Result<LinkTarget, Errno> {
        let Body::Symlink(link) = &self.files[self.lstat(ns, path)?.file].body else {
            return Err(Errno::Invalid);
        };
        Ok(LinkTarget {
            absolute: link.is_absolute(),
            path: Path::from(link.path()),
        })
    }

    pub fn unlink(&mut self, ns: NamespaceId, path: &[Name]) -> Result<(), Errno> {
        self.lay_trail(ns, parent(path));
        let (directory, Last::Name(name)) = self.resolve_parent(ns, path)? else {
            return Err(Errno::IsDirectory);
        };
        let file = self.entry_to_change(directory, name)?;
        self.check_removable(ns, file, false)?;
        self.delete(file);
        Ok(())
    }

    pub fn rmdir(&mut self, ns: NamespaceId, path: &[Name]) -> Result<(), Errno> {
        let file = match self.resolve_parent(ns, path)? {
            (directory, Last::Name(name)) => self.entry_to_change(directory, name)?,
            (_, Last::Dot) => return Err(Errno::Invalid),
            (_, Last::DotDot) => return Err(Errno::NotEmpty),
            (_, Last::Root) => return Err(Errno::Busy),
        };
        self.check_removable(ns, file, true)?;
        self.delete(file);
        Ok(())
    }

    /// Go's `os.Remove`: `unlink`, then `rmdir`, whose error wins unless it is `ENOTDIR`.
    pub fn remove(&mut self, ns: NamespaceId, path: &[Name]) -> Result<(), Errno> {
        let Err(unlink_error) = self.unlink(ns, path) else {
            return Ok(());
        };
        self.rmdir(ns, path).map_err(|error| {
            if error == Errno::NotDirectory {
                unlink_error
            } else {
                error
            }
        })
    }

    /// The system call, which replaces an empty directory. Go's `os.Rename` refuses to, from Go 1.8.
    pub fn rename(&mut self, ns: NamespaceId, from: &[Name], to: &[Name]) -> Result<(), Errno> {
        let (old_directory, old_last) = self.resolve_parent(ns, from)?;
        let (new_directory, new_last) = self.resolve_parent(ns, to)?;
        if old_directory.mount != new_directory.mount {
            return Err(Errno::CrossDevice);
        }
        let (Last::Name(old_name), Last::Name(new_name)) = (old_last, new_last) else {
            return Err(Errno::Busy);
        };
        let file = self.entry_to_change(old_directory, old_name)?;
        if self.files.is_within(new_directory.file, file) {
            return Err(Errno::Invalid);
        }
        let replaced = self.files.child(new_directory.file, new_name);
        if let Some(replaced) = replaced {
            if replaced == file {
                return Ok(());
            }
            if self.files.is_within(old_directory.file, replaced) {
                return Err(Errno::NotEmpty);
            }
            self.check_kind(replaced, self.files[file].is_directory())?;
        }
        self.check_not_mount_point(ns, file)?;
        if let Some(replaced) = replaced {
            self.check_removable(ns, replaced, self.files[file].is_directory())?;
            self.delete(replaced);
        }
        if self.files[file].is_directory() {
            self.trail.clear();
        }
        self.files.relocate(file, new_directory.file, new_name);
        Ok(())
    }

    pub fn stat(&self, ns: NamespaceId, path: &[Name]) -> Result<Stat, Errno> {
        self.stat_place(self.resolve(ns, path)?)
    }

    pub fn lstat(&self, ns: NamespaceId, path: &[Name]) -> Result<Stat, Errno> {
        self.stat_place(self.resolve_link(ns, path)?)
    }

    /// The names in a directory, in the order in which they entered it.
    pub fn list(&self, ns: NamespaceId, path: &[Name]) -> Result<Vec<Name>, Errno> {
        let directory = self.resolve(ns, path)?;
        self.search(directory)?;
        Ok(self
            .files
            .children(directory.file)
            .map(|file| self.files[file].name)
            .collect())
    }

    /// Go's `filepath.EvalSymlinks`.
    pub fn real_path(&self, ns: NamespaceId, path: &[Name]) -> Result<Path, Errno> {
        let place = self.resolve(ns, path)?;
        self.touch(place.mount)?;
        self.path_of(ns, place).ok_or(Errno::NoEntry)
    }

    /// Opens a file or a directory for reading. The handle outlives its namespace.
    pub fn open(&mut self, ns: NamespaceId, path: &[Name]) -> Result<HandleId, Errno> {
        let place = self.resolve(ns, path)?;
        self.touch(place.mount)?;
        self.files.pin(place.file);
        self.mounts[place.mount].handles += 1;
        Ok(self.handles.insert(place))
    }

    pub fn close(&mut self, handle: HandleId) -> Result<(), Errno> {
        let place = self.handles.remove(handle).ok_or(Errno::BadHandle)?;
        self.release(place);
        Ok(())
    }

    /// Gives back what a handle on `place` held.
    pub(super) fn release(&mut self, place: Place) {
        self.files.unpin(place.file);
        self.mounts[place.mount].handles -= 1;
        self.collect_mount(place.mount);
    }

    fn stat_place(&self, place: Place) -> Result<Stat, Errno> {
        self.touch(place.mount)?;
        let (file, mount) = (&self.files[place.file], &self.mounts[place.mount]);
        Ok(Stat {
            kind: file.kind(),
            file: place.file,
            fs: mount.fs,
            mount: place.mount,
            is_mount_root: place.file == mount.root,
            content: if let Body::File(content) = file.body {
                content
            } else {
                0
            },
        })
    }

    fn make(&mut self, ns: NamespaceId, path: &[Name], body: Body) -> Result<(), Errno> {
        self.lay_trail(ns, parent(path));
        let (directory, Last::Name(name)) = self.resolve_parent(ns, path)? else {
            return Err(Errno::Exists);
        };
        self.make_in(directory, name, body).map(drop)
    }

    fn make_in(&mut self, directory: Place, name: Name, body: Body) -> Result<FileId, Errno> {
        if !self.files[directory.file].is_linked() {
            return Err(Errno::NoEntry);
        }
        if self.files.child(directory.file, name).is_some() {
            return Err(Errno::Exists);
        }
        self.check_writable(directory)?;
        Ok(self.files.add(directory.file, name, body))
    }

    fn entry_to_change(&self, directory: Place, name: Name) -> Result<FileId, Errno> {
        self.check_writable(directory)?;
        self.files.child(directory.file, name).ok_or(Errno::NoEntry)
    }

    fn check_writable(&self, place: Place) -> Result<(), Errno> {
        let mount = &self.mounts[place.mount];
        if mount.read_only || self.filesystems[mount.fs].read_only {
            Err(Errno::ReadOnly)
        } else {
            Ok(())
        }
    }

    fn check_removable(
        &self,
        ns: NamespaceId,
        file: FileId,
        as_directory: bool,
    ) -> Result<(), Errno> {
        self.check_kind(file, as_directory)?;
        self.check_not_mount_point(ns, file)?;
        if self.files[file].entries().is_empty() {
            Ok(())
        } else {
            Err(Errno::NotEmpty)
        }
    }

    fn check_kind(&self, file: FileId, as_directory: bool) -> Result<(), Errno> {
        match (self.files[file].is_directory(), as_directory) {
            (true, false) => Err(Errno::IsDirectory),
            (false, true) => Err(Errno::NotDirectory),
            _ => Ok(()),
        }
    }

    fn check_not_mount_point(&self, ns: NamespaceId, file: FileId) -> Result<(), Errno> {
        let is_busy = self.mounts_on(file).any(|mount| match self.rule {
            BusyRule::AnyNamespace => true,
            BusyRule::OwnNamespace => self.mounts[mount].namespace == Some(ns),
        });
        if is_busy { Err(Errno::Busy) } else { Ok(()) }
    }

    fn delete(&mut self, file: FileId) {
        self.detach_mounts_on(file);
        self.trail.cut(|at| at.file == file);
        self.files.unlink(file);
    }
}
