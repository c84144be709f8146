//! What the differential test cannot reach: old kernels, sick filesystems, Go's wrappers, and memory.

mod behaviour;
mod invariants;

use super::{BusyRule, FsId, FsInfo, Linux, NamespaceId};
use crate::ids::{Name, Names, Path};

const DISK: FsInfo = FsInfo {
    fs_type: Name::EXT4,
    source: Name::ROOT_DEVICE,
    tag: Some(7),
};

/// A machine, its host namespace, and a maker of paths whose names are single letters or dots.
fn machine(rule: BusyRule) -> (Linux, NamespaceId, impl Fn(&str) -> Path) {
    let linux = Linux::new(rule, DISK);
    let (host, names) = (linux.host(), letters());
    let path = move |text: &str| {
        text.split('/')
            .filter(|name| !name.is_empty())
            .map(|name| names.find(name).unwrap())
            .collect()
    };
    (linux, host, path)
}

fn letters() -> Names {
    let mut names = Names::new();
    for letter in 'a'..='z' {
        names.intern_fmt(format_args!("{letter}"));
    }
    names
}

/// Makes a directory in the host's namespace and mounts a new disk on it.
fn mount_disk(linux: &mut Linux, path: &[Name]) -> FsId {
    let fs = linux.new_filesystem(DISK);
    linux.mkdir_all(linux.host(), path).unwrap();
    linux.mount(linux.host(), fs, path).unwrap();
    fs
}
