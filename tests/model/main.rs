//! The model's behaviour, through the library.

mod cases;
mod choosing;
mod crowds;
mod determinism;
mod incidents;
mod layers;
mod manual;
mod mechanisms;
mod policies;
mod real;
mod rules;
mod status_rounds;

use volsim::internal::model::record::{Outcome, Record, What};
use volsim::internal::scenario::{Overrides, Resolved, Scenario};
use volsim::internal::simulation::{self, Finished, Mode};

const POD: &str = "
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeName: node-a
  containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce]}
";

const STATEFUL_SET: &str = "
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 2
  template:
    spec:
      containers:
        - name: db
          image: db
          volumeMounts: [{name: data, mountPath: /data}, {name: config, mountPath: /etc/db.conf, subPath: db.conf}]
      volumes: [{name: config, configMap: {name: config}}]
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config}
data: {db.conf: x}
";

/// A scenario's text, from the inside of its `spec` in flow style and its manifests.
fn text(spec: &str, manifests: &str) -> String {
    format!(
        "apiVersion: volsim/v1\nkind: Scenario\nmetadata: {{name: test}}\nspec: {{{spec}}}\n---{manifests}"
    )
}

fn resolve(spec: &str, manifests: &str) -> Resolved {
    let scenario = Scenario::parse("test", &text(spec, manifests));
    scenario
        .and_then(|scenario| scenario.resolve("base", &Overrides::default()))
        .unwrap_or_else(|error| panic!("{error}"))
}

/// A finished run with all its records.
struct Run {
    finished: Finished,
    records: Vec<Record>,
}

impl Run {
    fn of(spec: &str, manifests: &str) -> Self {
        let mut records = Vec::new();
        let finished = simulation::run(
            &resolve(spec, manifests).plan,
            Mode {
                seed: 1,
                poll: false,
            },
            &mut records,
        );
        Self { finished, records }
    }

    /// The seconds at which such records came.
    fn times(&self, what: What, outcome: impl Into<Option<Outcome>>) -> Vec<f64> {
        let outcome = outcome.into();
        let matching = self
            .records
            .iter()
            .filter(|record| record.what == what && record.outcome == outcome);
        matching.map(|record| record.at.seconds()).collect()
    }

    fn findings(&self) -> Vec<&'static str> {
        let mut kinds: Vec<_> = self
            .finished
            .findings
            .iter()
            .map(|finding| finding.kind.name())
            .collect();
        kinds.sort_unstable();
        kinds.dedup();
        kinds
    }

    fn statuses(&self) -> Vec<&str> {
        self.finished.pods().iter().map(|pod| pod.status).collect()
    }
}
