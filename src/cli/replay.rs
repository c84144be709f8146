//! `volsim replay`.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use super::{Failure, TextOrJson, output};
use crate::report::json::FORMAT_VERSION;
use crate::report::replay::Replay;
use crate::simulation::MODEL_VERSION;

pub(super) const EXAMPLES: &str = "\
Example:
  volsim run ebs-volume-in-use --seed 7 --trace ebs.jsonl
  volsim replay ebs.jsonl";

#[derive(Debug, Args)]
pub(super) struct Command {
    /// A file that `volsim run --trace` wrote, or - for stdin
    trace: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
}

impl Command {
    pub(super) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let replay = self.replay()?;
        replay
            .limit
            .iter()
            .for_each(|limit| output::warn(&limit.to_string()));
        let written = match self.format {
            TextOrJson::Text => writeln!(out, "{}", output::harmless_lines(&text(&replay))),
            TextOrJson::Json => writeln!(out, "{:#}", json(&replay)),
        };
        if replay.is_identical() {
            Ok(written?)
        } else {
            Err(Failure::Unmet)
        }
    }

    fn replay(&self) -> Result<Replay, Failure> {
        if self.trace.as_os_str() == "-" {
            return Replay::new(io::stdin().lock())
                .map_err(|error| Failure::Input(format!("<stdin>:{error}")));
        }
        let name = self.trace.display();
        let file = File::open(&self.trace).map_err(|error| {
            Failure::Input(format!(
                "{name}: {error}; give a file that `volsim run --trace` wrote"
            ))
        })?;
        Replay::new(BufReader::new(file)).map_err(|error| Failure::Input(format!("{name}:{error}")))
    }
}

fn text(replay: &Replay) -> String {
    let Replay {
        header,
        scenario,
        digest,
        ..
    } = replay;
    let run = format!(
        "{scenario}, variant {}, seed {}",
        header.variant, header.seed
    );
    if replay.is_identical() {
        return format!(
            "identical: {} records of {run}, digest {digest}",
            header.records
        );
    }
    let side = |record: &Option<Value>| {
        record
            .as_ref()
            .map_or("(it has ended)".to_owned(), Value::to_string)
    };
    let what = match &replay.difference {
        Some(difference) => {
            let fields = difference.fields().join(", ");
            format!(
                "record {} differs{}{fields}\n  trace:  {}\n  replay: {}",
                difference.record,
                if fields.is_empty() { "" } else { " in " },
                side(&difference.recorded),
                side(&difference.replayed)
            )
        }
        None => {
            format!(
                "the lines agree, but the trace's digest is {} and the replay's {digest}",
                header.digest
            )
        }
    };
    let why = match header.model_version {
        MODEL_VERSION if *digest == header.digest => format!(
            "The model version is the same ({MODEL_VERSION}), and so is the digest: the records were edited, or another build words them differently."
        ),
        MODEL_VERSION => format!(
            "The model version is the same ({MODEL_VERSION}): the header was edited, or another build wrote it."
        ),
        earlier => format!(
            "The model version changed from {earlier} to {MODEL_VERSION}. volsim {} wrote the trace, and replays it.",
            header.volsim_version
        ),
    };
    format!("diverged: {run}\n{what}\n{why}")
}

fn json(replay: &Replay) -> Value {
    let header = &replay.header;
    let difference = replay.difference.as_ref().map(|own| {
        json!({"record": own.record, "fields": own.fields(), "trace": own.recorded, "replay": own.replayed})
    });
    json!({
        "formatVersion": FORMAT_VERSION,
        "scenario": replay.scenario,
        "variant": header.variant,
        "seed": header.seed,
        "identical": replay.is_identical(),
        "trace": {"modelVersion": header.model_version, "digest": header.digest, "records": header.records},
        "replay": {"modelVersion": MODEL_VERSION, "digest": replay.digest},
        "difference": difference,
    })
}
