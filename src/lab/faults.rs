//! The faults that steps have set. The driver and the proxy both ask here.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::lock;
use crate::ids::{Name, NodeId};
use crate::model::env::{Call, Effect};

#[derive(Clone, Debug)]
pub struct Fault {
    pub call: Call,
    pub node: Option<NodeId>,
    pub volume: Option<Name>,
    /// For a watch: only the control plane's (true) or only the kubelets' (false).
    pub control_plane: Option<bool>,
    pub effect: Effect,
    /// The calls that it has yet to hit, if it ends after some.
    pub times: Option<u32>,
    pub until: Option<Instant>,
}

/// One call, with what a fault may be narrowed to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occasion {
    pub call: Call,
    pub node: Option<NodeId>,
    pub volume: Option<Name>,
    pub control_plane: bool,
}

#[derive(Clone, Default)]
pub struct Faults(Arc<Mutex<Vec<Fault>>>);

impl Faults {
    pub fn add(&self, fault: Fault) {
        lock(&self.0).push(fault);
    }

    /// Ends the faults on `call`, or all of them.
    pub fn clear(&self, call: Option<Call>) {
        lock(&self.0).retain(|fault| call.is_some_and(|call| call != fault.call));
    }

    /// Whether any fault lies on this kind of call.
    pub fn threaten(&self, call: Call) -> bool {
        lock(&self.0).iter().any(|fault| fault.is_on(call))
    }

    /// Uses up one hit of the newest fault that covers the call.
    pub fn hit(&self, occasion: Occasion) -> Option<Effect> {
        let mut faults = lock(&self.0);
        let fault = faults.iter_mut().rfind(|fault| {
            fault.is_on(occasion.call)
                && (fault.node.is_none() || fault.node == occasion.node)
                && (fault.volume.is_none() || fault.volume == occasion.volume)
                && fault.control_plane != Some(!occasion.control_plane)
        })?;
        fault.times = fault.times.map(|times| times - 1);
        Some(fault.effect)
    }
}

impl Fault {
    fn is_on(&self, call: Call) -> bool {
        self.call == call
            && self.times != Some(0)
            && self.until.is_none_or(|until| Instant::now() < until)
    }
}
