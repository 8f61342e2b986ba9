//! Seeded random changes to jobs, of the kinds that people make: a wrong value, a lost field, a pasted one.

use std::collections::BTreeMap;

use serde_json::{Value, json};

const TEXTS: &[&str] = &[
    "",
    " ",
    "x",
    "X",
    "a_b",
    "a.b",
    "a-",
    "-a",
    "a--b",
    "a.-",
    "a/b",
    "a/b/c",
    "a b",
    "a=b",
    "é",
    "1",
    "0",
    "-1",
    "007",
    "1.5",
    ".",
    "..",
    "..a",
    "a..b",
    "../a",
    "a/../b",
    "/",
    "/a",
    "/tmp",
    "/secrets/gcs",
    "a\n",
    "test",
    "sidecar",
    "clonerefs-tmp",
    "cookiefile",
    "s3-credentials",
    "None",
    "Never",
    "Always",
    "Exists",
    "In",
    "NotIn",
    "Gt",
    "Equal",
    "Localhost",
    "Unmasked",
    "Bidirectional",
    "Enabled",
    "NoSchedule",
    "windows",
    "linux",
    "_a.b",
    "a_.b",
    "1.2.3.4",
    "01.2.3.4",
    "1.2.3.256",
    "::1",
    "metadata.labels",
    "metadata.labels['A/b']",
    "spec.host",
    "metadata.annotations['A/b']",
    "spec.restartPolicy",
    "limits.hugepages-2Mi",
    "net.core.somaxconn",
    "kernel.sem",
    "sixteen-letters-x",
    "a-name-that-is-far-too-long-for-a-label-because-it-has-64-letters",
];
const AMOUNTS: &[&str] = &[
    "0", "1", "2", "-1", "1m", "1u", "999999u", "1500m", "1000", "1k", "1024", "1Ki", "3Mi", "4Mi", "1G", "1Gi",
    "64Gi", "1e3",
];
const NUMBERS: &[i64] =
    &[-1, 0, 1, 2, 29, 31, 100, 101, 256, 511, 512, 599, 600, 8080, 65535, 65536, 2147483647, 2147483648];
const KEYS: &[&str] = &[
    "cpu",
    "memory",
    "ephemeral-storage",
    "storage",
    "hugepages-2Mi",
    "hugepages-x",
    "vendor.example/gpu",
    "requests.vendor.example/gpu",
    "kubernetes.io/x",
    "a/b/c",
    "A_b",
    "app",
    "-a",
];
const MAPS: &[&str] = &["requests", "limits", "nodeSelector", "matchLabels", "labels"];
const AMOUNT_FIELDS: &[&str] = &["requests", "limits", "sizeLimit", "divisor", "default_memory_request"];

pub struct Alterer {
    state: u64,
    /// Every value of the samples, by the name of its field.
    seen: BTreeMap<String, Vec<Value>>,
}

/// A value's JSON pointer, and the names of its field and of the field around that.
struct Site {
    pointer: String,
    field: String,
    outer: String,
}

fn sites(value: &Value, site: Site, found: &mut Vec<Site>) {
    let children: Vec<(String, String, &Value)> = match value {
        Value::Object(fields) => {
            fields.iter().map(|(key, child)| (key.replace('/', "~1"), key.clone(), child)).collect()
        }
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(index, child)| (index.to_string(), format!("{}[]", site.field), child))
            .collect(),
        _ => Vec::new(),
    };
    for (step, field, child) in children {
        sites(child, Site { pointer: format!("{}/{step}", site.pointer), field, outer: site.field.clone() }, found);
    }
    found.push(site);
}

fn sites_of(job: &Value) -> Vec<Site> {
    let mut found = Vec::new();
    for field in ["spec", "annotations", "decoration_config"].into_iter().filter(|field| job.get(field).is_some()) {
        sites(
            &job[field],
            Site { pointer: format!("/{field}"), field: field.into(), outer: String::new() },
            &mut found,
        );
    }
    found.retain(|site| {
        !["command", "gcs_configuration", "utility_images"].iter().any(|dull| site.pointer.contains(dull))
    });
    found
}

impl Alterer {
    pub fn new(seed: u64, samples: &[Value]) -> Self {
        let mut seen: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for job in samples {
            for site in sites_of(job) {
                seen.entry(site.field).or_default().push(job.pointer(&site.pointer).unwrap().clone());
            }
        }
        Self { state: seed, seen }
    }

    /// A linear congruential generator: a seed gives the same jobs forever.
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % bound
    }

    fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }

    fn seen_in(&mut self, field: &str) -> Option<Value> {
        let index = self.below(self.seen.get(field)?.len());
        Some(self.seen[field][index].clone())
    }

    /// One of the samples with a change or two, and where they are.
    pub fn next(&mut self, samples: &[Value]) -> (Value, Vec<String>) {
        let sample = self.pick(samples);
        let (mut job, mut changed) = (sample.clone(), Vec::new());
        let wanted = 1 + self.below(4) / 3;
        while changed.len() < wanted || job == *sample {
            let sites = sites_of(&job);
            let site = self.pick(&sites);
            self.change(job.pointer_mut(&site.pointer).unwrap(), site);
            changed.push(format!("{} = {}", site.pointer, job.pointer(&site.pointer).unwrap()));
        }
        (job, changed)
    }

    fn change(&mut self, value: &mut Value, site: &Site) {
        let is_amount = AMOUNT_FIELDS.contains(&site.field.as_str()) || AMOUNT_FIELDS.contains(&site.outer.as_str());
        match (&mut *value, self.below(3)) {
            (Value::Bool(flag), _) => *flag = !*flag,
            (Value::Number(_), _) => *value = json!(self.pick(NUMBERS)),
            (Value::String(_), _) if is_amount => *value = json!(self.pick(AMOUNTS)),
            (Value::String(_), 0) => *value = self.seen_in(&site.field).unwrap_or(json!("")),
            (Value::String(_), _) => *value = json!(self.pick(TEXTS)),
            (Value::Array(items), 0) if !items.is_empty() => drop(items.remove(self.below(items.len()))),
            (Value::Array(items), 1) if !items.is_empty() => items.push(self.pick(items).clone()),
            (Value::Array(items), _) => items.extend(self.seen_in(&format!("{}[]", site.field))),
            (Value::Object(fields), 0) if !fields.is_empty() => {
                let keys: Vec<_> = fields.keys().cloned().collect();
                fields.remove(self.pick(&keys));
            }
            (Value::Object(fields), _) if MAPS.contains(&site.field.as_str()) => {
                fields.insert(self.pick(KEYS).to_string(), json!(self.pick(if is_amount { AMOUNTS } else { TEXTS })));
            }
            (Value::Object(fields), _) => {
                let Some(Value::Object(other)) = self.seen_in(&site.field) else { return };
                let other: Vec<_> = other.into_iter().collect();
                fields.extend((!other.is_empty()).then(|| self.pick(&other).clone()));
            }
            (Value::Null, _) => {}
        }
    }
}
