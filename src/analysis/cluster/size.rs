//! A pod's requests and limits once the API server has filled in its defaults.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::api::resource;

use super::Placed;
use crate::analysis::pod::DecoratedPod;
use crate::base::sorting::CollectMap;
use crate::project::model::objects::{Amounts, Bounds};
use crate::syntax::kube::pod::{Container, Origin, Part, Resource};
use crate::syntax::kube::quantity::Quantity;
use crate::syntax::yaml::Place;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Request,
    Limit,
}

impl Side {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Request => "request",
            Self::Limit => "limit",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Amount<'a> {
    pub value: Quantity,
    pub source: Source<'a>,
}

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Written(Origin),
    /// This field of a LimitRange's entry.
    Default(&'a Bounds, &'static str),
}

pub struct ContainerSize<'a> {
    pub container: &'a Container<'a>,
    is_init: bool,
    requests: BTreeMap<&'a str, Amount<'a>>,
    limits: BTreeMap<&'a str, Amount<'a>>,
}

pub struct Size<'a> {
    pod: &'a DecoratedPod<'a>,
    /// Init containers first.
    pub containers: Vec<ContainerSize<'a>>,
    overhead: Option<&'a Amounts>,
    /// False if a LimitRange could not be read, or two give different defaults: Kubernetes takes either.
    pub is_certain: bool,
}

impl<'a> ContainerSize<'a> {
    fn new(container: &'a Container<'a>, is_init: bool) -> Self {
        let amount = |part: &Part<Resource<'a>>| {
            Some((part.name, Amount { value: parse(part.amount)?, source: Source::Written(part.origin) }))
        };
        let requests = container.effective_requests().filter_map(amount).collect_map();
        Self { container, is_init, requests, limits: container.limits.iter().filter_map(amount).collect_map() }
    }

    pub fn get(&self, side: Side, resource: &str) -> Option<Amount<'a>> {
        if side == Side::Request { &self.requests } else { &self.limits }.get(resource).copied()
    }

    pub fn requested(&self) -> impl Iterator<Item = &'a str> {
        self.requests.keys().copied()
    }

    /// Returns whether these defaults agree with those that were taken before.
    fn take_defaults(&mut self, bounds: &'a Bounds) -> bool {
        // An entry's own defaults fall back on its other fields.
        let fields = [
            ("defaultRequest", &bounds.default_request),
            ("default", &bounds.default),
            ("max", &bounds.max),
            ("min", &bounds.min),
        ];
        let mut agree = true;
        for (amounts, fields) in [(&mut self.requests, &fields[..]), (&mut self.limits, &fields[1..3])] {
            for (name, value, field) in
                fields.iter().flat_map(|(field, all)| all.iter().map(|(name, value)| (name, *value, *field)))
            {
                let taken = amounts.entry(name).or_insert(Amount { value, source: Source::Default(bounds, field) });
                agree &= taken.value == value
                    || !matches!(taken.source, Source::Default(other, _) if !std::ptr::eq(other, bounds));
            }
        }
        agree
    }
}

impl<'a> Size<'a> {
    /// As far as the job alone tells.
    pub fn of_pod(pod: &'a DecoratedPod<'a>) -> Self {
        let init = pod.init_containers.iter().map(|container| ContainerSize::new(container, true));
        let containers =
            init.chain(pod.containers.iter().map(|container| ContainerSize::new(container, false))).collect();
        Self { pod, containers, overhead: None, is_certain: true }
    }

    pub fn in_cluster(placed: &'a Placed<'a>) -> Self {
        let mut size = Self::of_pod(&placed.pod);
        size.overhead = placed.runtime_class().map(|class| &class.overhead);
        size.is_certain = placed.objects.limit_ranges.whole;
        let ranges = placed.objects.limit_ranges.iter().filter(|range| range.is_in(placed.namespace()));
        for bounds in ranges.flat_map(|range| &range.limits).filter(|bounds| bounds.kind == "Container") {
            for container in &mut size.containers {
                size.is_certain &= container.take_defaults(bounds);
            }
        }
        size
    }

    /// The most that the containers hold at any one time, unless `spec.resources` speaks for them all.
    pub fn of_containers(&self, side: Side, resource: &str) -> Option<Quantity> {
        let (mut running, mut peak) = (Quantity::default(), None);
        for size in &self.containers {
            let Some(amount) = size.get(side, resource) else { continue };
            peak = peak.max(Some(running + amount.value));
            if !size.is_init || size.container.keeps_running() {
                running = running + amount.value;
            }
        }
        self.pod_level(side, resource).or(peak).or_else(|| self.pod_level(Side::Limit, resource))
    }

    fn pod_level(&self, side: Side, resource: &str) -> Option<Quantity> {
        let resources = self.pod.spec.resources.as_ref()?;
        parse(if side == Side::Request { &resources.requests } else { &resources.limits }.as_ref()?.get(resource)?)
    }

    /// With the overhead of the RuntimeClass: what a node and a quota must have.
    pub fn total(&self, side: Side, resource: &str) -> Quantity {
        let containers = self.of_containers(side, resource);
        let overhead = self.overhead.and_then(|overhead| overhead.get(resource)).copied();
        containers.unwrap_or_default()
            + overhead.filter(|_| side == Side::Request || containers.is_some()).unwrap_or_default()
    }

    /// Where the largest part of a total is written.
    pub fn largest_at(&self, side: Side, resource: &str) -> Place {
        if self.pod_level(side, resource).is_some() {
            return self.pod.job.field_at("spec.resources");
        }
        let amounts = self.containers.iter().filter_map(|size| size.get(side, resource));
        let written = amounts.filter(|amount| matches!(amount.source, Source::Written(_)));
        written
            .max_by_key(|amount| amount.value)
            .map_or_else(|| self.pod.job.name_at(), |amount| self.place(amount, resource))
    }

    pub fn place(&self, amount: Amount<'_>, resource: &str) -> Place {
        match amount.source {
            Source::Written(origin) => self.pod.place(origin),
            Source::Default(bounds, field) => bounds.at.get(field).entry(resource),
        }
    }
}

fn parse(amount: &resource::Quantity) -> Option<Quantity> {
    Quantity::parse(&amount.0).ok()
}
