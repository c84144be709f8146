//! `volsim explore`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use super::search::{self, SearchFlags};
use super::{Failure, TextOrJson, check, output};
use crate::study::explore::Search;
use crate::study::search::{Head, Report, hold_against_earlier};

pub const EXAMPLES: &str = "\
Examples:
  volsim explore healthy-statefulset --seeds 5000 --out found
  volsim explore healthy-statefulset --against handshake.liveCheck=false
  volsim explore healthy-statefulset --save old.json      before a patch to the model
  volsim explore healthy-statefulset --before old.json    and after it";

#[derive(Debug, Args)]
pub struct Command {
    /// How many schedules of faults to try, one for each seed from --seed on
    #[arg(long, value_name = "N", default_value_t = crate::study::explore::SEEDS, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// Keep the result, for another build's --before
    #[arg(long, value_name = "FILE", conflicts_with = "against")]
    save: Option<PathBuf>,
    /// Hold the result against what another build saved of the same search
    #[arg(long, value_name = "FILE", conflicts_with = "against")]
    before: Option<PathBuf>,
    /// Simplify each failure's steps and try them on 100 seeds, even in a large scenario, where that takes minutes
    #[arg(long)]
    thorough: bool,
    #[command(flatten)]
    search: SearchFlags,
}

impl Command {
    pub fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let mut sides = self.search.sides()?;
        sides.inputs.extend(self.before.clone());
        let last = sides.base.seed.checked_add(self.seeds - 1).ok_or_else(|| {
            Failure::Input(format!(
                "--seeds: the seeds would pass {}; start from a lower --seed",
                u64::MAX
            ))
        })?;
        let search = Search {
            sides: sides.named(),
            seeds: sides.base.seed..=last,
            kinds: self.search.faults.clone(),
            is_thorough: self.thorough || self.save.is_some() || self.before.is_some(),
        };
        let before = self.earlier(&Head::new(&sides.base, &search.seeds, &search.kinds))?;
        let inputs = [&sides.inputs[..], self.before.as_slice()].concat();
        let files = output::Files::claim(&[("--save", self.save.as_ref())], &inputs)?;

        let pool = check::pool(self.search.jobs)?;
        let bar = output::progress_bar(
            self.seeds.saturating_mul(search.sides.len() as u64),
            "schedules",
        );
        let report = pool.install(|| search.run(&|schedules| bar.inc(schedules)));
        bar.finish_and_clear();
        let mut report = report?;

        if let Some(path) = &self.save {
            files.write(path, |file| search::write(&report, TextOrJson::Json, file))?;
        }
        if let Some(before) = before {
            hold_against_earlier(&mut report, before, &sides.base)?;
        }
        self.search.deliver(report, out)
    }

    fn earlier(&self, head: &Head) -> Result<Option<Report>, Failure> {
        let Some(path) = &self.before else {
            return Ok(None);
        };
        let report = search::read(path, "volsim explore --save")?;
        let of_verify = report
            .extent
            .as_ref()
            .map(|_| "is of `volsim verify`".to_owned());
        match of_verify.or(report.head.mismatch(head)) {
            Some(why) => Err(Failure::Input(format!(
                "{}: this search {why}; run both builds with one command",
                path.display()
            ))),
            None => Ok(Some(report)),
        }
    }
}
