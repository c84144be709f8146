//! `volsim explore`: what it rediscovers, and the command as a user meets it.

mod command;
mod rediscovery;
mod schedules;

use volsim::internal::scenario::{BASE, Overrides, Resolved, Scenario};

const HEALTHY: &str = "healthy-statefulset";
/// A bare pod, a Deployment, a DaemonSet and a Job, with and without volumes.
const MIXED: &str = include_str!("mixed.yaml");

fn on_release(scenario: &Scenario, release: &str) -> Resolved {
    let overrides = Overrides {
        kubernetes: Some(release.to_owned()),
        ..Overrides::default()
    };
    scenario.resolve(BASE, &overrides).unwrap()
}
