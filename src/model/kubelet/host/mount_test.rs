//! "Is this a mount point?" Each test sees one namespace, and each can be wrong.

use super::Host;
use crate::ids::{Name, Path, parent};
use crate::linux::Errno;
use crate::model::record::{Error, Failure};
use crate::model::settings::Containerized;

impl Host<'_> {
    /// Upstream's `IsLikelyNotMountPoint`, negated. By device numbers it misses a bind mount within
    /// one filesystem.
    pub fn is_likely_mount_point(&self, path: &[Name]) -> Result<bool, Error> {
        let settings = self.settings;
        let stat = self.stat(path)?;
        if settings.kubelet.containerized != Containerized::No {
            // `findmnt` runs on the host, and its answer is compared with the path as text.
            Ok(self.is_in_mount_table(path))
        } else if settings.mount_test.statx && settings.kernel.has_statx {
            Ok(stat.is_mount_root)
        } else {
            Ok(stat.fs != self.stat(parent(path))?.fs)
        }
    }

    /// Upstream's `IsNotMountPoint`, negated: the quick test, and then the mount table.
    pub fn is_mount_point(&self, path: &[Name]) -> Result<bool, Error> {
        Ok(self.is_likely_mount_point(path)? || self.is_in_mount_table(path))
    }

    /// The quick test for a path that may be missing.
    pub fn is_mounted(&self, path: &[Name]) -> Result<bool, Error> {
        Ok(self.exists(path)? && self.is_likely_mount_point(path)?)
    }

    /// Upstream's `CleanupMountPoint`: unmounts once if need be, and removes the entry.
    pub fn clean_up_mount_point(&mut self, path: &Path) -> Result<(), Error> {
        if self.needs_unmount(path)? {
            self.unmount(path)?;
            if !self.settings.unmount.without_test && self.is_mount_point(path)? {
                return Err(Failure::StillMounted { path: path.clone() }.into());
            }
        }
        self.remove(path)
    }

    /// `umount -f`, which does not wait for the server. If it fails, the next test of the path says so.
    pub fn force_unmount(&mut self, path: &Path) {
        let linux = self.linux_mut();
        let _ = linux.umount(linux.host(), path, true);
    }

    /// Whether `clean_up_mount_point` would run `umount` to any effect. A corrupted mount is not tested.
    pub fn needs_unmount(&self, path: &Path) -> Result<bool, Error> {
        let linux = self.linux();
        match self
            .stat(path)
            .map_err(|error| (error.errno().map(|(_, errno)| errno), error))
        {
            Err((Some(Errno::NoEntry), _)) => Ok(false),
            Err((Some(Errno::Stale | Errno::NotConnected | Errno::Io | Errno::Denied), _)) => {
                Ok(true)
            }
            Err((_, error)) => Err(error),
            Ok(_) if self.settings.unmount.without_test => {
                Ok(linux.mount_at(linux.host(), path).is_some())
            }
            Ok(_) => self.is_mount_point(path),
        }
    }

    /// The table holds resolved paths, so a path with a symlink in it is not there as it stands.
    fn is_in_mount_table(&self, path: &[Name]) -> bool {
        let linux = self.linux();
        linux.mount_at(linux.host(), path).is_some_and(|mount| {
            self.settings.mount_test.resolves_symlinks
                || linux
                    .mount_path(mount)
                    .is_some_and(|listed| *listed == *path)
        })
    }
}
