use std::collections::BTreeMap;
use std::fs;

use rusqlite::Connection;

use super::*;

const V2: &str = "plugins.\"io.containerd.grpc.v1.cri\".containerd.runtimes";
const V3: &str = "plugins.\"io.containerd.cri.v1.runtime\".containerd.runtimes";
const PATCHED: &str = "    edged_resolves_runtime_classes: true\n";
const STORE: &str = "node/edge core%?.db";

fn plain_cluster(handler: &str, containerd: &str) -> Repo {
    let class = object("node.k8s.io/v1", "RuntimeClass", "sandboxed", &format!("handler: {handler}"));
    let repo = cluster(&[job("a", "runtimeClassName: sandboxed", "")], &[class]);
    repo.append("plimsoll.yaml", "    containerd_config: node/config.toml\n");
    repo.write("node/config.toml", containerd);
    repo
}

/// With an empty store, and a connection to it.
fn edge_cluster() -> (Repo, Connection) {
    let repo = plain_cluster("runsc", &format!("version = 2\n[{V2}.runsc]\n[{V2}.kata]\n"));
    repo.append("plimsoll.yaml", &format!("    edgecore_config: node/edgecore.yaml\n    edgecore_db: {STORE}\n"));
    repo.append("plimsoll.yaml", PATCHED);
    repo.write("node/edgecore.yaml", "modules: {edgeHub: {token: hunter2}, edged: {reportEvent: true}}\n");
    let store = Connection::open(repo.path(STORE)).unwrap();
    store.execute_batch("CREATE TABLE meta_v2 (key text PRIMARY KEY, value text)").unwrap();
    (repo, store)
}

