//! A real etcd and kube-apiserver, on free loopback ports, with all their state in a temporary folder.

use std::env;
use std::fs::File;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Arc, Mutex, Weak};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::{Repo, Run};

/// Names the folder of the programs, if they are not on the path.
const TOOLS: &str = "PLIMSOLL_KUBE_TOOLS";
const TOKEN: &str = "test-token";

pub struct Server {
    // Dropped in this order, before the folder.
    _api: Process,
    _etcd: Process,
    state: Repo,
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn program(name: &str) -> Command {
    Command::new(env::var_os(TOOLS).map_or_else(|| name.into(), |folder| PathBuf::from(folder).join(name)))
}

fn spawn(name: &str, arguments: &[String], state: &Repo) -> Process {
    let log = File::create(state.path(format!("{name}.log"))).unwrap();
    let mut command = program(name);
    command.args(arguments).current_dir(state.root()).stdout(log.try_clone().unwrap()).stderr(log);
    Process(
        command.spawn().unwrap_or_else(|error| panic!("cannot start {name}: {error}; put it on PATH or set {TOOLS}")),
    )
}

impl Server {
    /// Tests that overlap share one server, which stops with the last of them.
    pub fn shared() -> Arc<Self> {
        static RUNNING: Mutex<Weak<Server>> = Mutex::new(Weak::new());
        let mut running = RUNNING.lock().unwrap();
        let server = running.upgrade().unwrap_or_else(|| Arc::new(Self::start()));
        *running = Arc::downgrade(&server);
        server
    }

    fn start() -> Self {
        let state = Repo::empty();
        Run::of(program("openssl").args(["genrsa", "-out", "sa.key", "2048"]).current_dir(state.root()))
            .expect_status(0);
        state.write("tokens.csv", format!("{TOKEN},admin,1,system:masters\n"));
        let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [store, peer, port] = listeners.map(|listener| listener.local_addr().unwrap().port());
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
            "clusters": [{"name": "test", "cluster": {
                "server": format!("https://127.0.0.1:{port}"),
                "certificate-authority": "certs/apiserver.crt",
            }}],
            "users": [{"name": "admin", "user": {"token": TOKEN}}],
        });
        state.write("kubeconfig", config.to_string());

        let etcd = [
            "--data-dir=etcd".into(),
            format!("--listen-client-urls=http://127.0.0.1:{store}"),
            format!("--advertise-client-urls=http://127.0.0.1:{store}"),
            format!("--listen-peer-urls=http://127.0.0.1:{peer}"),
            format!("--initial-advertise-peer-urls=http://127.0.0.1:{peer}"),
            format!("--initial-cluster=default=http://127.0.0.1:{peer}"),
        ];
        let api = [
            &format!("--etcd-servers=http://127.0.0.1:{store}"),
            &format!("--secure-port={port}"),
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--cert-dir=certs",
            "--token-auth-file=tokens.csv",
            "--service-account-issuer=https://127.0.0.1",
            "--service-account-key-file=sa.key",
            "--service-account-signing-key-file=sa.key",
            "--allow-privileged=true",
            // These look up objects that a pod names, which is not part of validating it.
            "--disable-admission-plugins=ServiceAccount,Priority,RuntimeClass",
        ];
        let etcd = spawn("etcd", &etcd, &state);
        let server = Self { _api: spawn("kube-apiserver", &api.map(String::from), &state), _etcd: etcd, state };
        server.wait_until_served("/readyz");
        server.wait_until_served("/api/v1/namespaces/default");
        server
    }

    pub fn wait_until_served(&self, path: &str) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while self.kubectl(&["get", "--raw", path]).status != 0 {
            let log = |name| self.state.read(name);
            assert!(Instant::now() < deadline, "no {path}\n{}\n{}", log("etcd.log"), log("kube-apiserver.log"));
            sleep(Duration::from_millis(500));
        }
    }

    pub fn kubectl(&self, arguments: &[&str]) -> Run {
        let mut command = program("kubectl");
        command.arg("--kubeconfig").arg(self.state.path("kubeconfig")).arg("--cache-dir").arg(self.state.path("cache"));
        Run::of(command.args(arguments))
    }

    /// Runs a script whose kubectl finds this server.
    pub fn script(&self, path: &Path, arguments: &[&str]) -> Run {
        let search = env::var_os("PATH").unwrap();
        let folders = env::var_os(TOOLS).map(PathBuf::from).into_iter().chain(env::split_paths(&search));
        let mut shell = Command::new("sh");
        shell.arg(path).args(arguments).env("PATH", env::join_paths(folders).unwrap());
        Run::of(shell.env("KUBECONFIG", self.state.path("kubeconfig")).env("KUBECACHEDIR", self.state.path("cache")))
    }

    /// Runs kubectl on objects given as text.
    pub fn send(&self, arguments: &[&str], objects: &str) -> Run {
        let folder = Repo::empty();
        folder.write("objects", objects);
        self.kubectl(&[arguments, &["-f", folder.path("objects").to_str().unwrap()]].concat())
    }

    pub fn ensure_namespace(&self, name: &str) {
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
        self.send(&["apply", "--server-side"], &namespace.to_string()).expect_status(0);
    }
}
