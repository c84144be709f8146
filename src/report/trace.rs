//! Traces: a header that is enough to run the scenario again, and then one record on each line.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::record::{Catalog, Record, Sink, What};
use crate::scenario::Resolved;
use crate::simulation::{self, Finished, MODEL_VERSION, Mode};

pub const FORMAT_VERSION: u64 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub format_version: u64,
    pub model_version: u64,
    pub volsim_version: String,
    pub variant: String,
    pub seed: u64,
    /// The number of lines that follow, by which a trace that was cut off is known.
    pub records: u64,
    pub digest: String,
    /// The policies in Rust that the run had. No file holds those.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub policies: Vec<String>,
    /// The Scenario and its manifests, with every setting spelt out.
    pub scenario: Vec<Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    id: u32,
    t: f64,
    source: &'static str,
    what: &'static str,
    outcome: Option<&'static str>,
    node: Option<&'a str>,
    pod: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace: Option<&'a str>,
    volume: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    forced: Option<bool>,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_after: Option<f64>,
    cause: Option<u32>,
}

/// Writes the trace of a run that has finished. The header comes first and counts the records, and no
/// run keeps them all, so the run is made again and streamed.
pub fn write(out: &mut dyn Write, resolved: &Resolved, finished: &Finished) -> io::Result<()> {
    let header = Header {
        format_version: FORMAT_VERSION,
        model_version: MODEL_VERSION,
        volsim_version: env!("CARGO_PKG_VERSION").to_owned(),
        variant: resolved.variant.clone(),
        seed: resolved.seed,
        records: finished.cluster.env.record_count().into(),
        digest: finished.digest().to_string(),
        policies: resolved.plan.fix.policy_names(),
        scenario: resolved.to_documents(),
    };
    writeln!(out, "{}", serde_json::to_string(&header)?)?;
    let mut writer = Writer {
        out,
        result: Ok(()),
    };
    let again = simulation::run(
        &resolved.plan,
        Mode {
            seed: resolved.seed,
            poll: false,
        },
        &mut writer,
    );
    if again.digest() != finished.digest() {
        return Err(io::Error::other(
            "one seed gave two runs; a policy may depend only on its own state, the question and the scene",
        ));
    }
    writer.result
}

/// A record as a trace has it, without the newline.
pub fn line(record: &Record, catalog: &Catalog) -> String {
    let subject = record.subject;
    let line = Line {
        id: record.id.0.get(),
        t: record.at.seconds(),
        source: record.source.name(),
        what: record.what.name(),
        outcome: record.outcome.map(|outcome| outcome.name()),
        node: subject.node.map(|node| catalog.node_name(node)),
        pod: subject.pod.map(|pod| catalog.pod_name(pod)),
        namespace: subject
            .pod
            .map(|pod| catalog.text(catalog.pods[pod].namespace)),
        volume: subject.volume.map(|volume| catalog.text(volume.name)),
        reason: record.reason.map(|reason| reason.name()),
        forced: matches!(record.what, What::DetachVolume | What::PodDeleted)
            .then_some(record.forced),
        message: record.message(catalog),
        retry_after: record.retry_after.map(|delay| delay.seconds()),
        cause: record.cause.map(|cause| cause.0.get()),
    };
    serde_json::to_string(&line).expect("plain data always serializes")
}

struct Writer<'a> {
    out: &'a mut dyn Write,
    result: io::Result<()>,
}

impl Sink for Writer<'_> {
    fn accept(&mut self, record: &Record, catalog: &Catalog) {
        if self.result.is_ok() {
            self.result = writeln!(self.out, "{}", line(record, catalog));
        }
    }
}
