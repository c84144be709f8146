//! A clone goes on as its original does, unless a chooser steers it.

use volsim::internal::engine::{Latency, Purpose, Span, Time};
use volsim::internal::model::env::{Call, CallSite, Chooser, Crash, Effect, Process, Site};
use volsim::internal::model::record::{Code, FindingKind, Outcome, Record, What};
use volsim::internal::simulation::{Finished, Mode, Simulation};

use super::{POD, resolve};

/// Departs from the undisturbed run in one way.
#[derive(Clone, Copy)]
enum Deviation {
    None,
    SlowestAttach,
    UnstageFails,
    CrashBeforeUnstage,
}

impl Chooser for Deviation {
    fn fork(&self) -> Box<dyn Chooser> {
        Box::new(*self)
    }

    fn latency(&mut self, site: Site, range: Latency, drawn: Span) -> Span {
        match self {
            Self::SlowestAttach if site.purpose == Purpose::new("attach time") => range.max,
            _ => drawn,
        }
    }

    fn outcome(&mut self, site: CallSite, scripted: Option<Effect>) -> Option<Effect> {
        match self {
            Self::UnstageFails if site.call == Call::NodeUnstageVolume => Some(Effect::Error {
                code: Code::Internal,
                takes_effect: false,
            }),
            _ => scripted,
        }
    }

    fn crash_after(&mut self, record: &Record) -> Option<Crash> {
        let is_disk = record.subject.volume?.id.is_some();
        let is_unmounted =
            (record.what, record.outcome) == (What::UnmountVolume, Some(Outcome::Ok));
        (matches!(self, Self::CrashBeforeUnstage) && is_disk && is_unmounted).then_some(Crash {
            process: Process::Kubelet(record.subject.node?),
            down_for: Span::from_secs(1),
        })
    }
}

fn start() -> Simulation {
    let spec = "duration: 15m, set: {storage.attachTime: 1s..9s}, timeline: [{at: 2m, do: delete, object: pod/web}]";
    Simulation::new(resolve(spec, POD).plan, Mode::default())
}

fn fork(simulation: &Simulation, deviation: Deviation) -> (Finished, Vec<Record>) {
    let mut steered = simulation.clone();
    steered.set_chooser(Box::new(deviation));
    let mut records = Vec::new();
    (steered.clone().finish(&mut records), records)
}

#[test]
fn forks_share_their_start_and_leave_the_original_alone() {
    let whole = start().finish(&mut ());
    let mut simulation = start();
    simulation.run_until(Time::START + Span::from_secs(90), &mut ());
    let kinds = |deviation| {
        Vec::from_iter(
            fork(&simulation, deviation)
                .0
                .findings
                .iter()
                .map(|finding| finding.kind),
        )
    };
    assert_eq!(kinds(Deviation::UnstageFails), [FindingKind::RetryLoop]);
    assert!(kinds(Deviation::CrashBeforeUnstage).contains(&FindingKind::DetachedWhileMounted));
    assert_eq!(
        fork(&simulation, Deviation::None).0.digest(),
        whole.digest()
    );
    assert_eq!(simulation.finish(&mut ()).digest(), whole.digest());
    assert!(whole.findings.is_empty());
}

#[test]
fn a_chooser_sets_a_latency() {
    let (_, records) = fork(&start(), Deviation::SlowestAttach);
    let call: Vec<_> = records
        .iter()
        .filter(|record| record.what == What::ControllerPublishVolume)
        .collect();
    assert_eq!(call[1].at - call[0].at, Span::from_secs(9));
}
