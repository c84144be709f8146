use std::sync::Arc;

use super::*;
use crate::engine::Address;
use crate::ids::{NodeId, PodId};
use crate::model::api::{Node, Readiness, Taint, TaintEffect};
use crate::model::controllers::attach_detach::AttachState;
use crate::model::env::{AccessModes, Env, Process};
use crate::model::record::{Plugin, VolumeLabel};
use crate::testing::{CAUSE, at, empty_env, settings};

const OLD: Pair = Pair {
    volume: VolumeId(0),
    node: NodeId(0),
};
const NEW: Pair = Pair {
    node: NodeId(1),
    ..OLD
};
const UNTIL_UNMOUNTED: Decision = Decision::Wait(WaitReason::InUse { until: None });
const TIMED_OUT: Decision = Decision::Detach {
    force: Some(Force::Timeout),
};

/// A controller that has wanted to detach a disk from its old node since time 0.
struct Controller {
    settings: Arc<Settings>,
    env: Env,
    desired: DesiredStateOfWorld,
    actual: ActualStateOfWorld,
    pending: OperationTable<VolumeId>,
    caches: Caches,
    executor: OperationExecutor,
    volumes: IdVec<VolumeId, Volume>,
}

impl Controller {
    fn new(set: &[(&str, &str)], node: Node) -> Self {
        let settings = settings("1.36", set);
        let label = VolumeLabel {
            is_block: false,
            name: Name::EMPTY,
            plugin: Plugin::Csi,
            driver: Name::EMPTY,
            handle: Name::EMPTY,
            address: Address(0),
        };
        let volume = Volume {
            label,
            modes: AccessModes::READ_WRITE_ONCE,
            has_fs_type: true,
            sidecars: Arc::new(settings.sidecars()),
            shareable: false,
            inline: false,
            read_only: false,
            same_as: None,
            host_path: None,
            storage: settings.storage.clone().into(),
        };
        let mut actual = ActualStateOfWorld::default();
        let controller = &settings.controller;
        actual.add_volume_node(OLD, AttachState::Attached, Some(&node), controller, CAUSE);
        actual.set_volume_mounted_by_node(OLD, &node, controller);
        actual.set_detach_request_time(OLD, Time::START);
        let mut caches = Caches::default();
        caches.set_node(OLD.node, Some(node));
        Self {
            pending: OperationTable::new(settings.clone()),
            settings,
            env: empty_env(),
            desired: DesiredStateOfWorld::default(),
            actual,
            caches,
            executor: OperationExecutor::default(),
            volumes: [volume].into_iter().collect(),
        }
    }

    fn want(&mut self, pair: Pair) {
        self.desired.add_node(pair.node);
        self.desired.add_pod(PodId(0), pair, CAUSE);
    }

    fn beliefs(&self, now: Time) -> Beliefs<'_> {
        Beliefs {
            now,
            desired: &self.desired,
            actual: &self.actual,
            pending: &self.pending,
            caches: &self.caches,
            volumes: &self.volumes,
            executor: &self.executor,
            decider: self.env.decider(Process::Controller),
        }
    }

    fn detach(&self, seconds: u64) -> Decision {
        detach_volume(OLD, &self.beliefs(at(seconds)), &self.settings)
    }

    fn attach(&self) -> Decision {
        attach_desired_volume(NEW, &self.beliefs(Time::START), &self.settings)
    }
}

fn using(ready: Readiness) -> Node {
    Node {
        ready,
        volumes_in_use: smallvec::smallvec![OLD.volume],
        ..Node::default()
    }
}

#[test]
fn a_volume_that_its_node_has_let_go_is_detached_after_a_live_check() {
    let mut controller = Controller::new(&[], Node::default());
    assert_eq!(controller.detach(0), Decision::Detach { force: None });
    controller.want(OLD);
    assert_eq!(controller.detach(0), Decision::Nothing);
}

#[test]
fn the_timer_takes_a_volume_from_a_node_only_where_the_policy_lets_it() {
    let until_deadline = Decision::Wait(WaitReason::InUse {
        until: Some(at(360)),
    });
    for (policy, ready, forces) in [
        ("always", Readiness::True, true),
        ("unhealthy", Readiness::True, false),
        ("unhealthy", Readiness::Unknown, true),
        ("never", Readiness::Unknown, false),
    ] {
        let controller = Controller::new(&[("forceDetach.policy", policy)], using(ready));
        let expected = if forces {
            [until_deadline, TIMED_OUT]
        } else {
            [UNTIL_UNMOUNTED; 2]
        };
        assert_eq!(
            [controller.detach(360), controller.detach(361)],
            expected,
            "{policy}, {ready:?}"
        );
    }
}

#[test]
fn once_the_timer_is_out_even_a_safe_detach_counts_as_forced() {
    assert_eq!(Controller::new(&[], Node::default()).detach(361), TIMED_OUT);
}

#[test]
fn the_out_of_service_taint_needs_no_timer() {
    let taint = Taint {
        key: Name::TAINT_OUT_OF_SERVICE,
        value: Name::EMPTY,
        effect: TaintEffect::NoExecute,
    };
    let node = Node {
        taints: vec![(taint, Time::START)],
        ..using(Readiness::True)
    };
    let controller = Controller::new(&[("forceDetach.policy", "never")], node);
    assert_eq!(
        controller.detach(0),
        Decision::Detach {
            force: Some(Force::OutOfService)
        }
    );
}

#[test]
fn only_a_certain_attachment_of_a_single_node_volume_keeps_another_node_waiting() {
    let mut controller = Controller::new(&[], Node::default());
    controller.want(NEW);
    assert_eq!(
        controller.attach(),
        Decision::Wait(WaitReason::MultiAttach { node: OLD.node })
    );
    controller.volumes[OLD.volume].modes = AccessModes::READ_WRITE_MANY;
    assert_eq!(controller.attach(), Decision::Attach);
    controller.volumes[OLD.volume].modes = AccessModes::READ_WRITE_ONCE;
    let settings = &controller.settings.controller;
    controller
        .actual
        .add_volume_node(OLD, AttachState::Uncertain, None, settings, CAUSE);
    assert_eq!(controller.attach(), Decision::Attach);
}

#[test]
fn a_detach_holds_the_key_of_other_nodes_only_if_the_volume_has_a_spec() {
    for has_spec in [true, false] {
        let mut controller = Controller::new(&[], Node::default());
        controller.actual.set_has_spec(OLD.volume, has_spec);
        let key = operation_key(
            OLD,
            What::DetachVolume,
            &controller.beliefs(Time::START),
            &controller.settings,
        );
        assert_eq!(key.node.is_none(), has_spec);
        controller
            .pending
            .start(Time::START, key, What::DetachVolume);
        let running = WaitReason::OperationPending {
            operation: What::DetachVolume,
            running: What::DetachVolume,
        };
        assert_eq!(controller.detach(0), Decision::Wait(running));
    }
}
