//! `# plimsoll: ignore[RULE] reason` comments.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::levels::Levels;
use super::narrowing::RuleName;
use crate::base::finding::Finding;
use crate::base::fix::Fix;
use crate::base::parallel;
use crate::base::sorting::Sort;
use crate::base::source::{Source, Span};
use crate::lint::rules::project::comments::{INVALID_SUPPRESSION, UNUSED_SUPPRESSION};
use crate::lint::{Context, Findings, Rule, rules};
use crate::project::load::{Foreign, InputFile};
use crate::syntax::yaml;

const PREFIX: &str = "plimsoll:";

struct Suppression {
    name: RuleName,
    /// The name in the comment.
    at: Span,
    comment: Span,
    covers: Span,
    /// Whether that is one or more whole jobs, and not some lines of one.
    covers_jobs: bool,
    used: bool,
}

impl Suppression {
    fn silences(&self, finding: &Finding) -> bool {
        let covers = |span: &Span| self.covers.contains(&span.start());
        let is_covered = match finding.subject.job.as_deref() {
            Some(job) if covers(&job.heading) || job.alias.as_ref().is_some_and(covers) => true,
            // What excuses one job does not excuse another that takes over its text.
            Some(job) if job.alias.is_some() && (self.covers_jobs || finding.subject.policy.is_some()) => false,
            _ => covers(&finding.span),
        };
        is_covered && self.name.matches(finding)
    }

    /// Takes the name out of its list, or else the directive out of the comment, with its reason.
    fn removal(&self) -> Fix {
        let (source, name, comment) = (self.at.source(), self.at.range(), self.comment.range());
        let (before, after) = (&source.text[..name.start], &source.text[name.end..comment.end]);
        let range = if let Some(rest) = after.trim_start().strip_prefix(',') {
            name.start..comment.end - rest.trim_start().len()
        } else if let Some(rest) = before.trim_end().strip_suffix(',') {
            rest.len()..name.end
        } else {
            let (start, number) = (before.rfind('#').unwrap_or(comment.start), self.at.position().line);
            // Another tool's directive may follow, but the `#12` of a reason is none.
            match (after.find(" # "), before[..start].trim_end_matches([' ', '\t']).len()) {
                (Some(next), _) => start..name.end + next + 1,
                (None, end) if end == source.line_range(number).start => end..source.line_range(number + 1).start,
                (None, end) => end..comment.end,
            }
        };
        Fix::write(Span::new(source, range), "").titled("Remove the unused suppression")
    }
}

/// The suppressions of one file, by where they start.
struct InFile {
    all: Vec<Suppression>,
    /// For each, the furthest that it or an earlier one covers.
    reaches: Vec<usize>,
}

impl InFile {
    fn new(mut all: Vec<Suppression>) -> Self {
        all.sort_on(|it| it.covers.range().start);
        let reaches = all.iter().scan(0, |reach, it| {
            *reach = it.covers.range().end.max(*reach);
            Some(*reach)
        });
        Self { reaches: reaches.collect(), all }
    }

    fn silencing(&mut self, finding: &Finding) -> impl Iterator<Item = &mut Suppression> {
        let of_job = finding.subject.job.iter().flat_map(|job| job.alias.iter().chain([&job.heading]));
        let starts = of_job.chain([&finding.span]).map(|span| span.range().start);
        let (first, last) = starts.fold((usize::MAX, 0), |(first, last), at| (first.min(at), last.max(at)));
        let end = self.all.partition_point(|it| it.covers.range().start <= last);
        let start = self.reaches[..end].partition_point(|reach| *reach < first);
        self.all[start..end].iter_mut().filter(|it| it.silences(finding))
    }
}

/// Removes what comments silence, and adds what is wrong with the comments.
pub fn apply(cx: &Context<'_>, levels: &Levels<'_>, found: &mut Vec<Finding>, all_checks_finished: bool) {
    let read = cx.files.iter().chain(&cx.manifest_files).filter_map(|file| file.source.as_ref());
    let sources: FxHashMap<&str, &Arc<Source>> = found
        .chunk_by(|a, b| Arc::ptr_eq(a.span.source(), b.span.source()))
        .map(|run| run[0].span.source())
        .chain(read)
        .chain(cx.infrastructure.testgrid.files.values().flatten())
        .chain(&cx.analysis.generation().sources)
        .filter(|source| !source.text.is_empty() && cx.options.wants_file(&source.path))
        .map(|source| (source.path.as_str(), source))
        .collect();
    let mut out = Findings::default();
    let finder = memchr::memmem::Finder::new(PREFIX);
    let is_ours = |source: &&Arc<Source>| cx.foreign.get(&source.path) != Some(&Foreign::Central);
    let sources: Vec<_> = sources.into_values().filter(is_ours).collect();
    let marked = parallel::map(&sources, |it| finder.find(it.text.as_bytes()).map(|_| *it));
    let marked = Vec::from_iter(marked.into_iter().flatten());
    if marked.is_empty() {
        return;
    }
    let inputs = cx.files_by_name();
    let of_file = |source: &Arc<Source>| {
        let all = parse(cx, source, inputs.get(&*source.path).map_or(&[], Vec::as_slice), &mut out);
        (source.path.clone(), InFile::new(all))
    };
    let mut by_file: FxHashMap<String, InFile> = marked.into_iter().map(of_file).collect();

    found.retain(|finding| {
        let job_file =
            finding.subject.job.as_ref().map(|job| job.heading.path()).filter(|it| *it != finding.span.path());
        let mut silenced = false;
        for file in job_file.into_iter().chain([finding.span.path()]) {
            for suppression in by_file.get_mut(file).into_iter().flat_map(|all| all.silencing(finding)) {
                suppression.used = true;
                silenced = !finding.refused_by_prow;
                if !silenced {
                    out.add(&INVALID_SUPPRESSION, &suppression.at, "this cannot be silenced, because Prow refuses it")
                        .help("fix the finding, and remove the comment");
                }
            }
        }
        !silenced
    });
    // With a file unread, rules keep quiet that otherwise would not.
    if all_checks_finished && !found.iter().any(rules::leaves_things_unchecked) {
        let is_on = |rule: &Rule| cx.options.wants(rule.prow) && !rules::needs_clones(rule) && !levels.is_off(rule);
        for unused in by_file.values().flat_map(|file| &file.all).filter(|it| !it.used && is_on(it.name.rule)) {
            out.add(
                &UNUSED_SUPPRESSION,
                &unused.at,
                format!("there is no `{}` finding here to silence", unused.at.text()),
            )
            .help("remove it")
            .fix([unused.removal()]);
        }
    }
    found.extend(out.found.into_iter().map(|reported| *reported.finding));
}

