//! What a reconciler believes of a disk or a share, and how that changes.

use super::{Detail, Record, Source, Subject, What};
use crate::ids::RecordId;

digested! {
    /// What a belief is about.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Fact {
        /// The volume is attached to the node. For a kubelet: it is in the actual state at all.
        Attached,
        /// The node uses it: the controller's `mountedByNode`.
        InUse,
        /// Its device is mounted, which for CSI is staged.
        DeviceMounted,
        /// It is mounted for the record's pod.
        Mounted,
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Belief {
        No,
        Uncertain,
        Yes,
    }
}

/// A change to an actual state of the world whose record is still owed.
#[derive(Clone, Copy, Debug)]
pub struct BeliefChange {
    pub fact: Fact,
    pub from: Belief,
    pub to: Belief,
    pub cause: Option<RecordId>,
}

impl BeliefChange {
    /// None if nothing changes.
    pub fn new(
        fact: Fact,
        from: impl Into<Belief>,
        to: impl Into<Belief>,
        cause: impl Into<Option<RecordId>>,
    ) -> Option<Self> {
        let (from, to) = (from.into(), to.into());
        (from != to).then(|| Self {
            fact,
            from,
            to,
            cause: cause.into(),
        })
    }

    pub fn record(self, source: Source, subject: Subject) -> Record {
        let Self {
            fact,
            from,
            to,
            cause,
        } = self;
        let record = Record::new(source, What::BeliefChanged, subject);
        record
            .detail(Detail::Belief { fact, from, to })
            .because(cause)
    }
}

impl From<bool> for Belief {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl Belief {
    /// It completes "believes that the volume".
    pub fn text(self, fact: Fact) -> String {
        let verb = match self {
            Self::No => "is not",
            Self::Uncertain => "may be",
            Self::Yes => "is",
        };
        let state = match fact {
            Fact::Attached => "attached",
            Fact::InUse => "in use",
            Fact::DeviceMounted => "staged",
            Fact::Mounted => "mounted",
        };
        format!("{verb} {state}")
    }
}
