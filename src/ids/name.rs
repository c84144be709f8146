//! Interned names.

use std::fmt::{self, Write};
use std::sync::{Arc, LazyLock};

use hashbrown::HashTable;

/// A string in a [`Names`] table.
///
/// The order of names is the order in which they were interned. It is fit for a map's keys, and
/// never for anything that a user sees: sort by [`Names::text`] for that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(u32);

macro_rules! well_known {
    ($($constant:ident = $text:literal,)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($constant,)* }

        impl Name {
            $(pub const $constant: Name = Name(Position::$constant as u32);)*
        }

        const WELL_KNOWN: &[&str] = &[$($text,)*];
    };
}

well_known! {
    EMPTY = "",
    DOT = ".",
    DOT_DOT = "..",
    TMPFS = "tmpfs",
    DEFAULT = "default",
    PODS = "pods",
    PLUGINS = "plugins",
    VOLUMES = "volumes",
    VOLUME_DEVICES = "volumeDevices",
    STAGING = "staging",
    PUBLISH = "publish",
    DEV = "dev",
    DATA = "data",
    VOLUME_SUBPATHS = "volume-subpaths",
    READY = "ready",
    MOUNT = "mount",
    MOUNTS = "mounts",
    GLOBALMOUNT = "globalmount",
    VOL_DATA = "vol_data.json",
    DATA_LINK = "..data",
    DATA_LINK_NEW = "..data_tmp",
    KUBERNETES_IO = "kubernetes.io",
    DIR_CONFIG_MAP = "kubernetes.io~configmap",
    DIR_SECRET = "kubernetes.io~secret",
    DIR_PROJECTED = "kubernetes.io~projected",
    DIR_DOWNWARD_API = "kubernetes.io~downward-api",
    DIR_EMPTY_DIR = "kubernetes.io~empty-dir",
    DIR_HOST_PATH = "kubernetes.io~host-path",
    DIR_CSI = "kubernetes.io~csi",
    DIR_AWS_EBS = "kubernetes.io~aws-ebs",
    DIR_GCE_PD = "kubernetes.io~gce-pd",
    DIR_AZURE_DISK = "kubernetes.io~azure-disk",
    DIR_CINDER = "kubernetes.io~cinder",
    DIR_ISCSI = "kubernetes.io~iscsi",
    DIR_RBD = "kubernetes.io~rbd",
    DIR_NFS = "kubernetes.io~nfs",
    DIR_LOCAL = "kubernetes.io~local-volume",
    CSI = "csi",
    PV = "pv",
    EXT4 = "ext4",
    NFS = "nfs4",
    OVERLAY = "overlay",
    ROOT_DEVICE = "/dev/root",
    ROOTFS = "rootfs",
    USER_DATA = "user-data.db",
    TAINT_UNREACHABLE = "node.kubernetes.io/unreachable",
    TAINT_NOT_READY = "node.kubernetes.io/not-ready",
    TAINT_OUT_OF_SERVICE = "node.kubernetes.io/out-of-service",
    TAINT_UNSCHEDULABLE = "node.kubernetes.io/unschedulable",
}

/// The text behind every [`Name`].
///
/// A scenario's names are interned once and [frozen](Names::freeze). A clone of a frozen table
/// shares them, so each run pays only for the names that it makes itself.
#[derive(Clone, Debug)]
pub struct Names {
    shared: Arc<Table>,
    own: Table,
}

impl Names {
    pub fn new() -> Self {
        static FIRST: LazyLock<Names> = LazyLock::new(|| {
            let mut names = Names {
                shared: Arc::default(),
                own: Table::default(),
            };
            for text in WELL_KNOWN {
                names.intern(text);
            }
            names.freeze();
            names
        });
        FIRST.clone()
    }

    pub fn intern(&mut self, text: &str) -> Name {
        self.intern_fmt(format_args!("{text}"))
    }

    /// Interns formatted text, which is written straight into the table.
    pub fn intern_fmt(&mut self, text: fmt::Arguments<'_>) -> Name {
        let start = self.own.text.len();
        self.own
            .text
            .write_fmt(text)
            .expect("writing to a String cannot fail");
        self.intern_tail(start)
    }

    /// Interns `prefix`, the text of `name` and `suffix`, joined.
    pub fn intern_around(&mut self, prefix: &str, name: Name, suffix: fmt::Arguments<'_>) -> Name {
        let start = self.own.text.len();
        self.own.text.push_str(prefix);
        match (name.0 as usize).checked_sub(self.shared.entries.len()) {
            None => self.own.text.push_str(self.shared.text(name.0 as usize)),
            Some(index) => self.own.text.extend_from_within(self.own.range(index)),
        }
        self.own
            .text
            .write_fmt(suffix)
            .expect("writing to a String cannot fail");
        self.intern_tail(start)
    }