fn parse(cx: &Context<'_>, source: &Arc<Source>, inputs: &[&InputFile], out: &mut Findings) -> Vec<Suppression> {
    let (mut suppressions, jobs) = (Vec::new(), jobs_in(inputs));
    let wrappers = inputs.iter().filter_map(|file| file.wrapper.as_ref());
    for comment in yaml::comments(source).into_iter().chain(wrappers.flat_map(|it| yaml::embedded_comments(&it.value)))
    {
        // Another tool's directive may come first, in the same comment.
        let Some(directive) = comment.text().split('#').find_map(|part| part.trim_start().strip_prefix(PREFIX)) else {
            continue;
        };
        let names = directive.trim_start().strip_prefix("ignore[").and_then(|rest| rest.split_once(']'));
        let Some((names, _reason)) = names else {
            if ["ignore", "disable", "allow"].iter().any(|verb| directive.trim_start().to_lowercase().starts_with(verb))
            {
                out.add(&INVALID_SUPPRESSION, &comment, "this comment silences nothing")
                    .help("write `# plimsoll: ignore[RULE] reason`");
            }
            continue;
        };
        let covers = covered(&jobs, &comment);
        let next = jobs.partition_point(|(name, _)| name.range().start < covers.range().start);
        let covers_jobs = jobs.get(next).is_some_and(|(name, _)| covers.contains(name));
        for name in names.split(',').map(str::trim) {
            let start = name.as_ptr().addr() - comment.source().text.as_ptr().addr();
            let at = Span::new(source, start..start + name.len());
            match RuleName::parse(name, &cx.settings) {
                Ok(name) => suppressions.push(Suppression {
                    name,
                    at,
                    comment: comment.clone(),
                    covers: covers.clone(),
                    covers_jobs,
                    used: false,
                }),
                Err(problem) => {
                    let finding = out.add(&INVALID_SUPPRESSION, at, problem.message);
                    finding.suggest(name, rules::all().map(|rule| rule.name)).help = problem.help;
                }
            }
        }
    }
    suppressions
}

/// The name and the extent of each job that spells out its own name, in the order of the file.
fn jobs_in(inputs: &[&InputFile]) -> Vec<(Span, Span)> {
    let jobs = inputs.iter().flat_map(|file| &file.definitions.jobs);
    let mut jobs: Vec<_> =
        jobs.map(|job| (job.at.get("name").span(), job.at.extent())).filter(|(name, job)| job.contains(name)).collect();
    jobs.sort_with(Ord::cmp);
    jobs
}

/// The line that a comment ends or is above, with all that is nested under it. On a job's name, the whole job.
fn covered(jobs: &[(Span, Span)], comment: &Span) -> Span {
    let source = comment.source();
    let lines = (comment.position().line..).map(|number| source.line_range(number));
    let mut code = lines.take_while(|line| line.start < source.text.len()).filter_map(|line| {
        let text = source.text[line.clone()].trim_start();
        (!text.is_empty() && !text.starts_with('#')).then(|| (line.len() - text.len(), text.starts_with('-'), line))
    });
    let Some((indent, is_item, first)) = code.next() else { return comment.clone() };
    // A list may be at the same depth as its key.
    let nested =
        code.take_while(|(depth, starts_item, _)| *depth > indent || (*depth == indent && *starts_item && !is_item));
    let first_line = Span::new(source, first.clone());
    let next = jobs.partition_point(|(name, _)| name.range().start < first.start);
    match jobs.get(next).filter(|(name, _)| first_line.contains(name)) {
        Some((_, job)) => job.clone(),
        None => Span::new(source, first.start..nested.last().map_or(first.end, |(_, _, line)| line.end)),
    }
}
