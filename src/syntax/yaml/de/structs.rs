//! What follows from the names of a struct and its fields, worked out once for each struct.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::syntax::yaml::tree::names_field;

const BUCKETS: usize = 128;

/// Of a struct's name, and of the names of its fields.
type Addresses = (*const str, *const [&'static str]);

pub struct Struct {
    pub names: &'static [&'static str],
    /// For each value of `bucket`, the first field that has it, or else the number of fields.
    first_in_bucket: [u16; BUCKETS],
    /// For each field, the next one in its bucket, in the same way.
    next_in_bucket: Vec<u16>,
    /// The positions of `<place>` and `<embed>`.
    pub markers: Vec<usize>,
    /// For each field, whether Go has it in an embedded struct, although it is not one here.
    pub is_flattened: Vec<bool>,
    /// A field that Go fills with its zero value and prints, where k8s-openapi would leave it out.
    pub always_set: Option<usize>,
    pub is_job_base: bool,
}

impl Struct {
    pub fn of(name: &'static str, names: &'static [&'static str]) -> Rc<Self> {
        thread_local!(static KNOWN: RefCell<FxHashMap<Addresses, Rc<Struct>>> = RefCell::default());
        let addresses = (std::ptr::from_ref(name), std::ptr::from_ref(names));
        KNOWN.with_borrow_mut(|known| match known.get(&addresses) {
            Some(found) => Rc::clone(found),
            None => Rc::clone(known.entry(addresses).or_insert(Rc::new(Self::new(name, names)))),
        })
    }

    fn new(name: &str, names: &'static [&'static str]) -> Self {
        let mut first_in_bucket = [names.len() as u16; BUCKETS];
        let mut next_in_bucket = vec![0; names.len()];
        for (index, field) in names.iter().enumerate().rev().filter(|(_, field)| !field.starts_with('<')) {
            next_in_bucket[index] = std::mem::replace(&mut first_in_bucket[bucket(field)], index as u16);
        }
        Self {
            names,
            first_in_bucket,
            next_in_bucket,
            markers: (0..names.len()).filter(|index| names[*index].starts_with('<')).collect(),
            is_flattened: names.iter().map(|field| is_embedded_in_kubernetes(name, field)).collect(),
            always_set: names.iter().position(|field| (name, *field) == ("ResourceFieldSelector", "divisor")),
            is_job_base: name == "JobBase",
        }
    }

    /// The field that Go takes a key for: the one that is spelt so, or else the first that it names.
    #[inline]
    pub fn position(&self, key: &str) -> Option<usize> {
        let (mut index, mut may_differ_in_case) = (usize::from(self.first_in_bucket[bucket(key)]), false);
        while let Some(name) = self.names.get(index) {
            if *name == key {
                return Some(index);
            }
            may_differ_in_case |= name.len() == key.len() && names_field(key, name);
            index = self.next_in_bucket[index].into();
        }
        if may_differ_in_case || !key.is_ascii() { self.search_ignoring_case(key) } else { None }
    }

    #[inline(never)]
    fn search_ignoring_case(&self, key: &str) -> Option<usize> {
        self.names.iter().position(|name| !name.starts_with('<') && names_field(key, name))
    }
}

/// The same for ASCII names that differ only in case.
#[inline]
fn bucket(name: &str) -> usize {
    match name.as_bytes() {
        [first, .., last] => (name.len() * 29 + usize::from(first | 0x20) * 7 + usize::from(last | 0x20)) % BUCKETS,
        _ => 0,
    }
}

/// k8s-openapi has flattened what these types embed in Go.
fn is_embedded_in_kubernetes(owner: &str, field: &str) -> bool {
    match owner {
        "Volume" => field != "name",
        "EphemeralContainer" => field != "targetContainerName",
        "Probe" => matches!(field, "exec" | "httpGet" | "tcpSocket" | "grpc"),
        "ConfigMapEnvSource"
        | "ConfigMapKeySelector"
        | "ConfigMapProjection"
        | "ConfigMapVolumeSource"
        | "SecretEnvSource"
        | "SecretKeySelector"
        | "SecretProjection" => field == "name",
        _ => false,
    }
}
