//! The plugin's work on files and mounts, done inside one node's mount namespace.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsFd;
use std::path::Path;
use std::thread;

use rustix::fs::{AtFlags, CWD, StatxAttributes, StatxFlags, statx};
use rustix::io::Errno;
use rustix::mount::{MountFlags, UnmountFlags};
use rustix::thread::{LinkNameSpaceType, UnshareFlags, move_into_link_name_space, unshare_unsafe};

/// A node's mount namespace.
pub struct Namespace(File);

impl Namespace {
    /// `path` is such as `/proc/PID/ns/mnt`.
    pub fn open(path: &Path) -> io::Result<Self> {
        File::open(path).map(Self)
    }

    /// Does `work` in a thread that has entered the namespace, and ends with the work.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
        let enter_and_work = || {
            // Only a thread with a root and a working directory of its own may change its namespace.
            // SAFETY: the danger of `unshare` lies in `FILES`. Descriptors stay shared under `FS`.
            #[allow(unsafe_code)]
            unsafe { unshare_unsafe(UnshareFlags::FS) }?;
            move_into_link_name_space(self.0.as_fd(), Some(LinkNameSpaceType::Mount))?;
            work()
        };
        thread::scope(|scope| scope.spawn(enter_and_work).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    pub fn is_mounted(&self, target: &str) -> io::Result<bool> {
        self.run(
            || match statx(CWD, target, AtFlags::empty(), StatxFlags::empty()) {
                Err(Errno::NOENT) => Ok(false),
                Err(errno) => Err(errno.into()),
                Ok(status) => {
                    if !status
                        .stx_attributes_mask
                        .contains(StatxAttributes::MOUNT_ROOT)
                    {
                        return Err(io::Error::other("the lab needs Linux 5.8 or later"));
                    }
                    Ok(status.stx_attributes.contains(StatxAttributes::MOUNT_ROOT))
                }
            },
        )
    }

    /// A tmpfs stands in for the disk: a loop device would belong to the whole machine.
    pub fn mount_disk(&self, name: &str, target: &str) -> io::Result<()> {
        self.run(|| {
            fs::create_dir_all(target)?;
            Ok(rustix::mount::mount(
                name,
                target,
                "tmpfs",
                MountFlags::empty(),
                None,
            )?)
        })
    }

    pub fn bind(&self, source: &str, target: &str) -> io::Result<()> {
        self.run(|| {
            fs::create_dir_all(target)?;
            Ok(rustix::mount::mount_bind(source, target)?)
        })
    }

    /// What is not mounted counts as done.
    pub fn unmount(&self, target: &str) -> io::Result<()> {
        if !self.is_mounted(target)? {
            return Ok(());
        }
        self.run(|| Ok(rustix::mount::unmount(target, UnmountFlags::empty())?))
    }

    pub fn remove_dir(&self, path: &str) -> io::Result<()> {
        self.run(|| unless_missing(fs::remove_dir(path)))
    }

    pub fn remove_file(&self, path: &Path) -> io::Result<()> {
        self.run(|| unless_missing(fs::remove_file(path)))
    }
}

fn unless_missing(removal: io::Result<()>) -> io::Result<()> {
    match removal {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    }
}
