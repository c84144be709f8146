//! A fix that is no setting, compared with upstream's rule on the same seeds.
//!
//! Upstream takes a disk from an unready node after six minutes, whoever wants it. This policy does
//! that after 90 seconds, but only while a pod on another node waits for the disk.
//!
//!     cargo run --release --example detach_policy

use std::time::Duration;

use volsim::{DetachDecision, DetachPolicy, DetachQuestion, Options, Scenario};

struct OnDemand {
    patience: Duration,
}

impl DetachPolicy for OnDemand {
    fn decide(&self, question: &DetachQuestion) -> DetachDecision {
        if !question.in_use || question.node_ready || question.out_of_service {
            question.upstream
        } else if !question.wanted_elsewhere {
            DetachDecision::Wait
        } else if question.waited > self.patience {
            DetachDecision::Force
        } else {
            DetachDecision::WaitUntil(self.patience)
        }
    }
}

fn main() -> Result<(), volsim::Error> {
    let upstream = Scenario::load("force-detach-policy")?.model(&Options::new())?;
    let on_demand = upstream.clone().with_detach_policy(OnDemand {
        patience: Duration::from_secs(90),
    });
    print!(
        "{}",
        volsim::compare(("upstream", &upstream), &[("on-demand", &on_demand)], 500)
    );
    Ok(())
}
