//! A stand-in for the external attacher: it makes the backend match each VolumeAttachment, and
//! retries with upstream's backoff.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::Driver;
use super::backend::Change;
use crate::ids::Pair;

const POLL_PERIOD: Duration = Duration::from_millis(100);
const FINALIZER: &str = "external-attacher/volsim";

/// What the attacher needs of the API server.
pub trait Attachments: Send + Sync {
    /// The `VolumeAttachmentList`.
    fn list(&self) -> Result<Value, String>;
    /// A merge patch of `NAME` or `NAME/status`.
    fn patch(&self, path: &str, patch: &Value) -> Result<(), String>;
}

/// One life of the attacher.
pub struct Attacher {
    driver: Driver,
    api: Arc<dyn Attachments>,
    has_ended: AtomicBool,
}

struct Attachment {
    name: String,
    pair: Pair,
    has_finalizer: bool,
    /// None if it is settled.
    wants: Option<Change>,
}

/// One name in the work queue.
#[derive(Default)]
struct Item {
    /// What the last try was for, and that try while it runs. It tells whether it succeeded.
    tried: Option<Change>,
    job: Option<JoinHandle<bool>>,
    failures: u32,
    retry_at: Option<Instant>,
}

impl Attacher {
    pub fn start(driver: &Driver, api: Arc<dyn Attachments>) -> Arc<Self> {
        let attacher = Arc::new(Self {
            driver: driver.clone(),
            api,
            has_ended: AtomicBool::new(false),
        });
        let running = attacher.clone();
        thread::spawn(move || {
            let mut items = BTreeMap::new();
            while !running.has_ended() {
                running.poll(&mut items);
                thread::sleep(POLL_PERIOD);
            }
        });
        attacher
    }

    /// Calls that it has made go on, and nobody writes down their results.
    pub fn stop(&self) {
        self.has_ended.store(true, Ordering::SeqCst);
    }

    fn has_ended(&self) -> bool {
        self.has_ended.load(Ordering::SeqCst)
    }

    fn poll(self: &Arc<Self>, items: &mut BTreeMap<String, Item>) {
        let settings = &self.driver.plan().settings.attacher;
        // Jobs are collected before the list is read, so that the list shows what they wrote.
        for item in items.values_mut() {
            let Some(job) = item.job.take_if(|job| job.is_finished()) else {
                continue;
            };
            if job.join().expect("a job does not panic") {
                *item = Item::default();
            } else {
                let delay = settings.retry_initial * (1 << item.failures.min(40));
                item.retry_at = Some(Instant::now() + delay.min(settings.retry_cap).into());
                item.failures += 1;
            }
        }
        let Ok(list) = self.api.list() else {
            return;
        };
        let mut busy_workers = items.values().filter(|item| item.job.is_some()).count() as u64;
        for object in list["items"].as_array().into_iter().flatten() {
            let Some(attachment) = self.read(object) else {
                continue;
            };
            let Some(change) = attachment.wants else {
                continue;
            };
            let item = items.entry(attachment.name.clone()).or_default();
            // A deletion queues the object, whatever delay it is in.
            let is_due =
                item.tried != Some(change) || item.retry_at.is_none_or(|at| at <= Instant::now());
            if is_due && item.job.is_none() && busy_workers < settings.workers && !self.has_ended()
            {
                let attacher = self.clone();
                item.job = Some(thread::spawn(move || {
                    attacher.sync(&attachment, change).is_ok()
                }));
                item.tried = Some(change);
                busy_workers += 1;
            }
        }
    }

    fn read(&self, object: &Value) -> Option<Attachment> {
        let metadata = &object["metadata"];
        let spec = &object["spec"];
        let finalizers = metadata["finalizers"].as_array();
        let wants = if metadata["deletionTimestamp"].is_string() {
            Some(Change::Detach)
        } else if object["status"]["attached"] == true {
            None
        } else {
            Some(Change::Attach)
        };
        Some(Attachment {
            name: metadata["name"].as_str()?.to_owned(),
            pair: Pair {
                volume: self
                    .driver
                    .find_volume(spec["source"]["persistentVolumeName"].as_str()?)?,
                node: self.driver.find_node(spec["nodeName"].as_str()?)?,
            },
            has_finalizer: finalizers.is_some_and(|all| all.iter().any(|one| one == FINALIZER)),
            wants,
        })
    }

    /// Upstream's `syncVA`.
    fn sync(&self, attachment: &Attachment, change: Change) -> Result<(), String> {
        let name = &attachment.name;
        let status = format!("{name}/status");
        if change == Change::Attach && !attachment.has_finalizer {
            self.api
                .patch(name, &json!({"metadata": {"finalizers": [FINALIZER]}}))?;
        }
        let timeout = self.driver.plan().settings.attacher.timeout;
        let result = self
            .driver
            .call_controller(change, attachment.pair, timeout.into());
        if self.has_ended() {
            return Ok(());
        }
        let Err(error) = result else {
            return match change {
                Change::Attach => self.api.patch(
                    &status,
                    &json!({"status": {"attached": true, "attachError": null}}),
                ),
                Change::Detach => self
                    .api
                    .patch(name, &json!({"metadata": {"finalizers": null}})),
            };
        };
        let field = match change {
            Change::Attach => "attachError",
            Change::Detach => "detachError",
        };
        let message = format!(
            "rpc error: code = {} desc = {}",
            error.code.name(),
            error.message
        );
        self.api
            .patch(&status, &json!({"status": {field: {"message": message}}}))?;
        Err(message)
    }
}
