//! Whenever `check --strict` passes, Prow loads from the built maps what was checked.

use std::collections::BTreeSet;
use std::io::Write;
use std::{env, fs};

use flate2::write::GzEncoder;
use rayon::prelude::*;

use crate::mount::{Keys, jobs, keys_of_manifest, mount};
use crate::support::{Repo, periodic};

struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    /// Mostly one of `usual`.
    fn pick<'a>(&mut self, usual: &[&'a str], risky: &[&'a str]) -> &'a str {
        let options = if self.one_in(9) { risky } else { usual };
        options[self.below(options.len())]
    }
}

fn write_jobs(repo: &Repo, dice: &mut Dice) {
    let file = |name: &str| format!("periodics:\n{}", periodic(name, "labels: {preset-cache: 'true'}"));
    repo.write("jobs/a.yaml", file("a"));
    repo.write(
        dice.pick(&["jobs/team/b.yaml"], &["jobs/team/b.yml", "jobs/b.yaml"]),
        file("b").replace('\n', dice.pick(&["\n", "\r\n"], &["\r"])),
    );
    repo.write(
        "jobs/team/deep/presets.yaml",
        "presets:\n- labels: {preset-cache: 'true'}\n  env: [{name: CACHE, value: here}]\n",
    );
    if dice.one_in(6) {
        let mut packed = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packed.write_all(file("packed").as_bytes()).unwrap();
        repo.write("jobs/packed.yaml", packed.finish().unwrap());
    }
    if dice.one_in(2) {
        let (draft, repeat) = (file("draft"), file("a"));
        let risky = [draft.as_str(), &repeat, "periodics: [", "presets: [{env: [{name: ALL, value: x}]}]"];
        repo.write(
            dice.pick(&["jobs/attic/old.yaml"], &["jobs/attic/a.yaml"]),
            dice.pick(&["mirror: x\n", ""], &risky),
        );
        match dice.below(3) {
            0 => repo.write("jobs/.prowignore", "attic/\n"),
            1 => repo.write("jobs/attic/.prowignore", "*.yaml\n"),
            _ => repo.write("jobs/.prowignore", "old.yaml\nattic/a.yaml\n"),
        }
    }
}

fn write_supplements(repo: &Repo, dice: &mut Dice) {
    repo.append("plimsoll.yaml", "supplemental: [extra]\n");
    for name in &["kites", "gliders"][dice.below(2)..] {
        let query = format!("tide:\n  queries:\n  - repos: [acme/{name}]\n    labels: [fly-{name}]\n");
        repo.write(format!("extra/acme/{name}/_prowconfig.yaml"), query);
        repo.write(
            format!("extra/acme/{name}/_pluginconfig.yaml"),
            format!("plugins:\n  acme/{name}:\n    plugins: [hold]\n"),
        );
    }
    if dice.one_in(3) {
        repo.write(
            "retired/acme/kites/old_prowconfig.yaml",
            "tide:\n  queries:\n  - repos: [acme/kites]\n    labels: [old]\n",
        );
    }
}

fn updater(dice: &mut Dice, has_supplements: bool) -> String {
    let mut text = format!("config_updater:\n  gzip: {}\n  maps:\n", dice.pick(&["false"], &["true"]));
    let mut entry = |dice: &mut Dice, glob: &str, fields: &[&str]| {
        let elsewhere = ["clusters: {default: [test-pods]}", "allowed_repos: [acme/site]", "denied_repos: [acme]"];
        let more = if dice.one_in(2) {
            dice.pick(&["allowed_repos: [acme]", "denied_repos: [acme/site]"], &elsewhere)
        } else {
            ""
        };
        let fields: Vec<&str> = fields.iter().copied().chain([more]).filter(|field| !field.is_empty()).collect();
        if !glob.is_empty() {
            text += &format!("    '{glob}': {{{}}}\n", fields.join(", "));
        }
    };
    let zip = |dice: &mut Dice| ["", "gzip: true", "gzip: false"][dice.below(3)];
    let no_zip = |dice: &mut Dice| dice.pick(&["", "gzip: false"], &["gzip: true", ""]);
    let by_path = |dice: &mut Dice| dice.pick(&["use_full_path_as_key: true"], &["", "key: all.yaml"]);

    let (glob, fields) =
        (dice.pick(&["config.yaml"], &["./config.yaml", "", "conf*.yaml"]), ["name: config", zip(dice)]);
    entry(dice, glob, &fields);
    let (glob, fields) = (dice.pick(&["plugins.yaml"], &["plugin.yaml", "plugins.*"]), ["name: plugins", no_zip(dice)]);
    entry(dice, glob, &fields);
    let glob = dice.pick(
        &["jobs/**/*.yaml", "jobs/**/*.{yaml,yml}", "jobs/**/*"],
        &["jobs/*.yaml", "job/**/*.yaml", "jobs/**", "*/**/*.yaml", ""],
    );
    let name = ["name: job-config", "partitioned_names: [job-config-0, job-config-1, job-config-2]"][dice.below(2)];
    let fields = [name, zip(dice), dice.pick(&["", "use_full_path_as_key: true"], &["key: jobs", "key: jobs.yaml"])];
    entry(dice, glob, &fields);
    if has_supplements {
        let glob = dice.pick(&["extra/**/*_prowconfig.yaml"], &["**/*_prowconfig.yaml", "extra/*_prowconfig.yaml", ""]);
        let fields = [["name: config", "name: config-extra"][dice.below(2)], zip(dice), by_path(dice)];
        entry(dice, glob, &fields);
        let glob = dice.pick(&["extra/**/*_pluginconfig.yaml"], &["extra/acme/kites/_pluginconfig.yaml", ""]);
        let fields = ["name: plugins", no_zip(dice), by_path(dice)];
        entry(dice, glob, &fields);
    }
    text
}

