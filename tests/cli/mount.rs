//! ConfigMaps as a pod sees them.

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;

use base64::prelude::{BASE64_STANDARD, Engine};
use granit_parser::{Event, Parser};
use serde_json::Value;

use crate::support::Repo;

pub type Keys = BTreeMap<String, Vec<u8>>;

/// Of a ConfigMap as the API server gives it.
pub fn keys_of_object(map: &Value) -> Keys {
    let entries = |section: &'static str| {
        let values = map[section].as_object().into_iter().flatten();
        values.map(move |(key, value)| (key.clone(), decode(section, value.as_str().unwrap())))
    };
    entries("data").chain(entries("binaryData")).collect()
}

pub fn keys_of_manifest(text: &str) -> Keys {
    let (mut keys, mut depth, mut section, mut key) = (Keys::new(), 0, String::new(), None);
    for event in Parser::new_from_str(text) {
        match event.unwrap().0 {
            Event::MappingStart { .. } => depth += 1,
            Event::MappingEnd { .. } => depth -= 1,
            Event::Scalar { value, .. } if depth == 1 => section = value.to_string(),
            Event::Scalar { value, .. } if section != "metadata" => match key.take() {
                None => key = Some(value.to_string()),
                Some(key) => _ = keys.insert(key, decode(&section, &value)),
            },
            _ => {}
        }
    }
    keys
}

fn decode(section: &str, value: &str) -> Vec<u8> {
    if section == "data" { value.into() } else { BASE64_STANDARD.decode(value).unwrap() }
}

/// As the kubelet does: each key is a link into `..data`, which is a link to a dated folder.
pub fn mount(pod: &Repo, folder: &str, keys: &Keys) {
    const DATED: &str = "..2026_01_01_00_00_00.1";
    std::fs::create_dir_all(pod.path(folder).join(DATED)).unwrap();
    symlink(DATED, pod.path(folder).join("..data")).unwrap();
    for (key, content) in keys {
        pod.write(format!("{folder}/{DATED}/{key}"), content);
        symlink(format!("..data/{key}"), pod.path(folder).join(key)).unwrap();
    }
}

/// The resolved jobs, in an order that does not depend on their files.
pub fn jobs(repo: &Repo, flags: &[&str]) -> Vec<String> {
    let rows = repo.run(&[&["jobs", "--format", "jsonl"], flags].concat()).expect_status(0).stdout;
    let without_file = |row: &str| {
        let row: Value = serde_json::from_str(row).unwrap();
        format!("{} {} {}", row["kind"], row["repo"], row["job"])
    };
    let mut jobs: Vec<String> = rows.lines().map(without_file).collect();
    jobs.sort();
    jobs
}