fn put(store: &Connection, class: &str, handler: &str) {
    let row = [format!("/node.k8s.io/v1/runtimeclasses/null/{class}"), format!(r#"{{"handler": "{handler}"}}"#)];
    store.execute("REPLACE INTO meta_v2 VALUES (?1, ?2)", row).unwrap();
}

/// The four statuses, then the root cause.
fn chain(repo: &Repo) -> String {
    let run = repo.run(&["runtime", "default", "--format", "json"]);
    let chain = run.json();
    assert_eq!(run.status, i32::from(chain["root_cause"].is_string()));
    let statuses = chain["checks"].as_array().unwrap().iter().map(|check| &check["status"]);
    statuses.chain([&chain["root_cause"]]).filter_map(|word| word.as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_root_cause_is_the_first_link_that_fails() {
    let (repo, store) = edge_cluster();
    assert_eq!(chain(&repo), "fail fail pass pass transport");
    put(&store, "other", "kata");
    assert_eq!(chain(&repo), "pass fail pass pass bridge");
    assert_eq!(repo.findings(), ["jobs/a.yaml:2 error class-not-on-edge-node"]);
    put(&store, "sandboxed", "gvisor");
    assert_eq!(chain(&repo), "pass pass fail pass cri");
    put(&store, "sandboxed", "kata");
    assert_eq!(repo.findings(), ["cluster/a.yaml:1 warning stale-edge-class"]);
    put(&store, "sandboxed", "runsc");
    assert_eq!(chain(&repo), "pass pass pass pass");
    assert_eq!(repo.findings(), NOTHING);
    repo.replace("jobs/a.yaml", "sandboxed", "other");
    assert_eq!(chain(&repo), "pass pass pass pass class");
}

#[test]
fn an_edged_that_is_not_patched_breaks_the_bridge() {
    let (repo, store) = edge_cluster();
    put(&store, "sandboxed", "runsc");
    repo.replace("plimsoll.yaml", PATCHED, "");
    for _ in 0..2 {
        assert!(chain(&repo).ends_with("fail pass pass bridge"));
        assert_eq!(repo.findings(), ["jobs/a.yaml:2 warning unpatched-edged"]);
        // `edgecore.yaml` alone shows that it is KubeEdge.
        repo.write("plimsoll.yaml", repo.read("plimsoll.yaml").replace("edgecore_db", "# edgecore_db"));
    }
    repo.replace("jobs/a.yaml", "runtimeClassName: sandboxed", "");
    assert_eq!(repo.findings(), NOTHING);
}

#[test]
fn the_text_says_what_files_cannot_prove() {
    let (repo, store) = edge_cluster();
    put(&store, "sandboxed", "runsc");
    let text = repo.run(&["runtime", "default"]).expect_status(0).stdout;
    assert!(text.contains("Files cannot prove:\n- that edged resolves a stored class"), "{text}");
    let text = repo.run(&["runtime", "default", "--class", "other"]).expect_status(1).stdout;
    assert!(text.contains("the store is missing `other`"), "{text}");
    assert!(repo.run(&["runtime", "edge"]).expect_status(2).stderr.contains("it has `default`"));
}

#[test]
fn without_a_class_bridge_is_skipped_and_without_an_edge_node_all_but_cri() {
    let (repo, _) = edge_cluster();
    repo.replace("jobs/a.yaml", "runtimeClassName: sandboxed", "");
    assert_eq!(chain(&repo), "fail skip pass pass transport");
    assert_eq!(chain(&plain_cluster("runc", "")), "skip skip pass skip");
}

#[test]
fn events_only_warn_and_the_nodes_token_is_not_shown() {
    let (repo, store) = edge_cluster();
    put(&store, "sandboxed", "runsc");
    repo.replace("node/edgecore.yaml", "true", "false");
    assert_eq!(chain(&repo), "pass pass pass warn");
    let text = repo.run(&["check"]).stdout;
    assert!(text.contains("edge-events-off") && !text.contains("hunter2"), "{text}");
}

#[test]
fn a_locked_or_damaged_store_is_a_warning_and_a_missing_one_an_error() {
    let (repo, store) = edge_cluster();
    let only_warns = || {
        assert_eq!(chain(&repo), "warn warn warn pass");
        assert_eq!(repo.findings(), ["plimsoll.yaml:8 warning unusable-node-file"]);
    };
    store.execute_batch("BEGIN EXCLUSIVE").unwrap();
    only_warns();
    let endless = "WITH RECURSIVE n(key, value) AS (SELECT 1, 1 UNION ALL SELECT 1, 1 FROM n) SELECT * FROM n";
    store.execute_batch(&format!("DROP TABLE meta_v2; CREATE VIEW meta_v2 AS {endless}; COMMIT")).unwrap();
    drop(store);
    only_warns();
    repo.write(STORE, "not a database, though long enough to have a header");
    only_warns();
    fs::remove_file(repo.path(STORE)).unwrap();
    assert_eq!(repo.findings(), ["plimsoll.yaml:8 error unusable-node-file"]);
    assert!(!repo.path(STORE).exists());
}

#[test]
fn a_store_in_wal_mode_is_read_whole_and_left_as_it_was() {
    let (repo, store) = edge_cluster();
    let files = || -> BTreeMap<_, _> {
        fs::read_dir(repo.path("node"))
            .unwrap()
            .flatten()
            .map(|file| (file.path(), fs::read(file.path()).unwrap()))
            .collect()
    };
    let expect = |statuses: &str| {
        let before = files();
        assert_eq!(chain(&repo), statuses);
        assert!(files() == before, "the files changed");
    };
    store.execute_batch("PRAGMA journal_mode = WAL").unwrap();
    put(&store, "sandboxed", "runsc");
    let while_running = files();
    drop(store);
    expect("pass pass pass pass");
    while_running.iter().for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
    expect("pass pass pass pass");
    fs::remove_file(repo.path(format!("{STORE}-shm"))).unwrap();
    expect("warn warn warn pass");
}

#[test]
fn a_handler_that_depends_on_containerds_release_is_a_warning() {
    let (absent, doubtful) = (
        Some("cluster/a.yaml:1 error missing-runtime-handler"),
        Some("cluster/a.yaml:1 warning missing-runtime-handler"),
    );
    for (handler, config, expected) in [
        ("runsc", format!("version = 2\n[{V3}.runsc]"), doubtful),
        ("runsc", format!("version = 3\n[{V2}.runsc]"), doubtful),
        ("runsc", format!("version = 4\n[{V3}.runsc]"), None),
        ("runc", format!("version = 2\n[{V2}.runsc]"), doubtful),
        ("runc", format!("version = 3\n[{V3}.runsc]"), None),
        ("kata", "version = 2\nimports = ['conf.d/*.toml']".to_owned(), None),
        ("runsc", "version = 2\nimports = ['conf.d/*.toml']".to_owned(), absent),
        ("runsc", "version = 2\nimports = ['absent.toml']".to_owned(), doubtful),
        ("runsc", format!("version = 2\nimports = ['conf.d/kata.toml']\n[{V2}.runsc]"), doubtful),
        (
            "runsc",
            "version = 2\n[plugins.cri.containerd.runtimes.runsc]".to_owned(),
            Some("node/config.toml:1 error unusable-node-file"),
        ),
        ("runsc", "version = 3\n[plugins.cri.containerd.runtimes.runsc]".to_owned(), doubtful),
        ("runsc", "version = 2\n[plugins".to_owned(), Some("node/config.toml:2 error unusable-node-file")),
    ] {
        let repo = plain_cluster(handler, &config);
        repo.write("node/conf.d/kata.toml", format!("version = 2\nimports = ['../config.toml']\n[{V2}.kata]"));
        assert_eq!(repo.findings(), Vec::from_iter(expected), "{handler} in {config}");
    }
}
