//! Why a finding came about.

use super::causes::{self, Cause};
use super::history::History;
use crate::checks::Finding;
use crate::cluster::Cluster;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Explanation {
    /// The records that led to it, oldest first.
    pub causes: Vec<Cause>,
    /// Whether the chain goes further back than this.
    pub is_cut: bool,
    /// What no record says: sentences about the mounts, the disks and the settings.
    pub facts: Vec<String>,
}

impl Explanation {
    pub fn new(cluster: &Cluster, history: &History, finding: &Finding) -> Self {
        let (chain, is_cut) = causes::chain(history, finding.cause);
        let causes = chain.iter().map(|record| Cause::new(record, &cluster.env.catalog)).collect();
        Self { causes, is_cut, facts: Vec::new() }
    }
}
