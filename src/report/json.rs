//! `run --format json`.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::analysis::checks::Finding;
use crate::analysis::explain::{Delay, End, Explanation, Timer, Wait};
use crate::engine::Time;
use crate::ids::NodeId;
use crate::model::cluster::Cluster;
use crate::model::record::Catalog;
use crate::study::drill::{Stage, identity};
use crate::study::run::Run;

pub const FORMAT_VERSION: u32 = 1;

pub fn run(run: &Run) -> Value {
    let (finished, cluster, catalog) = (&run.finished, &run.finished.cluster, run.catalog());
    let pods = finished.pods().into_iter().map(|pod| {
        json!({
            "name": pod.name, "namespace": pod.namespace, "node": pod.node, "status": pod.status,
            "created": seconds(pod.created), "running": seconds(pod.running),
            "deleted": seconds(pod.deleted), "gone": seconds(pod.gone), "restarts": pod.restarts,
        })
    });
    let mut value = json!({
        "formatVersion": FORMAT_VERSION,
        "scenario": run.resolved.name,
        "variant": run.resolved.variant,
        "seed": run.resolved.seed,
        "digest": finished.digest().to_string(),
        "events": finished.events,
        "endedAt": cluster.env.now().seconds(),
        "cutShort": finished.limit.is_some(),
        "warnings": run.resolved.warnings.iter().cloned().chain(run.warnings()).collect::<Value>(),
        "findings": findings(run).map(|(_, finding)| finding).collect::<Value>(),
        "waits": run.waits.iter().map(|own| wait(own, cluster)).collect::<Value>(),
    });
    // The macro would copy these, and they can be large.
    value["delays"] = run.delays.iter().map(|own| delay(own, catalog)).collect();
    value["rules"] = run.resolved.rules().collect();
    value["pods"] = pods.collect();
    value["nodes"] = catalog.nodes.ids().map(|id| node(id, cluster)).collect();
    value["metrics"] = metrics(run);
    value
}

/// The base's run, with the findings of every stage.
pub fn drill(base: &Run, stages: &[Stage]) -> Value {
    let (mut seen, mut all) = (BTreeSet::new(), Vec::new());
    for example in stages.iter().flat_map(|stage| &stage.examples) {
        let before = seen.clone();
        for (finding, mut value) in findings(example) {
            let identity = identity(finding, example.catalog());
            if !before.contains(&identity) {
                value["stage"] = example.resolved.variant.as_str().into();
                value["seed"] = example.resolved.seed.into();
                all.push(value);
                seen.insert(identity);
            }
        }
    }
    let stage = |stage: &Stage| {
        json!({
            "name": stage.name, "seeds": stage.seeds, "seedsFailed": stage.seeds_failed,
            "seedsCutShort": stage.seeds_cut_short, "kinds": stage.kinds, "warnings": stage.warnings,
            "stalls": Vec::from_iter(stage.stalls.iter().map(|kind| kind.name())),
        })
    };
    let mut value = run(base);
    value["findings"] = all.into();
    value["stages"] = stages.iter().map(stage).collect();
    if stages.iter().any(|stage| stage.seeds_cut_short > 0) {
        value["cutShort"] = true.into();
    }
    value
}

fn findings(run: &Run) -> impl Iterator<Item = (&Finding, Value)> {
    let all = run.finished.findings.iter().enumerate();
    all.map(|(position, own)| {
        (
            own,
            finding(own, run.explanations.get(position), run.catalog()),
        )
    })
}

fn finding(finding: &Finding, explanation: Option<&Explanation>, catalog: &Catalog) -> Value {
    let subject = finding.subject;
    let explanation = explanation.map(|explanation| {
        let causes = explanation.causes.iter().map(|cause| {
            json!({"id": cause.record.0, "t": cause.at.seconds(), "source": cause.source.name(), "text": cause.text})
        });
        json!({"causes": causes.collect::<Value>(), "facts": explanation.facts})
    });
    json!({
        "kind": finding.kind,
        "at": finding.at.seconds(),
        "node": subject.node.map(|node| catalog.node_name(node)),
        "pod": subject.pod.map(|pod| catalog.pod_name(pod)),
        "volume": subject.volume.map(|volume| catalog.text(volume.name)),
        "message": finding.message,
        "explanation": explanation,
    })
}

fn wait(wait: &Wait, cluster: &Cluster) -> Value {
    let catalog = &cluster.env.catalog;
    let timer = |timer: Timer| json!({"kind": timer.kind.name(), "at": timer.at.seconds()});
    let links = wait
        .links
        .iter()
        .map(|link| json!({"waitsFor": link.waits_for, "owner": link.owner, "timer": link.timer.map(timer)}));
    let (ends, due) = match wait.end {
        End::InProgress => ("inProgress", None),
        End::Timer(own) => ("timer", Some(timer(own))),
        End::Operator { .. } => ("operator", None),
        End::Deadlock => ("deadlock", None),
        End::Unknown => ("unknown", None),
    };
    json!({
        "pod": catalog.pod_name(wait.pod),
        "namespace": catalog.text(catalog.pods[wait.pod].namespace),
        "status": cluster.api.pod(wait.pod).map(|pod| pod.status_word()),
        "chain": links.collect::<Value>(),
        "ends": ends,
        "timer": due,
        "message": wait.end.to_string(),
    })
}

fn delay(delay: &Delay, catalog: &Catalog) -> Value {
    json!({
        "pod": catalog.pod_name(delay.pod),
        "namespace": catalog.text(catalog.pods[delay.pod].namespace),
        "from": delay.from.seconds(),
        "until": delay.until.seconds(),
        "message": delay.message,
    })
}

fn node(id: NodeId, cluster: &Cluster) -> Value {
    let (catalog, linux) = (&cluster.env.catalog, &cluster.machines[id].linux);
    let mut attached: Vec<_> = cluster
        .storage
        .links()
        .on_node(id)
        .iter()
        .map(|&volume| catalog.volume_name(volume))
        .collect();
    attached.sort_unstable();
    json!({
        "name": catalog.node_name(id),
        "state": node_state(id, cluster),
        "hostMounts": linux.mount_paths(linux.host()).len(),
        "attached": attached,
    })
}

fn node_state(id: NodeId, cluster: &Cluster) -> &'static str {
    match cluster.api.node(id) {
        None if cluster.api.last_heartbeat(&cluster.env.clock, id) == Time::START
            && !cluster.machines[id].is_powered() =>
        {
            "NotJoined"
        }
        None => "Deleted",
        Some(_) if !cluster.machines[id].is_powered() => "PoweredOff",
        Some(node) if node.is_ready() => "Ready",
        Some(_) => "NotReady",
    }
}

fn metrics(run: &Run) -> Value {
    let env = &run.finished.cluster.env;
    let operations = run.operations.iter().map(|attempts| {
        (
            attempts.what.name().to_owned(),
            json!({"started": attempts.started, "failed": attempts.failed}),
        )
    });
    json!({
        "records": env.record_count(),
        "apiReads": env.costs.total().api_reads,
        "apiWrites": env.costs.total().api_writes,
        "cloudCalls": env.costs.total().cloud_calls,
        "loopPasses": env.costs.total().loop_passes,
        "entriesScanned": env.costs.total().entries_scanned,
        "quietRemounts": env.costs.quiet_remounts,
        "operations": operations.collect::<Map<_, _>>(),
    })
}

fn seconds(time: Option<Time>) -> Option<f64> {
    time.map(Time::seconds)
}
