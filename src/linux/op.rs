//! One step of a mount program, as a file states it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Propagation, printable};

/// The kernel's `NAME_MAX`, and its `PATH_MAX` less the final NUL.
const NAME_BYTES_MAX: usize = 255;
const PATH_BYTES_MAX: usize = 4095;

/// A system call and its arguments.
///
/// It is one flat struct because serde loses the position of an error inside a tagged enum.
/// [`validate`](Self::validate) checks that the fields suit the call.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a step with `op` and its fields")]
pub struct Op {
    pub op: OpKind,
    /// The number of the namespace that makes the call. The host's is 0.
    #[serde(default)]
    pub ns: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// What `bind` mounts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// Where a `symlink` points, which may be relative.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// The new path of a `rename`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Propagation>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub recursive: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lazy: bool,
    /// A number of the program's choice, which pairs `open` with `close`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handle: Option<u32>,
    /// The number of the namespace that `unshare` makes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum OpKind {
    Mkdir,
    Rmdir,
    Unlink,
    Create,
    Symlink,
    Rename,
    Tmpfs,
    Bind,
    Propagation,
    Umount,
    Open,
    Close,
    Unshare,
    Exit,
}

impl OpKind {
    /// The name that a file uses, the fields that the call needs, and those that it may also have.
    fn signature(
        self,
    ) -> (
        &'static str,
        &'static [&'static str],
        &'static [&'static str],
    ) {
        match self {
            Self::Mkdir => ("mkdir", &["path"], &[]),
            Self::Rmdir => ("rmdir", &["path"], &[]),
            Self::Unlink => ("unlink", &["path"], &[]),
            Self::Create => ("create", &["path"], &[]),
            Self::Symlink => ("symlink", &["path", "target"], &[]),
            Self::Rename => ("rename", &["path", "to"], &[]),
            Self::Tmpfs => ("tmpfs", &["path"], &[]),
            Self::Bind => ("bind", &["source", "path"], &["recursive"]),
            Self::Propagation => ("propagation", &["path", "mode"], &["recursive"]),
            Self::Umount => ("umount", &["path"], &["lazy"]),
            Self::Open => ("open", &["path", "handle"], &[]),
            Self::Close => ("close", &["handle"], &[]),
            Self::Unshare => ("unshare", &["new"], &[]),
            Self::Exit => ("exit", &[], &[]),
        }
    }
}

impl Op {
    /// A call in the host's namespace, with no arguments yet.
    pub fn new(op: OpKind) -> Self {
        Self {
            op,
            ns: 0,
            path: None,
            source: None,
            target: None,
            to: None,
            mode: None,
            recursive: false,
            lazy: false,
            handle: None,
            new: None,
        }
    }

    /// Says what is wrong with the fields, and how to put it right. Paths must be absolute by now,
    /// so expand any placeholders with [`map_paths`](Self::map_paths) first.
    pub fn validate(&self) -> Result<(), String> {
        let (name, required, optional) = self.op.signature();
        for (field, is_given) in self.fields() {
            if !is_given && required.contains(&field) {
                return Err(format!("`{name}` needs `{field}`: add it"));
            }
            if is_given && !required.contains(&field) && !optional.contains(&field) {
                let known = [&["ns"], required, optional].concat().join("`, `");
                return Err(format!(
                    "`{name}` takes no `{field}`: remove it (its fields are `{known}`)"
                ));
            }
        }
        let paths = [
            ("path", &self.path),
            ("source", &self.source),
            ("to", &self.to),
            ("target", &self.target),
        ];
        for (field, text) in paths {
            text.as_deref()
                .map_or(Ok(()), |text| validate_path(field, text))?;
        }
        match self.op {
            OpKind::Exit if self.ns == 0 => Err(
                "namespace 0 is the host's and never ends: set `ns` to one that `unshare` made"
                    .to_owned(),
            ),
            OpKind::Unshare if self.new == Some(0) => {
                Err("namespace 0 is the host's: set `new` to another number".to_owned())
            }
            _ => Ok(()),
        }
    }

    /// The same call with `path`, `source`, `target` and `to` passed through `f`.
    pub fn map_paths<E>(&self, mut f: impl FnMut(&str) -> Result<String, E>) -> Result<Op, E> {
        let mut map = |text: &Option<String>| text.as_deref().map(&mut f).transpose();
        Ok(Self {
            path: map(&self.path)?,
            source: map(&self.source)?,
            target: map(&self.target)?,
            to: map(&self.to)?,
            ..*self
        })
    }

    fn fields(&self) -> [(&'static str, bool); 9] {
        [
            ("path", self.path.is_some()),
            ("source", self.source.is_some()),
            ("target", self.target.is_some()),
            ("to", self.to.is_some()),
            ("mode", self.mode.is_some()),
            ("recursive", self.recursive),
            ("lazy", self.lazy),
            ("handle", self.handle.is_some()),
            ("new", self.new.is_some()),
        ]
    }
}

fn validate_path(field: &str, text: &str) -> Result<(), String> {
    if text.len() > PATH_BYTES_MAX || text.split('/').any(|name| name.len() > NAME_BYTES_MAX) {
        return Err(format!(
            "`{field}` is too long: keep it to {PATH_BYTES_MAX} bytes, and each name to {NAME_BYTES_MAX}"
        ));
    }
    if text.contains('\0') {
        return Err(format!(
            "`{field}` holds a NUL character, which no path can: remove it"
        ));
    }
    if field != "target" && !text.starts_with('/') {
        return Err(format!(
            "`{field}` is {text:?}, which is not absolute: start it with `/`"
        ));
    }
    Ok(())
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.ns != 0 {
            write!(f, "[ns {}] ", self.ns)?;
        }
        let r = if self.recursive { "r" } else { "" };
        match (self.op, self.mode) {
            (OpKind::Symlink, _) => f.write_str("ln -s"),
            (OpKind::Tmpfs, _) => f.write_str("mount -t tmpfs tmpfs"),
            (OpKind::Bind, _) => write!(f, "mount --{r}bind"),
            (OpKind::Propagation, Some(Propagation::Shared)) => write!(f, "mount --make-{r}shared"),
            (OpKind::Propagation, Some(Propagation::Slave)) => write!(f, "mount --make-{r}slave"),
            (OpKind::Propagation, Some(Propagation::Private)) => {
                write!(f, "mount --make-{r}private")
            }
            (OpKind::Umount, _) if self.lazy => f.write_str("umount -l"),
            (kind, _) => f.write_str(kind.signature().0),
        }?;
        for text in [&self.source, &self.target, &self.path, &self.to]
            .into_iter()
            .flatten()
        {
            if text.is_empty() || text.contains([' ', '"', '\\']) {
                write!(f, " {text:?}")?;
            } else {
                write!(f, " {}", printable(text))?;
            }
        }
        self.handle
            .map_or(Ok(()), |handle| write!(f, " (handle {handle})"))?;
        self.new.map_or(Ok(()), |new| write!(f, " (new ns {new})"))
    }
}
