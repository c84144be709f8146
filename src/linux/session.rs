//! Running a mount program, whose steps name namespaces and handles by number.

use std::collections::BTreeMap;

use super::{Errno, HandleId, LinkTarget, Linux, MACHINE_MOUNTS_MAX, NamespaceId, Op, OpKind};
use crate::ids::{Names, Path};

/// What a program's numbers stand for on one machine.
#[derive(Clone, Debug)]
pub struct Session {
    namespaces: BTreeMap<u32, NamespaceId>,
    handles: BTreeMap<u32, HandleId>,
}

/// Why a step failed. All but [`Errno`](Self::Errno) are mistakes in the program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OpError {
    /// The kernel refused the call.
    #[error(transparent)]
    Errno(#[from] Errno),
    /// [`Op::validate`] refused the step.
    #[error("{0}")]
    Malformed(String),
    #[error(
        "there is no namespace {0}: make it with `unshare` first, and do not use it after `exit`"
    )]
    UnknownNamespace(u32),
    #[error("handle {0} is not open: `close` it once, after an `open` that succeeded")]
    UnknownHandle(u32),
    #[error("namespace {0} exists already: set `new` to another number")]
    NamespaceInUse(u32),
    #[error("handle {0} is open already: set `handle` to another number")]
    HandleInUse(u32),
}

impl Session {
    /// A session in which `host` is namespace 0.
    pub fn new(host: NamespaceId) -> Self {
        Self {
            namespaces: BTreeMap::from([(0, host)]),
            handles: BTreeMap::new(),
        }
    }

    pub fn apply(&mut self, linux: &mut Linux, names: &mut Names, op: &Op) -> Result<(), OpError> {
        op.validate().map_err(OpError::Malformed)?;
        let ns = self
            .namespace(linux, op.ns)
            .ok_or(OpError::UnknownNamespace(op.ns))?;
        let mut parse =
            |text: &Option<String>| Path::parse(text.as_deref().unwrap_or_default(), names);
        let path = parse(&op.path);
        match op.op {
            OpKind::Mkdir => linux.mkdir(ns, &path)?,
            OpKind::Rmdir => linux.rmdir(ns, &path)?,
            OpKind::Unlink => linux.unlink(ns, &path)?,
            OpKind::Create => linux.create(ns, &path)?,
            OpKind::Symlink => {
                let absolute = op
                    .target
                    .as_ref()
                    .is_some_and(|target| target.starts_with('/'));
                linux.symlink(
                    ns,
                    &path,
                    LinkTarget {
                        absolute,
                        path: parse(&op.target),
                    },
                )?;
            }
            OpKind::Rename => linux.rename(ns, &path, &parse(&op.to))?,
            OpKind::Tmpfs => linux.mount_tmpfs(ns, &path).map(drop)?,
            OpKind::Bind => linux
                .bind(ns, &parse(&op.source), &path, op.recursive)
                .map(drop)?,
            OpKind::Propagation => {
                linux.set_propagation(ns, &path, op.mode.expect(VALID), op.recursive)?
            }
            OpKind::Umount => linux.umount(ns, &path, op.lazy)?,
            OpKind::Open => self.open(linux, ns, &path, op.handle.expect(VALID))?,
            OpKind::Close => self.close(linux, op.handle.expect(VALID))?,
            OpKind::Unshare => self.unshare(linux, ns, op.new.expect(VALID))?,
            OpKind::Exit => {
                linux.exit(ns);
                self.namespaces.remove(&op.ns);
            }
        }
        Ok(())
    }

    /// The number by which the program knows a namespace.
    pub fn namespace_number(&self, ns: NamespaceId) -> Option<u32> {
        self.namespaces()
            .find(|&(_, id)| id == ns)
            .map(|(number, _)| number)
    }

    /// The namespaces that the program has not ended, by rising number.
    pub fn namespaces(&self) -> impl Iterator<Item = (u32, NamespaceId)> {
        self.namespaces.iter().map(|(&number, &ns)| (number, ns))
    }

    /// A reboot ends namespaces behind the session's back, so the machine has the last word.
    fn namespace(&self, linux: &Linux, number: u32) -> Option<NamespaceId> {
        self.namespaces
            .get(&number)
            .copied()
            .filter(|&ns| linux.has_namespace(ns))
    }

    fn open(
        &mut self,
        linux: &mut Linux,
        ns: NamespaceId,
        path: &Path,
        number: u32,
    ) -> Result<(), OpError> {
        if self
            .handles
            .get(&number)
            .is_some_and(|&handle| linux.handle_mount(handle).is_some())
        {
            return Err(OpError::HandleInUse(number));
        }
        self.handles.insert(number, linux.open(ns, path)?);
        Ok(())
    }

    fn close(&mut self, linux: &mut Linux, number: u32) -> Result<(), OpError> {
        let closed = self
            .handles
            .remove(&number)
            .and_then(|handle| linux.close(handle).ok());
        closed.ok_or(OpError::UnknownHandle(number))
    }

    fn unshare(&mut self, linux: &mut Linux, ns: NamespaceId, number: u32) -> Result<(), OpError> {
        if self.namespace(linux, number).is_some() {
            return Err(OpError::NamespaceInUse(number));
        }
        if linux.total_mount_count() + linux.mount_count(ns) > MACHINE_MOUNTS_MAX {
            return Err(Errno::NoSpace.into());
        }
        self.namespaces.insert(number, linux.unshare(ns));
        Ok(())
    }
}

const VALID: &str = "a valid op has the fields that its kind needs";
