//! `volsim merge`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use clap::Args;

use super::Failure;
use super::compare::Outputs;

use crate::study::shard::{self, Shard};

pub const EXAMPLES: &str = "\
Example:
  for i in 0 1 2 3; do volsim compare backoff-cap --seeds 10000 --shard $i/4 --out shard-$i.json; done
  volsim merge shard-*.json --format markdown";

/// The longest shard. A file with no end, such as a device, must not fill the memory.
const LINE_MAX: u64 = 1 << 30;

#[derive(Debug, Args)]
pub struct Command {
    /// Files that hold every shard of one `volsim compare`, in any order, or - for stdin
    #[arg(required = true, value_name = "FILES")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
}

impl Command {
    pub fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        self.outputs.check(&self.files)?;
        let mut shards = Vec::new();
        for path in &self.files {
            shards.extend(read(path).map_err(Failure::Input)?);
        }
        let comparison = shard::merge(shards).map_err(Failure::Input)?;
        self.outputs.write(&comparison, &self.files, out)
    }
}

fn read(path: &Path) -> Result<Vec<(String, Shard)>, String> {
    let name = path.display();
    let unreadable = |error: io::Error| format!("{name}: {error}; give a readable file of shards");
    let mut reader: Box<dyn BufRead> = match path.as_os_str() == "-" {
        true => Box::new(io::stdin().lock()),
        false => Box::new(BufReader::new(File::open(path).map_err(unreadable)?)),
    };
    let mut shards = Vec::new();
    for number in 1_u64.. {
        // What does not begin like a shard is not read to its end.
        let Some(&first) = reader.fill_buf().map_err(unreadable)?.first() else {
            break;
        };
        let (mut line, place) = (Vec::new(), format!("{name}:{number}"));
        let room = if first == b'{' { LINE_MAX } else { 1 << 16 };
        reader
            .by_ref()
            .take(room)
            .read_until(b'\n', &mut line)
            .map_err(unreadable)?;
        if line.len() as u64 == LINE_MAX {
            return Err(format!(
                "{place}: a shard may be 1 GiB at most; split the seeds into more shards"
            ));
        }
        // A pod's log has its stderr too.
        let line = String::from_utf8_lossy(line.trim_ascii());
        if !line.is_empty() && !line.starts_with("warning: ") {
            shards.push((
                place.clone(),
                Shard::from_line(&line).map_err(|why| format!("{place}: {why}"))?,
            ));
        }
    }
    if shards.is_empty() {
        Err(format!("{name}: it holds no shard; run that shard again"))
    } else {
        Ok(shards)
    }
}
