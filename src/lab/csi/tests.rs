//! The driver's side of calls. It needs no root, since the controller mounts nothing.

use std::time::Duration;

use super::backend::Change;
use super::*;
use crate::lab::faults::Fault;
use crate::model::env::{Call, Effect};
use crate::model::record::Code;
use crate::scenario::{BASE, Overrides, Scenario};

const SCENARIO: &str = "
apiVersion: volsim/v1
kind: Scenario
metadata: {name: disk}
spec:
  set: {storage.attachTime: 0s, storage.detachTime: 0s, storage.refusalTime: 0s}
  nodes: [{name: a}, {name: b}]
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], csi: {driver: ebs.csi.aws.com, volumeHandle: d}}}
";

/// For a call that gets its answer.
const PATIENT: Duration = Duration::from_secs(600);

fn plan(set: &[(&str, &str)]) -> Arc<Plan> {
    let overrides = Overrides {
        set: set
            .iter()
            .map(|&(key, value)| (key.to_owned(), value.to_owned()))
            .collect(),
        ..Overrides::default()
    };
    let scenario = Scenario::parse("disk", SCENARIO).unwrap();
    scenario.resolve(BASE, &overrides).unwrap().plan
}

struct Nobody;

impl Witness for Nobody {
    fn admits(&self, _: NodeId) -> bool {
        true
    }

    fn see(&self, _: Notice) {}
}

fn driver() -> Driver {
    Driver::new(plan(&[]), 1, Faults::default(), Nobody)
}

fn call(driver: &Driver, change: Change, node: &str, timeout: Duration) {
    let pair = Pair {
        volume: driver.find_volume("d").unwrap(),
        node: driver.find_node(node).unwrap(),
    };
    let _ = driver.call_controller(change, pair, timeout);
}

fn break_one_attach(driver: &Driver, effect: Effect) {
    driver.0.faults.add(Fault {
        call: Call::ControllerPublishVolume,
        node: None,
        volume: None,
        control_plane: None,
        effect,
        times: Some(1),
        until: None,
    });
}

fn outcomes(driver: &Driver) -> Vec<String> {
    driver
        .calls(std::time::Instant::now())
        .into_iter()
        .map(|call| call.outcome.unwrap())
        .collect()
}

#[test]
fn an_attach_that_fails_and_takes_effect_keeps_the_disk_from_other_nodes() {
    let driver = driver();
    break_one_attach(
        &driver,
        Effect::Error {
            code: Code::Internal,
            takes_effect: true,
        },
    );
    call(&driver, Change::Attach, "a", PATIENT);
    call(&driver, Change::Attach, "b", PATIENT);
    call(&driver, Change::Detach, "a", PATIENT);
    call(&driver, Change::Attach, "b", PATIENT);
    assert_eq!(
        outcomes(&driver),
        ["Internal", "FailedPrecondition", "ok", "ok"]
    );
    assert_eq!(driver.attached(driver.find_node("b").unwrap()), ["d"]);
}

#[test]
fn a_timeout_frees_the_lock_and_a_hang_keeps_it() {
    for (effect, next) in [
        (
            Effect::Timeout {
                takes_effect: false,
            },
            "ok",
        ),
        (
            Effect::Hang {
                takes_effect: false,
            },
            "Aborted",
        ),
    ] {
        let driver = driver();
        break_one_attach(&driver, effect);
        call(&driver, Change::Attach, "a", Duration::ZERO);
        call(&driver, Change::Attach, "a", PATIENT);
        assert_eq!(outcomes(&driver), ["timeout", next]);
    }
}

#[test]
fn a_setting_that_the_driver_does_not_follow_is_named() {
    assert_eq!(unsupported(&plan(&[])), [""; 0]);
    assert_eq!(
        unsupported(&plan(&[("storage.releasesDevice", "true")])),
        ["the lab's CSI driver does not follow `storage.releasesDevice`"]
    );
}
