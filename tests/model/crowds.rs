//! The short cuts for many pods on one share, and for many that fit nowhere, change no record. `--poll` takes none.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use volsim::internal::simulation::{Mode, run};

use super::resolve;

const SHARE: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  replicas: 24
  template:
    spec:
      containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: shared}
provisioner: share.example.com
allowVolumeExpansion: true
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {storageClassName: shared, accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}
";

const ON_SHARE: [&str; 10] = [
    "delete, object: 'pod/app-*', every: 300ms, repeat: 6",
    "scale, object: deployment/app, replicas: 0",
    "scale, object: deployment/app, replicas: 30",
    "rolloutRestart, object: deployment/app",
    "restart, process: kubelet, node: node-0",
    "reboot, node: node-0",
    "fault, call: NodePublishVolume, result: error, times: 3",
    "fault, call: NodePublishVolume, result: timeout, takesEffect: true, times: 1",
    "fault, call: NodeUnpublishVolume, result: error, times: 3",
    "apply, manifest: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: \
     {storageClassName: shared, accessModes: [ReadWriteMany], resources: {requests: {storage: 2Gi}}}}",
];

const TOO_MANY_DISKS: &str = "
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: app}
spec:
  replicas: 16
  podManagementPolicy: Parallel
  template: {spec: {containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
";

const ON_NODES: [&str; 7] = [
    "delete, object: 'pod/app-*', every: 700ms, repeat: 4",
    "scale, object: statefulset/app, replicas: 24",
    "cordon, node: 'node-*'",
    "uncordon, node: 'node-*'",
    "drain, node: 'node-*'",
    "powerOff, node: 'node-*'",
    "delete, object: node/node-2",
];

fn timeline(actions: &'static [&'static str]) -> impl Strategy<Value = String> {
    let step = (0..60_u32, prop::sample::select(actions))
        .prop_map(|(at, action)| format!("{{at: {at}s, do: {action}}}"));
    prop::collection::vec(step, 0..6).prop_map(|steps| steps.join(", "))
}

fn assert_polling_agrees(spec: &str, manifests: &str, seed: u64) {
    let plan = resolve(spec, manifests).plan;
    let [fast, polled] =
        [false, true].map(|poll| run(&plan, Mode { seed, poll }, &mut ()).digest());
    assert_eq!(fast, polled, "{spec}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 30, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn pods_that_share_a_volume(seed: u64, minor in 18..=36_u32, attaches: bool, steps in timeline(&ON_SHARE)) {
        let storage = if attaches { "ebs" } else { "nfs" };
        let spec = format!("duration: 3m, kubernetes: '1.{minor}', storage: {storage}, nodes: [{{name: node, count: 1}}], timeline: [{steps}]");
        assert_polling_agrees(&spec, SHARE, seed);
    }

    #[test]
    fn pods_that_fit_nowhere(seed: u64, minor in 18..=36_u32, steps in timeline(&ON_NODES)) {
        let spec = format!("duration: 2m, kubernetes: '1.{minor}', nodes: [{{name: node, count: 4, attachLimit: 2}}], timeline: [{steps}]");
        assert_polling_agrees(&spec, TOO_MANY_DISKS, seed);
    }
}
