//! etcd, the API server, the controllers and the scheduler.

use std::process::Command;

use serde_json::json;

use super::Result;
use super::api::{ADDRESS, Api, PORT};
use super::shell::{Daemon, FILES, script, write};
use crate::model::settings::{Release, Settings};

pub const KUBECONFIG: &str = "/run/lab/kubeconfig";
pub const CERTIFICATE: &str = "/run/lab/tls.crt";

const ETCD: &str = "http://127.0.0.1:2379";

/// All but the attach/detach controller, which has a process of its own so that it can stop alone.
const CONTROLLERS: &str = "persistentvolume-binder,pvc-protection,pv-protection,podgc,\
    garbagecollector,statefulset,deployment,replicaset";

/// Since this release, evictions are not a part of the node lifecycle controller.
const SEPARATE_EVICTIONS: Release = Release {
    minor: 29,
    patch: 0,
};

pub struct ControlPlane {
    pub api: Api,
    /// What no step stops.
    daemons: Vec<Daemon>,
    attach_detach: Option<Daemon>,
}

impl ControlPlane {
    /// Returns once the API server serves.
    pub fn start(settings: &Settings, release: Release) -> Result<Self> {
        script(&format!(
            "ip link set lo up; ip address add {ADDRESS}/32 dev lo"
        ))?;
        let api = Api::new(&write_credentials()?);
        let etcd = Daemon::start(
            "etcd",
            Command::new("etcd")
                .arg(format!("--data-dir={FILES}/etcd"))
                .arg(format!("--listen-client-urls={ETCD}"))
                .arg(format!("--advertise-client-urls={ETCD}"))
                .arg("--listen-peer-urls=http://127.0.0.1:2380"),
        )?;
        let mut server = Daemon::start("kube-apiserver", &mut api_server())?;
        server.wait_to("become ready", || {
            ["/readyz", "/api/v1/namespaces/default"]
                .iter()
                .all(|path| matches!(api.get(path), Ok(Some(_))))
        })?;

        let mut controllers = CONTROLLERS.to_owned();
        if settings.node_lifecycle.enabled {
            controllers += ",nodelifecycle";
            if release >= SEPARATE_EVICTIONS {
                controllers += ",taint-eviction-controller";
            }
        }
        let mut manager = controller_manager(&controllers);
        let manager = Daemon::start("kube-controller-manager", &mut manager)?;
        let scheduler = Daemon::start("kube-scheduler", &mut component("kube-scheduler"))?;
        let mut control_plane = Self {
            api,
            daemons: vec![etcd, server, manager, scheduler],
            attach_detach: None,
        };
        control_plane.start_attach_detach()?;
        Ok(control_plane)
    }

    /// False if it runs already.
    pub fn start_attach_detach(&mut self) -> Result<bool> {
        if self.attach_detach.is_some() {
            return Ok(false);
        }
        let mut manager = controller_manager("attachdetach");
        self.attach_detach = Some(Daemon::start("attach-detach", manager.arg("-v=4"))?);
        Ok(true)
    }

    /// False if it does not run.
    pub fn stop_attach_detach(&mut self) -> Result<bool> {
        let stopped = self.attach_detach.take().map(Daemon::kill).transpose()?;
        Ok(stopped.is_some())
    }

    /// Fails if a program has ended by itself.
    pub fn check(&mut self) -> Result<()> {
        let mut all = self.daemons.iter_mut().chain(&mut self.attach_detach);
        all.try_for_each(Daemon::check)
    }
}

/// One key and one token serve everybody. Returns the token.
fn write_credentials() -> Result<String> {
    let token = script(&format!(
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=lab \
             -addext subjectAltName=IP:{ADDRESS} -keyout tls.key -out {CERTIFICATE}
         openssl rand -hex 16"
    ))?;
    let token = token.trim();
    write("tokens.csv", format!("{token},lab,lab,system:masters\n"))?;
    let server = format!("https://{ADDRESS}:{PORT}");
    let kubeconfig = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "lab",
        "clusters": [
            {"name": "lab", "cluster": {"server": server, "certificate-authority": CERTIFICATE}},
        ],
        "users": [{"name": "lab", "user": {"token": token}}],
        "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab"}}],
    });
    write(KUBECONFIG, kubeconfig.to_string())?;
    Ok(token.to_owned())
}

fn api_server() -> Command {
    let mut command = Command::new("kube-apiserver");
    command
        .arg(format!("--etcd-servers={ETCD}"))
        .arg(format!("--advertise-address={ADDRESS}"))
        .arg(format!("--secure-port={PORT}"))
        .arg(format!("--tls-cert-file={CERTIFICATE}"))
        .args([
            "--tls-private-key-file=tls.key",
            "--token-auth-file=tokens.csv",
            "--service-cluster-ip-range=198.51.100.0/24",
            "--service-account-key-file=tls.key",
            "--service-account-signing-key-file=tls.key",
            "--service-account-issuer=lab",
            // A plan's pods have their token volumes already. And only the node lifecycle
            // controller, which a scenario may turn off, would lift the taint of a new Node.
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
        ]);
    command
}

fn controller_manager(controllers: &str) -> Command {
    let mut command = component("kube-controller-manager");
    command
        .arg(format!("--controllers={controllers}"))
        .arg(format!("--flex-volume-plugin-dir={FILES}/flex"));
    command
}

fn component(program: &str) -> Command {
    let mut command = Command::new(program);
    command
        .arg(format!("--kubeconfig={KUBECONFIG}"))
        .args(["--leader-elect=false", "--secure-port=0"]);
    command
}
