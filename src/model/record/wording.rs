//! How a release words its messages. None of it changes what happens.

use crate::engine::Span;

/// Filled from the `messages.*` settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wording {
    /// Whether operations name their volume as `(UniqueName: ...)` and not as `(spec.Name: ...)`.
    pub unique_name: bool,
    /// Whether an operation's key is printed as `{volumeName:... podName:... nodeName:...}`.
    pub structured_key: bool,
    pub quoted_error: bool,
    pub wait: WaitText,
    /// Whether a failed NodePublishVolume is introduced by `mounter.SetupAt failed`.
    pub publish_prefix: bool,
    /// Whether the FailedSync event carries the error.
    pub sync_error: bool,
    /// The timer's length, where the line of a forced detach gives it.
    pub force_timer: Option<Span>,
}

/// The text of a mount wait that timed out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WaitText {
    /// `list of unattached/unmounted volumes=[a b]`
    OneList,
    /// `list of unmounted volumes=[a]. list of unattached volumes=[a b]`
    TwoLists,
    /// `unmounted volumes=[a], unattached volumes=[a b]: timed out waiting for the condition`
    Condition,
    /// As the last, with `failed to process volumes=[]`.
    ThreeLists,
    /// As the last, ending in `context deadline exceeded`.
    #[default]
    Deadline,
}
