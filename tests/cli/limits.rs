//! Oversized input and a failing system end in a clear message, within a gigabyte of address space.

use std::fs;
use std::io::Write;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::support::{BINARY, Repo, Run, periodic};

/// Runs a script in which `$0` is plimsoll.
fn confined(repo: &Repo, script: &str) -> Run {
    let script = format!("ulimit -v 1000000; ulimit -t 120; {script}");
    Run::of(Command::new("sh").args(["-c", &script, BINARY]).env("RAYON_NUM_THREADS", "64").current_dir(repo.root()))
}

#[track_caller]
fn assert_refused(jobs: impl AsRef<[u8]>, cause: &str) {
    let repo = Repo::with_jobs("");
    repo.write("jobs/a.yaml", jobs);
    let run = confined(&repo, "$0 check --format short").expect_status(1);
    let findings: Vec<_> = run.stdout.lines().filter(|line| line.starts_with("jobs/a.yaml:")).collect();
    assert!(matches!(findings[..], [only] if only.contains(cause)), "{run:?}");
}

fn stale_example() -> Repo {
    let repo = Repo::copy_of("examples/acme");
    repo.run(&["build", "--out", "out"]).expect_status(0);
    repo.replace("templates/widgets-e2e.yaml", "make, e2e", "make, end-to-end");
    repo
}

#[test]
fn the_example_builds_whatever_the_number_of_threads() {
    confined(&Repo::copy_of("examples/acme"), "$0 build --out out").expect_status(0);
}

#[test]
fn size_is_limited_before_and_after_gzip() {
    assert_refused("#".repeat(33 << 20), "limit of 32 MiB");
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all("#".repeat(1 << 20).as_bytes()).unwrap();
    assert_refused(encoder.finish().unwrap().repeat(2000), "limit of 32 MiB");
}

#[test]
fn nesting_is_limited() {
    assert_refused("- ".repeat(100_000), "over 128 levels");
    assert_refused("[".repeat(100_000) + &"]".repeat(100_000), "over 128 levels");
}

#[test]
fn aliases_are_limited() {
    let doubling: String = (0..60).map(|level| format!("a{0}: &a{0} [*a{level}, *a{level}]\n", level + 1)).collect();
    assert_refused(format!("a0: &a0 x\n{doubling}"), "than Prow allows");
    assert_refused(format!("a: &a {}\nb: [{}]", "x".repeat(1 << 20), "*a,".repeat(200)), "over 128 MiB");
}

#[test]
fn aliases_are_limited_over_all_files_too() {
    let repo = Repo::with_jobs("");
    let text = format!("prow_ignored:\n  a: &a [{}]\n  b: [{}]\n", "1,".repeat(4000), "*a,".repeat(90));
    let refused = |files: std::ops::Range<usize>| {
        files.for_each(|index| repo.write(format!("jobs/{index:02}.yaml"), &text));
        let run = confined(&repo, "$0 check --format short");
        run.stdout
            .lines()
            .filter(|line| line.contains("in this folder's files"))
            .map(|it| it[..7].to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!([refused(0..23), refused(23..25)], [Vec::new(), vec!["jobs/23", "jobs/24"]]);
}

#[test]
fn a_small_file_cannot_decode_to_gigabytes() {
    let volumes = format!("periodics:\n- spec: &s {{volumes: [{}]}}\n", "{},".repeat(4000));
    assert_refused(volumes + &"- spec: *s\n".repeat(90), "over 256 MiB");
}

#[test]
fn findings_on_a_long_line_show_only_their_surroundings() {
    let fields: String = (0..500).map(|index| format!("{}{index}: 1, ", "é".repeat(50))).collect();
    let repo = Repo::with_jobs(&format!("{{{fields}}}"));
    let run = confined(&repo, "$0 check");
    assert_eq!(run.stdout.matches("[unknown-field]").count(), 500);
    assert!(run.stdout.len() < 500 * 2000);
}

#[test]
fn link_loops_and_pipes_are_findings() {
    let repo = Repo::with_jobs(&format!("periodics:\n{}", periodic("nightly", "")));
    symlink("loop.yaml", repo.path("jobs/loop.yaml")).unwrap();
    symlink("..", repo.path("jobs/up")).unwrap();
    let run = confined(&repo, "rm config.yaml; mkfifo config.yaml jobs/pipe.yaml; timeout 120 $0 check --format short");
    let run = run.expect_status(1);
    let files: Vec<_> = run.stdout.lines().filter_map(|line| line.split_once(":1:1: error[unreadable-file]")).collect();
    assert_eq!(files.iter().map(|it| it.0).collect::<Vec<_>>(), ["config.yaml", "jobs/loop.yaml", "jobs/pipe.yaml"]);
}

#[test]
fn a_pipe_from_the_shell_is_read() {
    confined(&Repo::with_jobs(""), "cat config.yaml | $0 check --config-path /dev/stdin").expect_status(0);
}

#[test]
fn a_closed_pipe_keeps_the_exit_status() {
    let (repo, (reader, writer)) = (Repo::with_jobs("["), std::io::pipe().unwrap());
    drop(reader);
    let mut command = Command::new(BINARY);
    command.arg("check").current_dir(repo.root()).stdout(writer.try_clone().unwrap()).stderr(writer);
    assert_eq!(command.status().unwrap().code(), Some(1));
}

#[test]
fn output_to_a_full_disk_is_a_failure() {
    let repo = Repo::with_jobs("");
    let run = confined(&repo, "$0 check --format json >/dev/full").expect_status(2);
    assert!(run.stderr.contains("cannot write to standard output"), "{run:?}");
    confined(&repo, "$0 --help >/dev/full").expect_status(2);
}

/// A file that outgrows `ulimit -f` kills the process, or fails as on a full disk if the signal is ignored.
#[test]
fn a_full_disk_or_a_kill_while_writing_loses_nothing() {
    let repo = stale_example();
    for (command, folder, parent) in [("generate", "jobs", "."), ("build --out out", "out", "out")] {
        let same = format!("diff -r -x '.plimsoll-staging-*' before {folder}");
        let has_staging = || {
            let mut entries = fs::read_dir(repo.path(parent)).unwrap();
            entries.any(|entry| entry.unwrap().file_name().to_string_lossy().starts_with(".plimsoll-staging-"))
        };
        confined(&repo, &format!("rm -rf before; cp -r {folder} before")).expect_status(0);

        confined(&repo, &format!("trap '' XFSZ; ulimit -f 1; $0 {command}")).expect_status(2);
        confined(&repo, &same).expect_status(0);
        assert!(!has_staging());

        confined(&repo, &format!("ulimit -c 0; ulimit -f 1; $0 {command}; test $? -gt 128")).expect_status(0);
        confined(&repo, &same).expect_status(0);
        assert!(has_staging());

        confined(&repo, &format!("$0 {command} && $0 {command} --check && ! {same}")).expect_status(0);
        assert!(!has_staging());
    }
}
