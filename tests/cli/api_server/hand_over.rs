//! The book's steps for taking over from the config updater.

use serde_json::json;

use super::server::Server;
use crate::mount::{Keys, jobs, keys_of_object, mount};
use crate::support::{Repo, Run, periodic, project_path};

const MOUNTED: [&str; 2] = ["--config-path=config/config.yaml", "--job-config-path=job-config"];

struct Instance<'a> {
    server: &'a Server,
    namespace: &'a str,
    repo: Repo,
}

impl<'a> Instance<'a> {
    /// With maps that the updater has created and then updated, as hook does. It has not made `plugins`.
    fn new(server: &'a Server, namespace: &'a str) -> Self {
        let repo = Repo::with_jobs(&format!("periodics:\n{}", periodic("nightly", "")));
        repo.write("jobs/b.yaml", format!("periodics:\n{}", periodic("weekly", "")));
        repo.replace("config.yaml", "prowjob_namespace: prow", &format!("prowjob_namespace: {namespace}"));
        repo.append("plimsoll.yaml", "plugins: plugins.yaml\n");
        repo.write("plugins.yaml", "plugins: {}\n");
        server.ensure_namespace(namespace);
        let gone = format!("periodics:\n{}", periodic("long-gone", ""));
        let job_files =
            json!({"a.yaml": repo.read("jobs/a.yaml"), "b.yaml": repo.read("jobs/b.yaml"), "gone.yaml": gone});
        for (name, data) in [("config", json!({"config.yaml": repo.read("config.yaml")})), ("job-config", job_files)] {
            let metadata = json!({"name": name, "namespace": namespace, "labels": {"app.kubernetes.io/name": "prow"}});
            let mut map = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data});
            server.send(&["create", "--field-manager=config-bootstrapper"], &map.to_string()).expect_status(0);
            map["data"]["VERSION"] = json!("0a1b2c3");
            server.send(&["replace", "--field-manager=hook"], &map.to_string()).expect_status(0);
        }
        Self { server, namespace, repo }
    }

    fn build(&self) -> String {
        self.repo.run(&["build", "--out", "out", "--no-report"]).expect_status(0);
        self.repo.path("out/default").display().to_string()
    }

    fn apply(&self, flags: &[&str]) -> Run {
        self.server.kubectl(&[&["apply", "--server-side", "-k", &self.build()], flags].concat())
    }

    fn stored(&self, name: &str) -> Keys {
        let run = self.server.kubectl(&["get", "configmap", name, "--namespace", self.namespace, "--output=json"]);
        keys_of_object(&run.expect_status(0).json())
    }

    fn pod(&self) -> Repo {
        let pod = Repo::empty();
        ["config", "job-config"].iter().for_each(|name| mount(&pod, name, &self.stored(name)));
        pod
    }

    #[track_caller]
    fn assert_loads_the_sources(&self) {
        assert_eq!(jobs(&self.pod(), &MOUNTED), jobs(&self.repo, &[]));
    }

    fn rename_a_job_file(&self) {
        std::fs::rename(self.repo.path("jobs/b.yaml"), self.repo.path("jobs/c.yaml")).unwrap();
    }
}

#[test]
#[ignore = "needs an API server"]
fn after_the_hand_over_the_server_follows_the_sources() {
    let server = Server::shared();
    for manager in ["kubectl", "kustomize-controller"] {
        let (prow, flags) = (Instance::new(&server, manager), ["--field-manager", manager]);
        // Twice, as after a run that was interrupted.
        for _ in 0..2 {
            server.script(&project_path("examples/ci/hand-over.sh"), &[&prow.build(), manager]).expect_status(0);
            prow.assert_loads_the_sources();
        }
        prow.repo.replace("jobs/a.yaml", "1h", "2h");
        prow.repo.write("jobs/a.yaml", prow.repo.read("jobs/a.yaml").replace('\n', "\r\n"));
        prow.apply(&flags).expect_status(0);
        prow.assert_loads_the_sources();
        assert_eq!(prow.stored("job-config")["a.yaml"], prow.repo.read("jobs/a.yaml").as_bytes());

        prow.rename_a_job_file();
        prow.apply(&flags).expect_status(0);
        prow.assert_loads_the_sources();
        assert_eq!(Vec::from_iter(prow.stored("job-config").into_keys()), ["a.yaml", "c.yaml"]);
    }
}

#[test]
#[ignore = "needs an API server"]
fn without_the_hand_over_a_renamed_file_stays_and_prow_refuses_the_jobs() {
    let server = Server::shared();
    let prow = Instance::new(&server, "no-hand-over");
    prow.repo.replace("jobs/a.yaml", "1h", "2h");
    assert!(prow.apply(&[]).expect_status(1).stderr.contains("conflict"));
    prow.rename_a_job_file();
    prow.apply(&["--force-conflicts"]).expect_status(0);
    prow.pod().run(&[&["checkconfig"], &MOUNTED[..]].concat()).expect_status(1);
}
