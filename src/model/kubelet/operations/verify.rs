//! VerifyControllerAttachedVolume: a volume comes to count as attached by the controller's word.
//!
//! The kubelet publishes "in use" before it reads "attached", and the controller withdraws
//! "attached" before it reads "in use". So one of them always sees the other.

use super::{Input, Step, StepResult, Wakeup};
use crate::ids::Pair;
use crate::model::clients::About;
use crate::model::env::Call;
use crate::model::kubelet::Context;
use crate::model::kubelet::plugins::Progress;
use crate::model::record::{ApiProblem, Error, Failure, Stage};

#[derive(Clone, Debug)]
pub struct VerifyControllerAttachedVolume {
    pub attachable: bool,
    /// As it was when the reconciler looked.
    pub reported_in_use: bool,
}

impl VerifyControllerAttachedVolume {
    pub(super) fn step(&self, cx: &mut Context, step: &Step, input: Input) -> StepResult {
        self.verify(cx, step, input)
            .map_err(|error| (Stage::Verify, error))
    }

    fn verify(&self, cx: &mut Context, step: &Step, input: Input) -> Result<Progress, Error> {
        if !self.attachable {
            return Ok(Progress::Done);
        }
        if !self.reported_in_use {
            return Err(Failure::NotReportedInUse.into());
        }
        let pair = Pair {
            volume: step.job.volume_id(),
            node: cx.node(),
        };
        let Input::Wakeup(Wakeup::Api(response)) = input else {
            let (at, response) = cx.api().send(Call::GetNode, About::Volume(pair));
            return Ok(step.wait_until(cx, at, Wakeup::Api(response)));
        };
        match cx.api().get_node(response, pair.node)? {
            Some(node) if node.reports_attached(pair.volume) => Ok(Progress::Done),
            Some(_) => Err(Failure::NotAttached.into()),
            None => Err(Failure::Api {
                problem: ApiProblem::NodeMissing,
            }
            .into()),
        }
    }
}