fn project(seed: u64) -> Repo {
    let (repo, dice) = (Repo::with_jobs(""), &mut Dice(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15)));
    repo.append("plimsoll.yaml", "plugins: plugins.yaml\n");
    write_jobs(&repo, dice);
    let has_supplements = dice.one_in(2);
    if has_supplements {
        write_supplements(&repo, dice);
    }
    let updater = if dice.one_in(8) { String::new() } else { updater(dice, has_supplements) };
    repo.write("plugins.yaml", format!("plugins:\n  acme/infra:\n    plugins: [config-updater]\n{updater}"));
    repo
}

/// The maps of Prow's namespace whose names start like this, as one projected volume.
fn volume(repo: &Repo, prefix: &str) -> Keys {
    let files = repo.path("out/default/prow").read_dir().unwrap().map(Result::unwrap);
    let wanted = files.filter(|file| file.file_name().to_str().unwrap().starts_with(prefix));
    wanted.flat_map(|file| keys_of_manifest(&fs::read_to_string(file.path()).unwrap())).collect()
}

const MOUNTED: [&str; 3] =
    ["--config-path=config/config.yaml", "--job-config-path=job-config", "--supplemental-prow-config-dir=config"];

fn merge_conditions(repo: &Repo, flags: &[&str]) -> Vec<String> {
    let of_repo = |name: &str| {
        let answer = repo.run(&[&["tide", name, "--branch", "main", "--format", "json"], flags].concat()).json();
        let terms = answer["queries"].as_array().unwrap().iter().flat_map(|query| query.as_array().unwrap());
        terms.map(|term| format!("{name} {}", term["subject"])).collect::<Vec<_>>()
    };
    [of_repo("acme/kites"), of_repo("acme/gliders")].concat()
}

/// Tells whether the project passed.
fn holds_for(seed: u64) -> bool {
    let (repo, pod) = (project(seed), Repo::empty());
    let status = repo.run(&["check", "--strict"]).status;
    if status != 0 {
        assert_eq!(status, 1, "seed {seed}");
        return false;
    }
    repo.run(&["build", "--out", "out", "--no-report"]).expect_status(0);
    ["config", "plugins", "job-config"].iter().for_each(|name| mount(&pod, name, &volume(&repo, name)));
    assert_eq!(jobs(&pod, &MOUNTED), jobs(&repo, &[]), "seed {seed}");
    assert_eq!(merge_conditions(&pod, &MOUNTED), merge_conditions(&repo, &[]), "seed {seed}");

    // No command prints the plugins, so their files are compared as Prow finds them.
    let loaded = volume(&repo, "plugins")
        .into_iter()
        .filter(|(key, _)| key == "plugins.yaml" || key.ends_with("_pluginconfig.yaml"));
    let sources = ["plugins.yaml", "extra/acme/kites/_pluginconfig.yaml", "extra/acme/gliders/_pluginconfig.yaml"];
    let sources: BTreeSet<_> = sources.iter().filter_map(|name| fs::read(repo.path(name)).ok()).collect();
    assert_eq!(BTreeSet::from_iter(loaded.map(|(_, content)| content)), sources, "seed {seed}");

    // For a run of Prow's own tools on the same mounts.
    if let Ok(folder) = env::var("PLIMSOLL_KEEP_MOUNTS") {
        fs::rename(pod.root(), format!("{folder}/{seed}-mounted")).unwrap();
        fs::rename(repo.root(), format!("{folder}/{seed}-sources")).unwrap();
    }
    true
}

#[test]
fn what_passes_is_what_prow_loads() {
    let count: u64 = env::var("PLIMSOLL_DELIVERIES").map_or(300, |count| count.parse().unwrap());
    let passed = (0..count).into_par_iter().filter(|seed| holds_for(*seed)).count() as u64;
    println!("{passed} of {count} projects passed");
    assert!(passed > count / 5 && passed < count * 4 / 5);
}

#[test]
fn an_edit_of_one_line_changes_one_line_of_the_map() {
    let text = format!("periodics:\n{}{}", periodic("a", "tags: ['\\n', \"\t \"] "), periodic("b", "  \n"));
    for text in [text.replace('\n', "\r\n"), format!("\u{feff}{text}"), format!("{text}# \u{2028}"), text] {
        let repo = Repo::with_jobs(&text);
        let built = || {
            repo.run(&["build", "--out", "out", "--no-report"]).expect_status(0);
            let manifest = repo.read("out/default/prow/job-config.yaml");
            assert_eq!(keys_of_manifest(&manifest)["a.yaml"], repo.read("jobs/a.yaml").as_bytes());
            manifest
        };
        let before = built();
        repo.replace("jobs/a.yaml", "1h", "2h");
        let after = built();
        let changed: Vec<_> = before.lines().zip(after.lines()).filter(|(old, new)| old != new).collect();
        assert!(matches!(changed[..], [(_, new)] if new.len() < 40), "{changed:?}");
    }
}
