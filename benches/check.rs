//! Times the `plimsoll` binary on a project, beside parsing its job files alone and, if given, Prow's checkconfig.
//!
//! `cargo bench -- [PROJECT] [--checkconfig PATH] [--runs N] [--server]`.
//! The book's page on performance has the method.

#![expect(clippy::disallowed_methods, reason = "it measures the product from outside")]

mod editing;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use rayon::prelude::*;
use wait4::Wait4;

#[derive(Parser)]
struct Args {
    /// A folder with a plimsoll.yaml
    #[arg(default_value = "examples/acme")]
    project: PathBuf,
    /// Prow's checkconfig. It looks for cloud credentials, so run the benchmark without a network
    #[arg(long)]
    checkconfig: Option<PathBuf>,
    #[arg(long, default_value_t = 11, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Also time `render --all`
    #[arg(long)]
    render: bool,
    /// Also time `server` over 1,000 edits
    #[arg(long)]
    server: bool,
    /// Also time `capacity`
    #[arg(long)]
    capacity: bool,
    /// Be the process that only parses this folder
    #[arg(long, hide = true)]
    parse: Option<PathBuf>,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

struct Contender {
    name: &'static str,
    command: Command,
    seconds: Vec<f64>,
    mebibytes: Vec<f64>,
}

impl Contender {
    fn new(name: &'static str, program: &Path, arguments: &[&str], project: &Path) -> Result<Self> {
        let mut command = Command::new(program.canonicalize().with_context(|| program.display().to_string())?);
        command.args(arguments).current_dir(project).stdout(Stdio::null()).stderr(Stdio::null());
        command.envs([("STORAGE_EMULATOR_HOST", "127.0.0.1:1"), ("GCE_METADATA_HOST", "127.0.0.1:1")]);
        Ok(Self { name, command, seconds: Vec::new(), mebibytes: Vec::new() })
    }

    fn run(&mut self) -> Result<()> {
        let start = Instant::now();
        let usage = self.command.spawn()?.wait4()?;
        self.seconds.push(start.elapsed().as_secs_f64());
        self.mebibytes.push(usage.rusage.maxrss as f64 / f64::from(1 << 20));
        // Findings do not cut `check` short. Any other failure means that the work was not done.
        let has_findings = self.name == CHECK && usage.status.code() == Some(1);
        ensure!(usage.status.success() || has_findings, "{} ended with {}", self.name, usage.status);
        Ok(())
    }
}

const CHECK: &str = "plimsoll check";

fn main() -> Result<()> {
    let args = Args::parse();
    if let Some(folder) = &args.parse {
        return parse_alone(folder);
    }
    let mut contenders = contenders(&args)?;
    // Taking turns spreads a busy spell of the machine over all. The first round only warms the cache.
    for _ in 0..=args.runs {
        contenders.iter_mut().try_for_each(Contender::run)?;
    }
    println!("{:<18}{:>10}{:>12}{:>20}", "", "seconds", "peak MiB", "time against check");
    for contender in &contenders {
        let ratios = contender.seconds.iter().zip(&contenders[0].seconds).map(|(own, check)| own / check);
        let (seconds, mebibytes) =
            (median(contender.seconds.iter().copied()), median(contender.mebibytes.iter().copied()));
        println!("{:<18}{seconds:>10.3}{mebibytes:>12.0}{:>20.2}", contender.name, median(ratios));
    }
    if args.server {
        print_editing(&editing::measure(&args.project)?, &contenders);
    }
    Ok(())
}

fn print_editing(measured: &editing::Measured, contenders: &[Contender]) {
    let at = |sorted: &[f64], percent: usize| sorted[(sorted.len() - 1) * percent / 100] * 1000.0;
    println!("\n{:<40}{:>10}{:>10}{:>10}", "plimsoll server, in ms", "median", "90%", "longest");
    for (name, all) in
        [("from an edit to its file's findings", &measured.answers), ("the whole project", &measured.full_checks)]
    {
        println!("{name:<40}{:>10.1}{:>10.1}{:>10.1}", at(all, 50), at(all, 90), at(all, 100));
    }
    for contender in contenders {
        let ratio = median(contender.seconds.iter().copied()) * 1000.0 / at(&measured.answers, 50);
        println!("{} takes {ratio:.0} times as long as the median edit", contender.name);
    }
    if let [first, .., last] = measured.memory[..] {
        let (most, growth) = (measured.memory.iter().copied().fold(0.0, f64::max), (last / first - 1.0) * 100.0);
        println!("resident MiB: {first:.1} after the first check");
        println!("after 1,000 edits: {last:.1} ({growth:+.1}%), and at most {most:.1} on the way");
    }
}

fn contenders(args: &Args) -> Result<Vec<Contender>> {
    let settings =
        std::fs::read_to_string(args.project.join("plimsoll.yaml")).context("the project needs a plimsoll.yaml")?;
    let setting = |key: &str| {
        settings.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':')?.split_whitespace().next())
    };
    let jobs = setting("jobs").context("plimsoll.yaml names no jobs")?;
    let plimsoll = Path::new(env!("CARGO_BIN_EXE_plimsoll"));
    let mut all = vec![
        Contender::new(CHECK, plimsoll, &["check"], &args.project)?,
        Contender::new("parsing alone", &std::env::current_exe()?, &["--parse", jobs], &args.project)?,
    ];
    if args.render {
        all.push(Contender::new(
            "plimsoll render",
            plimsoll,
            &["render", "--all", "--as=pod", "--format=jsonl"],
            &args.project,
        )?);
    }
    if args.capacity {
        all.push(Contender::new("plimsoll capacity", plimsoll, &["capacity"], &args.project)?);
    }
    if let Some(checkconfig) = &args.checkconfig {
        let flags = [
            "--config-path",
            setting("config").context("plimsoll.yaml names no config")?,
            "--job-config-path",
            jobs,
            "--plugin-config",
            setting("plugins").unwrap_or(""),
            // It would wait for a bucket.
            "--exclude-warning=validate-cluster-field",
        ];
        all.push(Contender::new("checkconfig", checkconfig, &flags, &args.project)?);
    }
    Ok(all)
}

/// Reads every job file and runs the parser over it, keeping nothing.
fn parse_alone(folder: &Path) -> Result<()> {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    let is_yaml = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
    let files: Vec<PathBuf> = entries.map(ignore::DirEntry::into_path).filter(is_yaml).collect();
    files.par_iter().try_for_each(|path| {
        let text = std::fs::read_to_string(path)?;
        granit_parser::Parser::new_from_str(&text)
            .try_for_each(|event| event.map(|event| drop(std::hint::black_box(event))))?;
        Ok(())
    })
}

/// Of all rounds but the first.
fn median(rounds: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = rounds.skip(1).collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