    /// The name with this text, if there is one.
    pub fn find(&self, text: &str) -> Option<Name> {
        self.find_hashed(text, stable_hash(text.as_bytes()))
    }

    pub fn text(&self, name: Name) -> &str {
        let (table, index) = self.locate(name);
        table.text(index)
    }

    /// A hash of the name's text, the same in every run and on every machine.
    pub fn hash(&self, name: Name) -> u64 {
        let (table, index) = self.locate(name);
        table.entries[index].hash
    }

    /// Makes every name so far shared between clones.
    pub fn freeze(&mut self) {
        let own = std::mem::take(&mut self.own);
        let shared = Arc::make_mut(&mut self.shared);
        for (index, entry) in own.entries.iter().enumerate() {
            shared.text.push_str(own.text(index));
            shared.close_entry(entry.hash);
        }
    }

    fn intern_tail(&mut self, start: usize) -> Name {
        let text = &self.own.text[start..];
        let hash = stable_hash(text.as_bytes());
        if let Some(name) = self.find_hashed(text, hash) {
            self.own.text.truncate(start);
            return name;
        }
        Name(self.shared.entries.len() as u32 + self.own.close_entry(hash))
    }

    fn find_hashed(&self, text: &str, hash: u64) -> Option<Name> {
        let own = || Some(self.shared.entries.len() as u32 + self.own.find(text, hash)?);
        self.shared.find(text, hash).or_else(own).map(Name)
    }

    fn locate(&self, name: Name) -> (&Table, usize) {
        match (name.0 as usize).checked_sub(self.shared.entries.len()) {
            None => (&self.shared, name.0 as usize),
            Some(index) => (&self.own, index),
        }
    }
}

impl Default for Names {
    fn default() -> Self {
        Self::new()
    }
}

/// Strings laid end to end, with an index by content.
#[derive(Clone, Debug, Default)]
struct Table {
    text: String,
    entries: Vec<Entry>,
    by_hash: HashTable<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    end: usize,
    hash: u64,
}

impl Table {
    fn range(&self, index: usize) -> std::ops::Range<usize> {
        let start = index
            .checked_sub(1)
            .map_or(0, |before| self.entries[before].end);
        start..self.entries[index].end
    }

    fn text(&self, index: usize) -> &str {
        &self.text[self.range(index)]
    }

    fn find(&self, text: &str, hash: u64) -> Option<u32> {
        self.by_hash
            .find(hash, |&index| self.text(index as usize) == text)
            .copied()
    }

    /// Makes an entry of the text written since the last one.
    fn close_entry(&mut self, hash: u64) -> u32 {
        let index = self.entries.len() as u32;
        self.entries.push(Entry {
            end: self.text.len(),
            hash,
        });
        self.by_hash
            .insert_unique(hash, index, |&other| self.entries[other as usize].hash);
        index
    }
}

/// FNV-1a with a final avalanche. Addresses and digests rest on it, so it must never change.
pub const fn stable_hash(mut bytes: &[u8]) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    while let [byte, rest @ ..] = bytes {
        hash = (hash ^ *byte as u64).wrapping_mul(0x0000_0100_0000_01b3);
        bytes = rest;
    }
    let hash = (hash ^ (hash >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93);
    hash ^ (hash >> 32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn well_known_names_have_their_text() {
        let mut names = Names::new();
        assert_eq!(names.text(Name::DOT_DOT), "..");
        assert_eq!(names.intern("kubernetes.io~csi"), Name::DIR_CSI);
    }

    #[test]
    fn a_clone_shares_frozen_names_and_keeps_its_own() {
        let mut scenario = Names::new();
        let certs = scenario.intern("certs");
        scenario.freeze();
        let mut run = scenario.clone();
        let wrapped = run.intern_around("wrapped_", certs, format_args!(""));
        let sibling = run.intern_around("", wrapped, format_args!(".deleting~{}", 7));
        assert_eq!(run.intern("certs"), certs);
        assert_eq!(run.text(sibling), "wrapped_certs.deleting~7");
        assert_eq!(run.find("wrapped_certs"), Some(wrapped));
        assert_eq!(scenario.find("wrapped_certs"), None);
    }

    #[test]
    fn the_hash_depends_on_text_alone() {
        let (mut one, mut other) = (Names::new(), Names::new());
        other.intern("first");
        let (a, b) = (one.intern("web"), other.intern("web"));
        assert_ne!(a, b);
        assert_eq!(one.hash(a), other.hash(b));
    }
}
