//! What is due to happen that no component's state shows.

use std::collections::BTreeMap;

use crate::engine::Time;
use crate::ids::{NodeId, PodId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Due {
    PowerOn(NodeId),
    Heal(NodeId),
    KubeletStart(NodeId),
    PluginStart(NodeId),
    ControllerStart,
    AttacherStart,
    /// A machine that the cloud reports as stopping has stopped.
    Stopped(NodeId),
    ForceDelete(PodId),
    /// The exit of the container at this position.
    Exit(PodId, usize),
}

/// The earliest time of each. Steps of the timeline that have not begun are not in it.
#[derive(Clone, Debug, Default)]
pub struct Schedule(BTreeMap<Due, Time>);

impl Schedule {
    pub fn add(&mut self, due: Due, at: Time) {
        self.0
            .entry(due)
            .and_modify(|earliest| *earliest = at.min(*earliest))
            .or_insert(at);
    }

    pub fn get(&self, due: Due) -> Option<Time> {
        self.0.get(&due).copied()
    }
}
