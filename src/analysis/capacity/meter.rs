//! From the steps of an amount over time to its peak, its mean and its plot.

use std::ops::Range;

use serde::Serialize;

use crate::base::sorting::Sort;

/// One amount over the time that is measured.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Level {
    /// The mean over time.
    pub usual: f64,
    /// Not exceeded for 95% of the time.
    pub p95: f64,
    pub peak: f64,
    /// When the peak is first reached, as Unix time.
    pub peak_at: i64,
    /// plank's limit, a queue's capacity, or what the cluster's manifests show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<f64>,
    /// How long it is above `limit` in all.
    pub time_over_limit: i64,
    /// The peak within each `step`.
    pub over_time: Vec<f64>,
}

/// Counts in thousandths, so that its sums are exact.
pub struct Meter {
    window: Range<i64>,
    amount: i128,
    since: i64,
    /// Each stretch of the window so far, and the amount during it.
    stretches: Vec<(Range<i64>, i128)>,
}

impl Meter {
    pub fn new(window: &Range<i64>) -> Self {
        Self { window: window.clone(), amount: 0, since: window.start, stretches: Vec::new() }
    }

    /// Changes must come in the order of time.
    pub fn add(&mut self, time: i64, thousandths: i128) {
        if thousandths != 0 {
            self.hold_until(time.min(self.window.end));
            self.amount += thousandths;
        }
    }

    fn hold_until(&mut self, time: i64) {
        if time > self.since {
            self.stretches.push((self.since..time, self.amount));
            self.since = time;
        }
    }

    pub fn level(mut self, step: i64, limit: Option<i128>) -> Level {
        self.hold_until(self.window.end);
        let Self { window, mut stretches, .. } = self;
        let length = |time: &Range<i64>| time.end - time.start;
        let whole = |thousandths: i128| thousandths as f64 / 1000.0;
        let step_of = |time: i64| ((time - window.start) / step) as usize;
        let mut peaks = vec![0; step_of(window.end - 1) + 1];
        for (time, amount) in &stretches {
            let touched = &mut peaks[step_of(time.start)..=step_of(time.end - 1)];
            touched.iter_mut().for_each(|peak| *peak = *amount.max(peak));
        }
        let sum: f64 = stretches.iter().map(|(time, amount)| length(time) as f64 * *amount as f64).sum();
        let over = stretches.iter().filter(|(_, amount)| limit.is_some_and(|limit| *amount > limit));
        let time_over_limit = over.map(|(time, _)| length(time)).sum();
        stretches.sort_on(|(time, amount)| (-amount, time.start));
        let mut time_this_high = 0;
        let p95 = stretches.iter().find(|(time, _)| {
            time_this_high += length(time);
            time_this_high * 20 > length(&window)
        });
        Level {
            usual: (sum / length(&window) as f64).round() / 1000.0,
            p95: p95.map_or(0.0, |(_, amount)| whole(*amount)),
            peak: stretches.first().map_or(0.0, |(_, amount)| whole(*amount)),
            peak_at: stretches.first().map_or(window.start, |(time, _)| time.start),
            limit: limit.map(whole),
            time_over_limit,
            over_time: peaks.into_iter().map(whole).collect(),
        }
    }
}
