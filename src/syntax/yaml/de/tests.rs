use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{PodSpec, Secret};
use serde::Deserialize;
use serde_json::json;

use super::*;
use crate::syntax::yaml::tests::root;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Job {
    #[serde(rename = "<embed>")]
    base: JobBase,
    #[serde(rename = "<place>")]
    at: Place,
    tags: Vec<String>,
    level: Option<Level>,
    own: OwnDecoder<Utility>,
    later: Place,
    timeout: Option<ProwDuration>,
    grace: Option<Duration>,
    since: Option<Timestamp>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct JobBase {
    name: String,
    limit: i32,
    labels: BTreeMap<String, String>,
    #[serde(rename = "<embed>")]
    utility: Utility,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Utility {
    decorate: bool,
    alias: String,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Off,
    Error,
}

#[derive(Deserialize)]
struct ProwDuration(i64);

#[derive(Deserialize)]
struct Duration(i64);

#[derive(Deserialize)]
struct Timestamp(String);

fn decode<T: DeserializeOwned + Default>(text: &str) -> (T, Decoder) {
    let mut decoder = Decoder::default();
    (decoder.decode(&root(text), Coercion::On), decoder)
}

fn messages(decoder: &Decoder) -> Vec<&str> {
    decoder.faults.iter().map(|fault| fault.message.as_str()).collect()
}

#[test]
fn embedded_structs_take_what_their_parent_does_not_name() {
    let (job, decoder) =
        decode::<Job>("NAME: a\ndecorate: on\ntag\u{17f}: [b, ~]\nlimit: 1e2\nlevel: off\nlater: [1]\n<place>: 1");
    assert_eq!((job.base.name.as_str(), job.base.limit, job.base.utility.decorate), ("a", 100, true));
    assert_eq!((job.tags, job.level), (vec!["b".into(), String::new()], Some(Level::Off)));
    assert!(job.at.is_map() && job.later.is_list());
    assert_eq!(messages(&decoder), [""; 0]);
    assert_eq!(decoder.unknown.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(), ["<place>"]);
}

#[test]
fn coercion_ends_at_embedded_structs_and_own_decoders() {
    let (job, decoder) = decode::<Job>("tags: [1.20, 7]\nown: {alias: 1}\nname: 2\nlabels: {cluster: 3, team: 4}");
    assert_eq!(job.tags, ["1.2", "7"]);
    assert_eq!(job.base.labels["cluster"], "3");
    let want = [
        "an item of `tags` is written `1.20`, but Prow reads it as `1.2`",
        "`alias` must be a string, but is the number `1`",
        "`name` must be a string, but is the number `2`",
        "`team` must be a string, but is the number `4`",
    ];
    assert_eq!(messages(&decoder), want);
}

#[test]
fn one_run_reports_every_fault_once() {
    let (job, decoder) = decode::<Job>("tags: a\nlevel: eror\nlimit: 3000000000\ndecorate: 'true'\nname: b\nx: [.inf]");
    assert_eq!((job.base.name.as_str(), job.level), ("b", None));
    let want = [
        "`tags` must be a list, but is the string `a`",
        "`level` must be one of `off`, `error`, but is the string `eror`",
        "`limit` must be from -2147483648 to 2147483647, but is the number `3000000000`",
        "`decorate` must be `true` or `false`, but is the string `true`",
        "an item of `x` is not a finite number, which Prow refuses anywhere",
    ];
    assert_eq!(messages(&decoder), want);
}

#[test]
fn spellings_of_one_field_are_applied_in_byte_order() {
    let (job, decoder) = decode::<Job>("limit: 1\nLIMIT: 2\nlabels: {a: b}\nLabels: {a: c, d: e}");
    assert_eq!((job.base.limit, json!(job.base.labels)), (1, json!({"a": "b", "d": "e"})));
    assert_eq!(decoder.faults.iter().map(|it| it.kind).collect::<Vec<_>>(), [FaultKind::DuplicateKey; 2]);
}

#[test]
fn unknown_fields_know_their_path_from_the_root() {
    let mut decoder = Decoder::default();
    let jobs: Vec<Job> = decoder.decode(&root("jobs:\n- {own: {x: 1}, z: ~}\n-\n").get("jobs"), Coercion::Off);
    assert_eq!(jobs[1].at.span().position().line, 3);
    let [inner, outer] = &decoder.unknown[..] else { panic!("{:?}", decoder.unknown) };
    assert_eq!(inner.parent, [Step::Key("jobs".into()), Step::Item, Step::Key("own".into())]);
    assert!(inner.unchecked_by_prow && !outer.unchecked_by_prow);
    assert_eq!(outer.at.key_span().text(), "z");
}

#[test]
fn durations_and_times_are_checked() {
    let (job, decoder) = decode::<Job>("{timeout: 5, grace: 1s, since: 2030-01-31T09:00:00.5+01:00}");
    assert_eq!((job.timeout.unwrap().0, job.grace.unwrap().0), (5, 1_000_000_000));
    assert_eq!((job.since.unwrap().0.len(), decoder.faults.len()), (27, 0));
    assert_eq!(decode::<Job>("{timeout: '5', grace: 0, since: 2030-01-31}").1.faults.len(), 3);
}

#[test]
fn kubernetes_types_decode_as_in_go() {
    let (spec, decoder) = decode::<PodSpec>(
        "containers:\n- resources: {limits: {cpu: 0.5, memory: 4GB}}\n  livenessProbe: {tcpSocket: {port: true}}\n\
         volumes: [{name: 1, secret: {secretName: 2}}]",
    );
    assert_eq!(json!(spec.containers[0].resources), json!({"limits": {"cpu": "500m", "memory": "0"}}));
    assert_eq!(spec.volumes.unwrap()[0].name, "1");
    assert_eq!(decoder.faults.iter().map(|it| it.span.text()).collect::<Vec<_>>(), ["4GB", "true", "2"]);
}

#[test]
fn values_of_a_confidential_file_stay_out_of_messages() {
    let at = root("data: {a: 'hunter!'}\nstringData: {b: 4711}");
    at.source().mark_confidential();
    let mut decoder = Decoder::default();
    decoder.decode::<Secret>(&at, Coercion::Off);
    assert_eq!(messages(&decoder), ["`a` is not valid", "`b` must be a string, but is a number"]);
    assert_eq!(decoder.faults[1].help.as_deref(), Some("put it in quotes"));
}

#[test]
fn the_deepest_document_decodes_on_a_test_thread() {
    let text = "{a: ".repeat(limits::DEPTH) + &"}".repeat(limits::DEPTH);
    assert_eq!(decode::<serde_json::Value>(&text).0, root(&text).to_json());
}
