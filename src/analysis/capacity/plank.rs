//! Which runs plank starts, and when.
//!
//! A run waits while plank is at its own limit. It also waits while the running and the older waiting runs of its
//! job's name, or of its queue, fill that limit: so a run that cannot start still keeps its place in a queue.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use rustc_hash::FxHashMap;

use super::Limits;
use crate::analysis::cluster::demand::Requests;

#[derive(Clone, Copy)]
pub struct Run {
    pub job: usize,
    pub created: i64,
    pub started: Option<i64>,
    pub length: i64,
}

impl Run {
    /// Known once it has started.
    pub fn end(&self) -> Option<i64> {
        Some(self.started? + self.length)
    }
}

/// The unfinished runs of one name, or of one queue.
#[derive(Default)]
struct Gate {
    running: usize,
    waiting: BTreeSet<usize>,
    /// Those of `waiting` that this gate turned away. Only the end of one of its runs can change that.
    refused: BTreeSet<usize>,
    /// Jobs of one name can have different limits.
    widest_limit: usize,
}

/// A gate that a job's runs pass, and the limit that they meet there.
#[derive(Clone, Copy)]
struct Passage {
    gate: usize,
    limit: Option<usize>,
}

pub struct Plank {
    /// In the order of their creation. The sets here hold positions in this list.
    pub runs: Vec<Run>,
    passages: Vec<[Passage; 2]>,
    gates: Vec<Gate>,
    /// Waiting runs that no gate has refused.
    candidates: BTreeSet<usize>,
    ends: BinaryHeap<Reverse<(i64, usize)>>,
    limit: usize,
}

impl Gate {
    fn has_room(&self, run: usize, limit: usize, runs: &[Run]) -> bool {
        let free = limit.saturating_sub(self.running);
        let older = || self.waiting.iter().take_while(|other| runs[**other].created < runs[run].created);
        self.waiting.len() <= free || older().take(free).count() < free
    }
}

impl Plank {
    pub fn new(jobs: &[Requests<'_>], limits: &Limits) -> Self {
        let (mut gates, mut known) = (Vec::<Gate>::new(), FxHashMap::default());
        let mut passage = |key, limit: Option<i64>| {
            let gate = *known.entry(key).or_insert(gates.len());
            gates.resize_with(known.len(), Gate::default);
            let limit = limit.and_then(|limit| usize::try_from(limit).ok());
            gates[gate].widest_limit = gates[gate].widest_limit.max(limit.unwrap_or(0));
            Passage { gate, limit }
        };
        let mut passages = Vec::new();
        for Requests { job, .. } in jobs {
            let queue = &job.job_queue_name;
            // A queue that the config lacks starts nothing.
            let capacity = (!queue.is_empty()).then(|| limits.queues.get(queue).copied().unwrap_or(0));
            let own = Some(job.max_concurrency).filter(|limit| *limit != 0);
            passages.push([passage(("job", &job.name), own), passage(("queue", queue), capacity)]);
        }
        let limit = limits.total.and_then(|limit| usize::try_from(limit).ok()).unwrap_or(usize::MAX);
        Self { runs: Vec::new(), passages, gates, candidates: BTreeSet::new(), ends: BinaryHeap::new(), limit }
    }

    /// Goes on to the next arrival or the next end of a run, whichever is first, and ends the runs of that moment.
    pub fn advance(&mut self, next_arrival: Option<i64>) -> Option<i64> {
        let now = self.ends.peek().map(|Reverse((end, _))| *end).into_iter().chain(next_arrival).min()?;
        while let Some(&Reverse((end, run))) = self.ends.peek()
            && end == now
        {
            self.ends.pop();
            for passage in self.passages[self.runs[run].job] {
                let gate = &mut self.gates[passage.gate];
                gate.running -= 1;
                while let Some(&first) = gate.refused.first()
                    && gate.has_room(first, gate.widest_limit, &self.runs)
                {
                    gate.refused.pop_first();
                    self.candidates.insert(first);
                }
            }
        }
        Some(now)
    }

    pub fn create(&mut self, job: usize, now: i64, length: i64) -> usize {
        let run = self.runs.len();
        self.runs.push(Run { job, created: now, started: None, length: length.max(1) });
        for passage in self.passages[job] {
            self.gates[passage.gate].waiting.insert(run);
        }
        self.candidates.insert(run);
        run
    }

    /// Starts all that may start, the oldest first, and returns them.
    pub fn start_runs(&mut self, now: i64) -> Vec<usize> {
        let mut started = Vec::new();
        while self.ends.len() < self.limit
            && let Some(run) = self.candidates.pop_first()
        {
            let passages = self.passages[self.runs[run].job];
            let is_shut =
                |it: &&Passage| it.limit.is_some_and(|limit| !self.gates[it.gate].has_room(run, limit, &self.runs));
            if let Some(shut) = passages.iter().find(is_shut) {
                self.gates[shut.gate].refused.insert(run);
                continue;
            }
            for passage in passages {
                self.gates[passage.gate].waiting.remove(&run);
                self.gates[passage.gate].running += 1;
            }
            self.runs[run].started = Some(now);
            self.ends.push(Reverse((now + self.runs[run].length, run)));
            started.push(run);
        }
        started
    }
}
