//! The course of one call to the driver: its lock, its fault and its deadline. It follows
//! `model::storage::Calls`, on the wall clock. A deadline ends the caller's wait, and not the work.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::grpc::Status;
use super::{Driver, Notice, lock};
use crate::ids::{NodeId, Pair};
use crate::lab::faults::Occasion;
use crate::lab::seconds_since;
use crate::model::env::Effect;
use crate::model::record::{Code, CsiCall, Outcome, Side, Source};
use crate::study::confirm::DriverCall;

#[derive(Clone, Debug)]
pub struct Order {
    pub call: CsiCall,
    pub pair: Pair,
    pub pod_uid: Option<String>,
    pub timeout: Duration,
}

/// One life of the process that answers calls.
#[derive(Default)]
pub struct Server {
    has_ended: AtomicBool,
    locks: Mutex<BTreeMap<Pair, Release>>,
}

/// When a call frees the driver's lock on its volume.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Release {
    HoldsNone,
    AfterWork,
    AtDeadline,
    Never,
}

enum Answer {
    /// Whatever the work gives.
    Result,
    Error(Status),
    /// The caller meets its deadline.
    Withheld,
}

struct Course {
    takes: Duration,
    does_work: bool,
    answer: Answer,
    release: Release,
}

/// A call in the driver's log.
pub struct Logged {
    order: Order,
    started: Instant,
    ending: Option<Ending>,
}

#[derive(Clone, Copy)]
enum Ending {
    Ok,
    Failed(Code),
    Timeout,
}

impl Server {
    pub fn end(&self) {
        self.has_ended.store(true, Ordering::SeqCst);
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended.load(Ordering::SeqCst)
    }

    pub fn free_hung_locks(&self) {
        lock(&self.locks).retain(|_, release| *release != Release::Never);
    }
}

impl Course {
    fn new(effect: Option<Effect>, takes: Duration) -> Self {
        let healthy = Self {
            takes,
            does_work: true,
            answer: Answer::Result,
            release: Release::AfterWork,
        };
        let withheld = |does_work, release| Self {
            takes,
            does_work,
            answer: Answer::Withheld,
            release,
        };
        match effect {
            None => healthy,
            Some(Effect::Slow { delay }) => Self {
                takes: delay.into(),
                ..healthy
            },
            Some(Effect::Error { code, takes_effect }) => Self {
                takes: Duration::ZERO,
                does_work: takes_effect,
                answer: Answer::Error(Status::new(code, "injected failure")),
                ..healthy
            },
            Some(Effect::Timeout { takes_effect }) => withheld(takes_effect, Release::AtDeadline),
            Some(Effect::Hang { takes_effect }) => withheld(takes_effect, Release::Never),
        }
    }

    fn locked_out() -> Self {
        Self {
            takes: Duration::ZERO,
            does_work: false,
            answer: Answer::Error(Status::new(
                Code::Aborted,
                "an operation on the volume is pending",
            )),
            release: Release::HoldsNone,
        }
    }
}

impl Driver {
    /// Every call so far, in the order of their starts.
    pub fn calls(&self, zero: Instant) -> Vec<DriverCall> {
        let describe = |logged: &Logged| DriverCall {
            at: seconds_since(zero, logged.started),
            call: logged.order.call.what().name().to_owned(),
            node: self.node_name(logged.order.pair.node).to_owned(),
            volume: self.volume_name(logged.order.pair.volume).to_owned(),
            pod: logged.order.pod_uid.clone(),
            outcome: logged.ending.map(|ending| match ending {
                Ending::Ok => DriverCall::OK.to_owned(),
                Ending::Failed(code) => code.name().to_owned(),
                Ending::Timeout => DriverCall::TIMEOUT.to_owned(),
            }),
        };
        lock(&self.0.log).iter().map(describe).collect()
    }

