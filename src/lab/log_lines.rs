//! What a line in the log of a kubelet or of the attach/detach controller tells.
//!
//! The wording has changed between releases, and the phrases here are those that have stayed.

use crate::model::record::{Outcome, Reason, What};

/// The phrases that tell of an attempt. An operation's success is in its `OperationFacts`.
const PHRASES: [(&str, What, Outcome); 21] = {
    use Outcome::{Failed, Ok, Started};
    const VERIFY: What = What::VerifyControllerAttachedVolume;
    [
        ("Error: AttachVolume.", What::AttachVolume, Failed),
        ("Error: DetachVolume", What::DetachVolume, Failed),
        ("Error: VerifyControllerAttachedVolume", VERIFY, Failed),
        ("Error: Volume not attached according to", VERIFY, Failed),
        ("Error: Volume has not been added to", VERIFY, Failed),
        ("Error: MountVolume.", What::MountVolume, Failed),
        ("Error: UnmountVolume.", What::UnmountVolume, Failed),
        ("Error: error cleaning subPath", What::UnmountVolume, Failed),
        ("Error: UnmountDevice", What::UnmountDevice, Failed),
        ("Error: GetDeviceMountRefs", What::UnmountDevice, Failed),
        (".AttachVolume started", What::AttachVolume, Started),
        (".DetachVolume started", What::DetachVolume, Started),
        (".VerifyControllerAttachedVolume started", VERIFY, Started),
        (".MountVolume started", What::MountVolume, Started),
        (".UnmountVolume started", What::UnmountVolume, Started),
        (".UnmountDevice started", What::UnmountDevice, Started),
        ("Creating container in pod", What::StartContainer, Started),
        ("reason=Started ", What::StartContainer, Ok),
        ("reason=Failed ", What::StartContainer, Failed),
        ("Pod terminating with grace", What::StopContainers, Started),
        ("Pod termination stopped all", What::StopContainers, Ok),
    ]
};

/// A line without the quotes, which differ between plain and structured logging.
pub struct Line(String);

impl Line {
    pub fn new(text: &str) -> Self {
        Self(text.replace(['"', '\'', '\\'], ""))
    }

    /// Whether the lab can see this in a log.
    pub fn tells_of(what: What) -> bool {
        PHRASES.iter().any(|(_, own, _)| *own == what)
    }

    pub fn attempt(&self) -> Option<(What, Outcome)> {
        if self.0.contains("remount was requested") {
            return None;
        }
        let successes = PHRASES
            .iter()
            .filter_map(|&(_, what, _)| Some((what.operation()?.succeeded, what, Outcome::Ok)));
        let mut phrases = PHRASES.into_iter().chain(successes);
        let (_, what, outcome) = phrases.find(|(phrase, ..)| self.0.contains(phrase))?;
        // An event repeats what an operation has logged.
        (!what.is_operation() || !self.is_event()).then_some((what, outcome))
    }

    /// The reason of an event about a pod, and the pod as `NAMESPACE/NAME`.
    pub fn event(&self) -> Option<(Reason, String)> {
        if !self.is_event() {
            return None;
        }
        let (reason, pod) = if self.0.contains("kind=Pod ") {
            (self.after("reason=")?, self.after("object=")?.to_owned())
        } else if self.0.contains("{Kind:Pod,") {
            let (namespace, name) = (self.after(" Namespace:")?, self.after(" Name:")?);
            (self.after("reason: ")?, format!("{namespace}/{name}"))
        } else {
            return None;
        };
        let mut reasons = Reason::ALL.iter();
        Some((*reasons.find(|own| own.name() == reason)?, pod))
    }

    /// A PersistentVolume's name, which in the lab is its handle.
    pub fn persistent_volume(&self) -> Option<&str> {
        self.after("^")
    }

    /// A volume's name in its pod.
    pub fn pod_volume(&self) -> Option<&str> {
        self.after("for volume ")
    }

    /// Whether it has this name, and not only as a part of a longer one.
    pub fn names(&self, name: &str) -> bool {
        self.0.match_indices(name).any(|(start, _)| {
            !self.0[..start].ends_with(is_in_name)
                && !self.0[start + name.len()..].starts_with(is_in_name)
        })
    }

    fn is_event(&self) -> bool {
        self.0.contains("Event occurred") || self.0.contains("Event(v1.ObjectReference")
    }

    fn after(&self, mark: &str) -> Option<&str> {
        let (_, rest) = self.0.split_once(mark)?;
        rest.split(|letter| !is_in_name(letter) && letter != '/')
            .next()
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '-' | '.')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_and_structured_lines_tell_the_same() {
        for text in [
            r#"] operationExecutor.MountVolume started for volume "d" (UniqueName: "kubernetes.io/csi/x^d-1") pod "web" (UID: "12-34") "#,
            r#"] "operationExecutor.MountVolume started for volume \"d\" (UniqueName: \"kubernetes.io/csi/x^d-1\") pod \"web\" (UID: \"12-34\") " pod="default/web""#,
        ] {
            let line = Line::new(text);
            assert_eq!(line.attempt(), Some((What::MountVolume, Outcome::Started)));
            assert_eq!(line.persistent_volume(), Some("d-1"));
            assert!(line.names("12-34") && !line.names("12"));
        }
    }

    #[test]
    fn an_event_is_not_a_second_attempt() {
        for text in [
            r#"] "Event occurred" object="default/web" kind="Pod" type="Normal" reason="SuccessfulAttachVolume" message="AttachVolume.Attach succeeded""#,
            r#"] Event(v1.ObjectReference{Kind:"Pod", Namespace:"default", Name:"web", UID:"1"}): type: 'Normal' reason: 'SuccessfulAttachVolume' AttachVolume.Attach succeeded"#,
        ] {
            let line = Line::new(text);
            let event = (Reason::SuccessfulAttachVolume, "default/web".to_owned());
            assert_eq!((line.event(), line.attempt()), (Some(event), None));
        }
    }
}
