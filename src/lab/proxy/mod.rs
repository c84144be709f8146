//! What stands between a client and the API server, to fail its requests and make its watches late.
//!
//! Each client has a port of its own, on which it speaks plain HTTP/1.1 and JSON. A scenario with no
//! such fault has no proxy.

mod http;
mod requests;

use std::io::{self, BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use self::http::Request;
use super::api::{ADDRESS, Api, text};
use super::faults::{Faults, Occasion};
use super::observer::node_id;
use super::{Context, Result};
use crate::ids::{Name, NodeId};
use crate::model::env::{Call, Effect};
use crate::model::record::{CallKind, Code};
use crate::scenario::{Action, Plan};
use crate::simulation::Program;

#[derive(Clone)]
pub struct Proxy {
    plan: Arc<Plan>,
    api: Api,
    faults: Faults,
    client: Program,
}

impl Proxy {
    pub fn is_needed(plan: &Plan) -> bool {
        let is_on_api = |call: Call| call.kind() != CallKind::Driver;
        plan.actions()
            .any(|action| matches!(action, Action::Fault(fault) if is_on_api(fault.call)))
    }

    /// Returns the URL at which the client is served.
    pub fn start(plan: &Arc<Plan>, api: &Api, faults: &Faults, client: Program) -> Result<String> {
        let listener = TcpListener::bind((ADDRESS, 0)).context("the proxy")?;
        let address = listener.local_addr().context("the proxy")?;
        let proxy = Self {
            plan: plan.clone(),
            api: api.clone(),
            faults: faults.clone(),
            client,
        };
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let proxy = proxy.clone();
                // It ends with an error when the client hangs up or dies.
                thread::spawn(move || proxy.serve(&connection));
            }
        });
        Ok(format!("http://{address}"))
    }

    fn serve(&self, connection: &TcpStream) -> io::Result<()> {
        connection.set_nodelay(true)?;
        let mut reader = BufReader::new(connection);
        while let Some(request) = Request::read(&mut reader)? {
            if request.has_parameter("watch") {
                self.relay_watch(&request, connection)?;
            } else {
                self.relay(&request, connection)?;
            }
        }
        Ok(())
    }

    fn relay(&self, request: &Request, connection: &TcpStream) -> io::Result<()> {
        let call = requests::call(self.client, request);
        let call = call.filter(|&call| self.faults.threaten(call));
        let effect = call.and_then(|call| self.faults.hit(self.occasion(call, request)));
        let (wait, is_forwarded, refusal) = match effect {
            None => (Duration::ZERO, true, None),
            Some(Effect::Slow { delay }) => (delay.into(), true, None),
            Some(Effect::Error { code, takes_effect }) => {
                let status = if code == Code::Unavailable { 503 } else { 500 };
                (Duration::ZERO, takes_effect, Some(status))
            }
            Some(Effect::Timeout { takes_effect } | Effect::Hang { takes_effect }) => {
                let wait = self.plan.settings.api.timeout;
                (wait.into(), takes_effect, Some(504))
            }
        };
        thread::sleep(wait);
        let Some(status) = refusal else {
            return http::pass_on(connection, self.forward(request)?);
        };
        if is_forwarded {
            self.forward(request)?;
        }
        http::refuse(connection, status)
    }

    /// Changes keep their order, so one that is late holds up those behind it.
    fn relay_watch(&self, request: &Request, connection: &TcpStream) -> io::Result<()> {
        let response = self.forward(request)?;
        if !response.status().is_success() {
            return http::pass_on(connection, response);
        }
        let call = requests::watch(request);
        // Such a watch begins with a list, which is not a change.
        let mut is_listing = request.has_parameter("sendInitialEvents");
        let (sender, changes) = mpsc::channel();
        let proxy = self.clone();
        thread::spawn(move || {
            let lines = BufReader::new(response.into_body().into_reader()).lines();
            for line in lines.map_while(io::Result::ok) {
                let change: Value = serde_json::from_str(&line).unwrap_or_default();
                let is_bookmark = change["type"] == "BOOKMARK";
                let mut due = Instant::now();
                if let Some(call) = call.filter(|_| !is_listing && !is_bookmark) {
                    due += proxy.delay(call, &change["object"]);
                }
                is_listing &= !is_bookmark;
                if sender.send((due, line + "\n")).is_err() {
                    return;
                }
            }
        });
        http::begin_stream(connection)?;
        for (due, line) in changes {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            http::send_chunk(connection, &line)?;
        }
        http::send_chunk(connection, "")
    }

    fn forward(&self, request: &Request) -> io::Result<ureq::http::Response<ureq::Body>> {
        let Request {
            method,
            target,
            content_type,
            body,
        } = request;
        let sent = self.api.send(method, target, content_type, body, None);
        sent.map_err(io::Error::other)
    }

    fn delay(&self, call: Call, object: &Value) -> Duration {
        match self.faults.hit(self.about(call, object)) {
            Some(Effect::Slow { delay }) => delay.into(),
            _ => Duration::ZERO,
        }
    }

    /// The request's object tells which node and volume it is about.
    fn occasion(&self, call: Call, request: &Request) -> Occasion {
        let object = if call == Call::CreateVolumeAttachment {
            serde_json::from_slice(&request.body).ok()
        } else {
            let path = request.path();
            let path = path.strip_suffix("/status").unwrap_or(path);
            self.api.get(path).ok().flatten()
        };
        self.about(call, &object.unwrap_or_default())
    }

    fn about(&self, call: Call, object: &Value) -> Occasion {
        Occasion {
            call,
            node: self.client.node().or_else(|| self.node_of(object)),
            volume: self.volume_of(object),
            control_plane: self.client.node().is_none(),
        }
    }

    fn node_of(&self, object: &Value) -> Option<NodeId> {
        let is_node = object["kind"] == "Node";
        let field = if is_node {
            "/metadata/name"
        } else {
            "/spec/nodeName"
        };
        node_id(&self.plan, text(object, field))
    }

    /// Of a VolumeAttachment or a claim.
    fn volume_of(&self, object: &Value) -> Option<Name> {
        let spec = &object["spec"];
        let name = spec["source"]["persistentVolumeName"].as_str();
        self.plan.names.find(name.or(spec["volumeName"].as_str())?)
    }
}
