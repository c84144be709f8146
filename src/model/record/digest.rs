//! A hash of a run's records that depends on names and values, never on ids or message text.

use std::fmt;
use std::sync::Arc;

use super::{Catalog, Record, VolumeRef};
use crate::engine::{Address, Span, Time};
use crate::ids::{Name, NodeId, Path, PodId, RecordId, VolumeId, stable_hash};
use crate::linux::Errno;

/// The hash of all records so far. It tells runs apart; it is no defence against forgery.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digest(Address);

impl Digest {
    pub fn add(&mut self, record: &Record, catalog: &Catalog) {
        let Record {
            id: _,
            at,
            source,
            what,
            outcome,
            subject,
            retry_after,
            forced,
            reason,
            cause,
            detail,
        } = record;
        at.feed(self, catalog);
        source.feed(self, catalog);
        what.feed(self, catalog);
        outcome.feed(self, catalog);
        subject.node.feed(self, catalog);
        subject.pod.feed(self, catalog);
        subject.volume.feed(self, catalog);
        retry_after.feed(self, catalog);
        forced.feed(self, catalog);
        reason.feed(self, catalog);
        cause.feed(self, catalog);
        detail.feed(self, catalog);
    }

    pub(super) fn word(&mut self, word: u64) {
        self.0 = self.0.with(word);
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0.0)
    }
}

pub(super) trait Feed {
    fn feed(&self, digest: &mut Digest, catalog: &Catalog);
}

/// Declares enums that enter the digest by the names of their variants, so that adding or
/// reordering variants changes no digest.
macro_rules! digested {
    ($(
        $(#[$meta:meta])*
        pub enum $name:ident {$(
            $(#[$variant_meta:meta])*
            $variant:ident $({ $($field:ident: $type:ty),* $(,)? })?
        ),* $(,)?}
    )*) => {$(
        $(#[$meta])*
        pub enum $name {$(
            $(#[$variant_meta])*
            $variant $({ $($field: $type),* })?
        ),*}

        impl $crate::model::record::digest::Feed for $name {
            fn feed(&self, digest: &mut $crate::model::record::Digest, _catalog: &$crate::model::record::Catalog) {
                match self {$(
                    Self::$variant $({ $($field),* })? => {
                        digest.word(const { $crate::ids::stable_hash(stringify!($variant).as_bytes()) });
                        $($($crate::model::record::digest::Feed::feed($field, digest, _catalog);)*)?
                    }
                )*}
            }
        }
    )*};
}

/// Declares digested enums without fields, which are spelt as their variants are.
macro_rules! named {
    ($(
        $(#[$meta:meta])*
        pub enum $name:ident { $($(#[$variant_meta:meta])* $variant:ident),* $(,)? }
    )*) => {$(
        digested! {
            $(#[$meta])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub enum $name { $($(#[$variant_meta])* $variant),* }
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => stringify!($variant)),* }
            }
        }
    )*};
}

macro_rules! feed_words {
    ($($type:ty => |$value:ident, $catalog:pat_param| $word:expr,)*) => {$(
        impl Feed for $type {
            fn feed(&self, digest: &mut Digest, $catalog: &Catalog) {
                let $value = *self;
                digest.word($word);
            }
        }
    )*};
}

feed_words! {
    bool => |value, _| u64::from(value),
    u32 => |value, _| u64::from(value),
    Span => |span, _| span.nanos(),
    Time => |time, _| time.nanos(),
    RecordId => |id, _| u64::from(id.0.get()),
    Errno => |errno, _| stable_hash(errno.code().as_bytes()),
    Name => |name, catalog| catalog.names.hash(name),
    NodeId => |node, catalog| catalog.nodes[node].address.0,
    PodId => |pod, catalog| catalog.pods[pod].address.0,
    VolumeId => |volume, catalog| catalog.volumes[volume].address.0,
    VolumeRef => |volume, catalog| catalog.names.hash(volume.name),
}

impl<T: Feed> Feed for Option<T> {
    fn feed(&self, digest: &mut Digest, catalog: &Catalog) {
        match self {
            Some(value) => value.feed(digest, catalog),
            None => digest.word(u64::MAX),
        }
    }
}

impl<T: Feed> Feed for [T] {
    fn feed(&self, digest: &mut Digest, catalog: &Catalog) {
        digest.word(self.len() as u64);
        self.iter().for_each(|item| item.feed(digest, catalog));
    }
}

impl<T: Feed> Feed for Vec<T> {
    fn feed(&self, digest: &mut Digest, catalog: &Catalog) {
        self.as_slice().feed(digest, catalog);
    }
}

impl Feed for Path {
    fn feed(&self, digest: &mut Digest, catalog: &Catalog) {
        self[..].feed(digest, catalog);
    }
}

impl<T: Feed> Feed for Arc<T> {
    fn feed(&self, digest: &mut Digest, catalog: &Catalog) {
        T::feed(self, digest, catalog);
    }
}
