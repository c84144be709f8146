//! `volsim diff`.

use std::ffi::OsString;
use std::io::Write;

use clap::Args;

use super::flags::SharedFlags;
use super::sweep::Field;
use super::{Failure, TextOrJson, output};
use crate::engine::Span;
use crate::report::compare::diff_text;
use crate::scenario::Scenario;
use crate::study::diff::diff;

pub const EXAMPLES: &str = "\
Examples:
  volsim diff detach-ownership dead-node.kubelet dead-node.central --seed 412
  volsim diff app.yaml backoff.cap=2m2s backoff.cap=10s --seed 7";

#[derive(Debug, Args)]
#[command(override_usage = "volsim diff [OPTIONS] <SCENARIO>... <A> <B>")]
pub struct Command {
    /// The scenario as for `volsim run`, and then A and B. Each of those is a variant, or KEY=VALUE as in
    /// `volsim compare --sweep`
    #[arg(required = true, value_name = "SCENARIO A B")]
    arguments: Vec<OsString>,
    /// The greatest shift in time that still counts as the same
    #[arg(long, value_name = "D", default_value = "1s")]
    tolerance: Span,
    #[command(flatten)]
    flags: SharedFlags,
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
}

impl Command {
    pub fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let Some((arguments @ [_, ..], [first, second])) = self.arguments.split_last_chunk() else {
            return Err(Failure::Input(
                "give a scenario and two variants: volsim diff SCENARIO A B".to_owned(),
            ));
        };
        let scenario = Scenario::load(arguments)?;
        let field = Field {
            arguments,
            scenario: &scenario,
            flags: &self.flags,
        };
        let sides = [
            field.side(&first.to_string_lossy())?,
            field.side(&second.to_string_lossy())?,
        ];
        output::warn_all(sides.iter().flat_map(|side| &side.resolved.warnings));
        let named = sides
            .each_ref()
            .map(|side| (side.name.as_str(), &side.resolved.plan));
        let diff = diff(named, sides[0].resolved.seed, self.tolerance);
        output::warn_all(&diff.warnings);
        match self.format {
            TextOrJson::Text => Ok(out.write_all(diff_text(&diff).as_bytes())?),
            TextOrJson::Json => Ok(writeln!(out, "{:#}", serde_json::json!(diff))?),
        }
    }
}