    /// Makes a call that, without a fault, does `work` after `takes`. Blocks until the caller has its answer.
    pub(super) fn call(
        &self,
        server: &Arc<Server>,
        order: Order,
        takes: Duration,
        work: impl FnOnce() -> Result<(), Status> + Send + 'static,
    ) -> Result<(), Status> {
        let Order { pair, timeout, .. } = order;
        let course = self.admit(server, &order, takes);
        let release = course.release;
        let index = self.open(order);

        // This sender outlives the worker's, so that a withheld answer is waited for.
        let (sender, receiver) = mpsc::channel();
        let answers = sender.clone();
        let worker = server.clone();
        thread::spawn(move || {
            thread::sleep(course.takes);
            if worker.has_ended() {
                return;
            }
            let result = if course.does_work { work() } else { Ok(()) };
            if release == Release::AfterWork {
                lock(&worker.locks).remove(&pair);
            }
            let _ = match course.answer {
                Answer::Result => answers.send(result),
                Answer::Error(status) => answers.send(Err(status)),
                Answer::Withheld => Ok(()),
            };
        });

        let Ok(answer) = receiver.recv_timeout(timeout) else {
            if release == Release::AtDeadline {
                lock(&server.locks).remove(&pair);
            }
            self.close(index, Ending::Timeout);
            return Err(Status::new(
                Code::DeadlineExceeded,
                "context deadline exceeded",
            ));
        };
        match &answer {
            Ok(()) => self.close(index, Ending::Ok),
            Err(status) => self.close(index, Ending::Failed(status.code)),
        }
        answer
    }

    /// The callers of a node plugin that has died lose their connections.
    pub(super) fn break_off_node_calls(&self, node: NodeId) {
        let mut broken = Vec::new();
        for (index, Logged { order, .. }) in lock(&self.0.log).iter().enumerate() {
            if order.call.side() == Side::Node && order.pair.node == node {
                broken.push(index);
            }
        }
        for index in broken {
            self.close(index, Ending::Failed(Code::Unavailable));
        }
    }

    /// Takes the volume's lock, and decides what becomes of the call.
    fn admit(&self, server: &Server, order: &Order, takes: Duration) -> Course {
        let mut locks = lock(&server.locks);
        // A call that the lock turns away never reaches what is broken.
        if locks.contains_key(&order.pair) {
            return Course::locked_out();
        }
        let course = Course::new(self.take_fault(order), takes);
        if self.plan().volumes[order.pair.volume].storage.locks {
            locks.insert(order.pair, course.release);
        }
        course
    }

    fn take_fault(&self, order: &Order) -> Option<Effect> {
        self.0.faults.hit(Occasion {
            call: order.call.fault(),
            node: Some(order.pair.node),
            volume: Some(self.plan().volumes[order.pair.volume].label.name),
            control_plane: order.call.side() == Side::Controller,
        })
    }

    fn open(&self, order: Order) -> usize {
        let notice = notice(&order, Outcome::Started);
        let mut log = lock(&self.0.log);
        let index = log.len();
        log.push(Logged {
            order,
            started: Instant::now(),
            ending: None,
        });
        drop(log);
        self.0.witness.see(notice);
        index
    }

    /// Only a call's first ending counts.
    fn close(&self, index: usize, ending: Ending) {
        let mut log = lock(&self.0.log);
        if log[index].ending.is_some() {
            return;
        }
        log[index].ending = Some(ending);
        let outcome = match ending {
            Ending::Ok => Outcome::Ok,
            Ending::Failed(_) => Outcome::Failed,
            Ending::Timeout => Outcome::Timeout,
        };
        let notice = notice(&log[index].order, outcome);
        drop(log);
        self.0.witness.see(notice);
    }
}

fn notice(order: &Order, outcome: Outcome) -> Notice {
    Notice {
        what: order.call.what(),
        source: match order.call.side() {
            Side::Controller => Source::Attacher,
            Side::Node => Source::Kubelet,
        },
        outcome: Some(outcome),
        node: order.pair.node,
        volume: order.pair.volume,
        pod_uid: order.pod_uid.clone(),
    }
}
