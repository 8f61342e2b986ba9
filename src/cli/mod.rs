//! The command line: arguments, printing and exit statuses.

mod accepting;
mod build;
mod capacity;
mod check;
mod checkconfig;
mod console;
mod diff;
mod discovery;
mod explain;
mod fix;
mod generate;
mod go_syntax;
mod help;
mod init;
mod inputs;
mod jobs;
mod locate;
mod process;
mod prow_flags;
mod render;
mod report;
mod runtime;
mod server;
mod tide;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use console::{ColorChoice, Console};

/// A compiler and linter for the configuration of Prow.
#[derive(Parser)]
#[command(name = "plimsoll", bin_name = "plimsoll", version)]
#[command(after_help = "Exit status: 0 success; 1 errors, warnings under --strict, or stale output; 2 could not run.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colours. `auto` uses them on a terminal, unless NO_COLOR is set.
    #[arg(long, global = true, value_enum, default_value_t, value_name = "WHEN")]
    color: ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    /// Check a Prow repository with every rule
    Check(check::Args),
    /// Check, then write the ConfigMaps and the report
    Build(build::Args),
    /// Run as a drop-in replacement for Prow's checkconfig: same flags, checks and exit status
    Checkconfig(checkconfig::Args),
    /// Expand job templates into plain Prow YAML
    Generate(generate::Args),
    /// Print jobs after defaults and presets
    Jobs(jobs::Args),
    /// Trace a cluster's RuntimeClasses to containerd, and show where the chain breaks
    Runtime(runtime::Args),
    /// Print the ProwJob or the decorated pod of a job, as mkpj and mkpod do
    Render(render::Args),
    /// Show what depends on what: queues, clusters, presets, secrets, images
    Report(report::Args),
    /// Simulate the load on each queue and cluster over time
    Capacity(capacity::Args),
    /// Show which jobs a pull request runs, and what it needs to merge
    Tide(tide::Args),
    /// Show the effective changes since a git revision
    Diff(diff::Args),
    /// Find the Prow configuration and write plimsoll.yaml
    Init(init::Args),
    /// Show what is read in which role, and which checks are idle for lack of an input
    Inputs(inputs::Args),
    /// Run the language server, on standard input and output
    Server(server::Args),
    /// Explain a rule, or list them all
    Explain(explain::Args),
    /// Print the JSON Schema of an input or an output
    Schema { name: crate::output::schema::Name },
    /// Print a shell completion script
    Completions { shell: clap_complete::Shell },
}

/// How a command that could run has ended.
#[derive(Clone, Copy, PartialEq)]
enum Status {
    Fine,
    Failed,
}

impl Status {
    fn failed_if(failed: bool) -> Self {
        if failed { Self::Failed } else { Self::Fine }
    }
}

const COULD_NOT_RUN: u8 = 2;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum TextOrJson {
    #[default]
    Text,
    Json,
}

/// Runs plimsoll as its binary does. The first argument is the program's name.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let syntax = Cli::command();
    let arguments = go_syntax::normalize(arguments.into_iter().map(Into::into).collect(), &syntax);
    let cli = match syntax.try_get_matches_from(arguments).and_then(|mut found| Cli::from_arg_matches_mut(&mut found)) {
        Ok(cli) => cli,
        Err(usage) => {
            let is_lost = usage.print().is_err_and(|error| error.kind() != std::io::ErrorKind::BrokenPipe);
            return ExitCode::from(if usage.use_stderr() || is_lost { COULD_NOT_RUN } else { 0 });
        }
    };
    let console = Console::new(cli.color);
    process::report_only_where_panics_are();
    let result = process::catch_bugs(|| match cli.command {
        // It would keep one of the pool's threads for good.
        Command::Server(_) => run_command(cli.command, &console),
        command => process::on_pool(|| run_command(command, &console)),
    });
    match result {
        Ok(Status::Fine) => ExitCode::SUCCESS,
        Ok(Status::Failed) => ExitCode::FAILURE,
        Err(error) => {
            console.say(&format!("error: {error:#}"));
            ExitCode::from(COULD_NOT_RUN)
        }
    }
}

fn run_command(command: Command, console: &Console) -> Result<Status> {
    match command {
        Command::Check(args) => check::run(&args, console),
        Command::Build(args) => build::run(&args, console),
        Command::Checkconfig(args) => checkconfig::run(&args, console),
        Command::Runtime(args) => runtime::run(&args, console),
        Command::Generate(args) => generate::run(&args, console),
        Command::Jobs(args) => jobs::run(&args, console),
        Command::Render(args) => render::run(&args, console),
        Command::Tide(args) => tide::run(&args, console),
        Command::Report(args) => report::run(&args, console),
        Command::Capacity(args) => capacity::run(&args, console),
        Command::Diff(args) => diff::run(&args, console),
        Command::Init(args) => init::run(&args, console),
        Command::Inputs(args) => inputs::run(&args, console),
        Command::Server(args) => server::run(&args),
        Command::Explain(args) => explain::run(&args, console),
        Command::Schema { name } => help::schema(name, console),
        Command::Completions { shell } => help::completions(shell, console),
    }
}
