//! The chain of records that led to a finding.

use super::history::History;
use super::words;
use crate::engine::Time;
use crate::ids::RecordId;
use crate::model::record::{Catalog, Detail, Failure, Outcome, Record, Source, What};

/// A chain runs back through every pod that a workload replaced. Only its end explains anything.
const LINKS_MAX: usize = 40;

/// One record on the way to a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    pub record: RecordId,
    pub at: Time,
    pub source: Source,
    pub text: String,
    /// Whether it only passes word on, so that a short account can skip it.
    pub is_minor: bool,
}

/// The records that led to `last`, oldest first, and whether there were earlier ones.
pub(super) fn chain(history: &History, last: Option<RecordId>) -> (Vec<&Record>, bool) {
    let (mut chain, mut next, mut closed) = (Vec::new(), last, None);
    while let Some(record) = next
        .and_then(|id| history.get(id))
        .filter(|_| chain.len() < LINKS_MAX)
    {
        // A closing record says all that its start did, unless the start was forced.
        let is_told = record.outcome == Some(Outcome::Started) && closed == Some(record.what);
        if !is_told || matches!(record.detail, Detail::Forced { .. }) {
            chain.push(record);
            chain.extend(failed_call(history, record));
        }
        (next, closed) = (record.cause, record.outcome.map(|_| record.what));
    }
    chain.reverse();
    (chain, next.is_some())
}

/// The call whose failure made this operation fail. The attacher's is tied to it only by its subject.
fn failed_call<'a>(history: &'a History, operation: &Record) -> Option<&'a Record> {
    let error = operation
        .error()
        .filter(|_| operation.what.is_operation())?;
    let is_relayed = matches!(operation.what, What::AttachVolume | What::DetachVolume);
    let has_timed_out = matches!(
        **error,
        Failure::AttachTimeout { .. } | Failure::DetachTimeout { .. }
    );
    let is_it = |call: &&Record| {
        call.what.is_call()
            && (
                call.subject.node,
                call.subject.volume.map(|volume| volume.id),
            ) == (
                operation.subject.node,
                operation.subject.volume.map(|volume| volume.id),
            )
            && call
                .error()
                .is_some_and(|own| own.root() == error.root() || has_timed_out)
    };
    let before = &history.records()[..history.records().len() - history.after(operation.id).len()];
    before
        .iter()
        .rev()
        .take_while(|record| is_relayed || Some(record.id) > operation.cause)
        .find(is_it)
}

impl Cause {
    pub(super) fn new(record: &Record, catalog: &Catalog) -> Self {
        let is_minor = match record.what {
            What::PodSeen
            | What::PodScheduled
            | What::PodStopped
            | What::ContainerExited
            | What::AttachmentCreated
            | What::AttachmentUpdated
            | What::AttachmentDeleted
            | What::AttachmentGone
            | What::NodeTainted => true,
            What::PodDeleted => record.source == Source::Timeline,
            _ => {
                record.outcome.is_some()
                    && words::error_of(record).is_none()
                    && !record.what.is_operation()
                    || record.what == What::VerifyControllerAttachedVolume
                        && record.error().is_none()
            }
        };
        let Record { id, at, source, .. } = *record;
        Self {
            record: id,
            at,
            source,
            text: words::brief(record, catalog),
            is_minor,
        }
    }
}
