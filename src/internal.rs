//! The inside, for the binary, the tests and the benchmarks. It may change in any release.
//!
//! It lists only what they use, so that the compiler can tell what nothing uses.

pub mod analysis {
    pub mod explain {
        pub use crate::analysis::explain::{
            End, Explanation, History, Timer, TimerKind, Verbosity, Wait,
        };
    }
}

pub mod cli {
    pub use crate::cli::main;
}

pub mod diagnose {
    pub use crate::diagnose::{Knowledge, Paste, output_of};
}

pub mod engine {
    pub use crate::engine::{Address, Clock, Latency, Purpose, Queue, Span, Time, Turn};
}

pub mod ids {
    pub use crate::ids::{Names, NodeId, Path, PodId, VolumeId};
}

pub mod linux {
    pub use crate::linux::{BusyRule, FsInfo, Linux, Propagation};
}

pub mod model {
    pub mod clients {
        pub use crate::model::clients::Host;
    }

    pub mod env {
        pub use crate::model::env::{Call, CallSite, Chooser, Crash, Effect, Env, Process, Site};
    }

    pub mod kubelet {
        pub use crate::model::kubelet::{Context, Event, Kubelet};
    }

    pub mod operations {
        pub use crate::model::operations::{Key, OperationTable};
    }

    pub mod record {
        pub use crate::model::record::{
            Attempt, Catalog, Code, Detail, Error, Failure, FindingKind, Outcome, Reason, Record,
            Source, Subject, What,
        };
    }

    pub mod settings {
        pub use crate::model::settings::{ProfileKind, ReconstructionMode};
    }
}

pub mod report {

    pub mod compare {
        pub use crate::report::compare::{csv, json, markdown, text};
    }

    pub mod html {
        pub use crate::report::html::compare;
    }

    pub mod replay {
        pub use crate::report::replay::Replay;
    }
}

pub mod scenario {
    pub use crate::scenario::{BASE, Overrides, Plan, Resolved, Scenario, schema};

    pub mod builtin {
        pub use crate::scenario::builtin::all;
    }
}

pub mod simulation {
    pub use crate::simulation::{Event, Finished, Mode, Simulation, run, run_seeds};
}

pub mod study {
    pub mod compare {
        pub use crate::study::compare::{
            Comparison, Contender, Judgement, Options, Reading, Split, Study, compare,
        };
    }

    pub mod confirm {
        pub use crate::study::confirm::{
            Comparison, Confirmation, DriverCall, History, PodState, Recording, SLACK, Schedules,
            Section, Verdict, simulate,
        };
    }

    pub mod explore {
        pub use crate::study::explore::{Generator, Search};
    }

    pub mod search {
        pub use crate::study::search::{
            Case, Cause, Decision, FaultKind, FaultKinds, Reproducer, Rig,
        };
    }

    pub mod measure {
        pub use crate::study::measure::{Measured, Meter, Wait, WaitKind, measure};
    }

    pub mod run {
        pub use crate::study::run::{Run, RunOptions};
    }

    pub mod stats {
        pub use crate::study::stats::{
            Interval, mean, rank, rank_interval, seeds_needed, share, share_difference,
        };
    }

    pub mod shard {
        pub use crate::study::shard::{Shard, merge};
    }
}

pub mod yaml {
    pub use crate::yaml::{BYTES_MAX, File, parse};
}
