//! What one run came to.

use std::time::Duration;

use crate::engine::Time;
use crate::model::record::FindingKind;
use crate::scenario::PodFacts;
use crate::simulation::Finished;

/// What one run came to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// A hash of all records. Equal runs have equal digests.
    pub digest: String,
    /// In the order in which they began.
    pub findings: Vec<Finding>,
    /// One for each pod UID, in order of creation.
    pub pods: Vec<Pod>,
    /// What the files and the run gave rise to, such as a step that never fired.
    pub warnings: Vec<String>,
    /// Whether a limit ended the run early. Its findings are then incomplete.
    pub cut_short: bool,
}

/// Something that is wrong with the simulated cluster.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What is wrong.
    pub kind: FindingKind,
    /// When it began, from the start of the run.
    pub at: Duration,
    /// The node that it is about.
    pub node: Option<String>,
    /// The pod that it is about.
    pub pod: Option<String>,
    /// The PersistentVolume's name, or else the volume's name in the pod.
    pub volume: Option<String>,
    /// A sentence for people. Its wording may change.
    pub message: String,
}

/// What became of one pod. Times are from the start of the run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pod {
    /// A replacement may have the same name.
    pub name: String,
    /// Its namespace.
    pub namespace: String,
    /// None if it was never scheduled.
    pub node: Option<String>,
    /// At the end of the run: `Gone`, or the word that kubectl prints.
    pub status: String,
    /// When its object was made.
    pub created: Duration,
    /// When its status first showed it ready.
    pub running: Option<Duration>,
    /// When its deletion was asked for.
    pub deleted: Option<Duration>,
    /// When its object was removed.
    pub gone: Option<Duration>,
    /// The restarts of its containers.
    pub restarts: u64,
}

impl Outcome {
    pub(super) fn new(finished: &Finished, warnings: &[String]) -> Self {
        Self {
            digest: finished.digest().to_string(),
            findings: findings(finished),
            pods: finished.pods().iter().map(Pod::from_facts).collect(),
            warnings: [warnings, &finished.warnings].concat(),
            cut_short: finished.limit.is_some(),
        }
    }

    /// Whether the run reached its end and nothing was found.
    pub fn is_healthy(&self) -> bool {
        self.findings.is_empty() && !self.cut_short
    }
}

impl Pod {
    fn from_facts(facts: &PodFacts<'_>) -> Self {
        let since_start = |time: Option<Time>| time.map(|time| time.elapsed().into());
        Self {
            name: facts.name.to_owned(),
            namespace: facts.namespace.to_owned(),
            node: facts.node.map(str::to_owned),
            status: facts.status.to_owned(),
            created: since_start(facts.created).unwrap_or_default(),
            running: since_start(facts.running),
            deleted: since_start(facts.deleted),
            gone: since_start(facts.gone),
            restarts: facts.restarts,
        }
    }
}

fn findings(finished: &Finished) -> Vec<Finding> {
    let catalog = &finished.cluster.env.catalog;
    let plain = |finding: &crate::analysis::checks::Finding| Finding {
        kind: finding.kind,
        at: finding.at.elapsed().into(),
        node: finding
            .subject
            .node
            .map(|node| catalog.node_name(node).to_owned()),
        pod: finding
            .subject
            .pod
            .map(|pod| catalog.pod_name(pod).to_owned()),
        volume: finding
            .subject
            .volume
            .map(|volume| catalog.text(volume.name).to_owned()),
        message: finding.message.clone(),
    };
    finished.findings.iter().map(plain).collect()
}
