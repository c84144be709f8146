//! Fixes written in Rust, through the public surface alone.

use std::time::Duration;

use volsim::{
    BusyUnmountDecision, BusyUnmountPolicy, BusyUnmountQuestion, DetachDecision, DetachPolicy,
    DetachQuestion, FindingKind, Model, Options, RetryPolicy, RetryQuestion, Scenario,
};

fn model(name: &str, options: Options) -> Model {
    Scenario::load(name).unwrap().model(&options).unwrap()
}

#[test]
fn policies_that_keep_their_defaults_change_nothing() {
    struct Upstream;
    impl RetryPolicy for Upstream {}
    impl DetachPolicy for Upstream {}
    impl BusyUnmountPolicy for Upstream {}

    let plain = model("force-detach-healthy-node", Options::new());
    let wrapped = plain
        .clone()
        .with_retry_policy(Upstream)
        .with_detach_policy(Upstream)
        .with_busy_unmount_policy(Upstream);
    assert_eq!(plain.run(7), wrapped.run(7));
    let comparison = volsim::compare(("plain", &plain), &[("wrapped", &wrapped)], 20);
    let json: serde_json::Value = serde_json::from_str(&comparison.to_json()).unwrap();
    assert_eq!(json["variants"][1]["findings"]["DetachedWhileMounted"], 20);
    assert!(
        comparison.to_string().contains("no difference shown"),
        "{comparison}"
    );
}

#[test]
fn a_retry_policy_sets_the_delay() {
    struct Steady;
    impl RetryPolicy for Steady {
        fn delay(&self, _: &RetryQuestion) -> Duration {
            Duration::from_secs(1)
        }
    }

    let plain = model("backoff-outlasts-attach", Options::new());
    let started = |model: &Model| model.run(1).pods[0].running.unwrap().as_secs();
    assert!(started(&plain) > 120 && started(&plain.with_retry_policy(Steady)) < 80);
}

#[test]
fn a_detach_policy_is_asked_again_when_its_wait_ends() {
    struct Impatient;
    impl DetachPolicy for Impatient {
        fn decide(&self, question: &DetachQuestion) -> DetachDecision {
            let limit = Duration::from_secs(30);
            if question.waited > limit {
                DetachDecision::Force
            } else {
                DetachDecision::WaitUntil(limit)
            }
        }
    }

    let outcome = model(
        "dead-node-statefulset",
        Options::new().variant("force-delete"),
    )
    .with_detach_policy(Impatient)
    .run(1);
    assert!(
        (630..660).contains(&outcome.pods[1].running.unwrap().as_secs()),
        "{outcome:?}"
    );
}

#[test]
fn a_lazy_unmount_frees_the_pod_and_the_disk_leaves_while_it_is_open() {
    struct Lazy;
    impl BusyUnmountPolicy for Lazy {
        fn decide(&self, question: &BusyUnmountQuestion) -> BusyUnmountDecision {
            assert!(question.persistent && question.open_files == 1);
            BusyUnmountDecision::Lazy
        }
    }

    let outcome = model(
        "force-detach-healthy-node",
        Options::new().variant("upstream-fix"),
    )
    .with_busy_unmount_policy(Lazy)
    .run(1);
    assert_eq!(outcome.pods[0].status, "Gone");
    assert_eq!(
        outcome
            .findings
            .iter()
            .map(|finding| finding.kind)
            .collect::<Vec<_>>(),
        [FindingKind::DetachedWhileMounted]
    );
}
