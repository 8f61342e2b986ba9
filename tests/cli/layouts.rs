//! The same inputs in another layout give the same findings, or fewer where less is known.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use rayon::prelude::*;
use serde_json::Value;

use crate::cases::{Case, case_files};
use crate::support::{Repo, Run, periodic};

fn findings(repo: &Repo, flags: &[&str]) -> Vec<Value> {
    repo.run(&[&["check", "--format", "json"], flags].concat()).json()["diagnostics"].as_array().unwrap().clone()
}

/// Those that are run with path flags alone.
fn plain_cases(areas: &[&str]) -> Vec<(String, Case)> {
    let cases =
        areas.iter().flat_map(|area| case_files(area)).map(|path| (path.display().to_string(), Case::read(&path)));
    let is_plain =
        |case: &Case| case.get("upstream").is_some() && ["args", "encode"].iter().all(|key| case.get(key).is_none());
    cases.filter(|(_, case)| is_plain(case) && case.project_flags().contains(&"--job-config-path=jobs")).collect()
}

#[test]
fn without_its_config_a_project_has_no_finding_that_it_did_not_have() {
    let cases =
        plain_cases(&["decoration", "jobs", "periodics", "pods", "presets", "queues", "reported", "tide-config"]);
    assert!(cases.len() > 200);
    let new_findings = |(name, case): &(String, Case)| {
        let repo = case.unpack();
        let listed = |flags: &[&str]| {
            BTreeSet::from_iter(
                findings(&repo, flags).iter().map(|it| format!("{name}: {} {}", it["file"], it["rule"])),
            )
        };
        let whole = listed(&case.flags());
        // A config that cannot be read hides findings too.
        let is_read = !whole.iter().any(|it| it.contains("\"config.yaml\" \"invalid-value"));
        Vec::from_iter(listed(&["--job-config-path=jobs"]).difference(&whole).filter(|_| is_read).cloned())
    };
    let new: Vec<String> = cases.par_iter().flat_map(new_findings).collect();
    assert!(new.is_empty(), "{}", new.join("\n"));
}

#[test]
fn inside_config_maps_each_finding_is_at_its_own_line_and_column() {
    let cases = plain_cases(&["periodics", "presets", "regex", "yaml"]);
    let difference = |(name, case): &(String, Case)| {
        let repo = case.unpack();
        let jobs: Vec<_> = repo.path("jobs").read_dir().unwrap().map(Result::unwrap).collect();
        let names = jobs.iter().map(|entry| format!("jobs/{}", entry.file_name().display()));
        let files = BTreeMap::from_iter(
            names
                .chain(["config.yaml".to_owned()])
                .map(|name| (name.clone(), std::fs::read_to_string(repo.path(name)))),
        );
        // Only such text can be written as a block.
        let fits = |text: &String| {
            text.contains("ubmits:") | text.contains("periodics:") | text.contains("plank:")
                && !text.contains(|c: char| c != '\n' && !c.is_ascii_graphic() && c != ' ')
        };
        if !files.iter().all(|(name, text)| name.ends_with(".yaml") && text.as_ref().is_ok_and(fits)) {
            return None;
        }
        let (mut manifest, mut offsets) = (String::new(), BTreeMap::new());
        for (file, text) in &files {
            let (map, key) = file.split_once('/').unwrap_or(("config", file));
            manifest += &format!(
                "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {map}{}}}\ndata:\n  {key}: |2+\n",
                offsets.len()
            );
            offsets.insert(file.as_str(), manifest.lines().count() as u64);
            manifest.extend(text.as_ref().unwrap().lines().map(|line| format!("    {line}\n")));
        }
        repo.write("all.yaml", manifest);
        let place = |it: &Value, down: u64, right: u64| {
            (it["line"].as_u64().unwrap() + down, it["column"].as_u64().unwrap() + right, it["rule"].to_string())
        };
        let plain = findings(&repo, &["--config-path=config.yaml", "--job-config-path=jobs"]);
        let expected = BTreeSet::from_iter(plain.iter().map(|it| place(it, offsets[it["file"].as_str().unwrap()], 4)));
        let found = BTreeSet::from_iter(findings(&repo, &["--config-path=all.yaml"]).iter().map(|it| place(it, 0, 0)));
        Some((expected != found).then(|| format!("{name}: {expected:?} but {found:?}")))
    };
    let compared: Vec<Option<String>> = cases.par_iter().filter_map(difference).collect();
    assert!(compared.len() > 100, "{}", compared.len());
    let differences = Vec::from_iter(compared.into_iter().flatten());
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// Overlays with and without a prefix, a namespace and hashes, over a base with objects and generators.
fn kustomized(variant: usize) -> Repo {
    let on = |bit: usize, text: &'static str| if variant >> bit & 1 == 1 { text } else { "" };
    let repo = Repo::with_jobs("");
    repo.append("plimsoll.yaml", "clusters: {default: {manifests: [overlay]}}\n");
    repo.write(
        "base/plain.yaml",
        "apiVersion: v1\nkind: Secret\nmetadata: {name: plain, namespace: test-pods}\nstringData: {a: x}\n",
    );
    repo.write("base/dir/file.txt", "x");
    repo.write("base/vars.env", "# note\nc=1\n\n  d=2=3\n");
    let generators = "secretGenerator:\n- {name: made, namespace: test-pods, files: [dir/file.txt, b=dir/file.txt], envs: [vars.env]}\n\
                      - {name: fixed, namespace: other, literals: [a=1], options: {disableNameSuffixHash: true}}\n";
    let (no_hash, inner_prefix) =
        (on(0, "generatorOptions: {disableNameSuffixHash: true}\n"), on(1, "namePrefix: in-\n"));
    repo.write("base/kustomization.yaml", format!("resources: [plain.yaml]\n{generators}{no_hash}{inner_prefix}"));
    let outer = [on(2, "namePrefix: out-\n"), on(3, "namespace: test-pods\n"), on(4, "nameSuffix: -x\n")].concat();
    repo.write("overlay/kustomization.yaml", format!("resources: [../base]\n{outer}"));
    repo
}

/// Each `NAME/KEY` of the Secrets in the pods' namespace.
fn made_by_kustomize(repo: &Repo) -> BTreeSet<String> {
    let built = Run::of(Command::new("kustomize").args(["build", "overlay"]).current_dir(repo.root())).expect_status(0);
    let of_secret = |text: &str| {
        let name = text.lines().find_map(|line| line.strip_prefix("  name: ")).unwrap();
        let keys = text.lines().filter_map(|line| Some(line.strip_prefix("  ")?.split_once(": ")?.0));
        keys.filter(|key| !key.starts_with("name")).map(|key| format!("{name}/{key}")).collect::<Vec<_>>()
    };
    built.stdout.split("---\n").filter(|text| text.contains("namespace: test-pods")).flat_map(of_secret).collect()
}

#[test]
#[ignore = "needs kustomize"]
fn a_job_finds_just_the_secrets_and_keys_that_kustomize_makes() {
    for variant in 0..32 {
        let repo = kustomized(variant);
        let names = ["", "in-", "out-", "out-in-"].map(|prefix| {
            ["plain", "made", "fixed"].map(|name| ["", "-x"].map(|suffix| format!("{prefix}{name}{suffix}")))
        });
        let wanted: Vec<String> = names
            .as_flattened()
            .as_flattened()
            .iter()
            .flat_map(|name| ["a", "b", "c", "d", "file.txt"].map(|key| format!("{name}/{key}")))
            .collect();
        let variable = |(index, wanted): (usize, &String)| {
            let (name, key) = wanted.split_once('/').unwrap();
            format!("      - {{name: V{index}, valueFrom: {{secretKeyRef: {{name: {name}, key: {key}}}}}}}\n")
        };
        let job = format!("periodics:\n{}      env:\n", periodic("reader", ""));
        repo.write("jobs/a.yaml", job.clone() + &wanted.iter().enumerate().map(variable).collect::<String>());
        let in_jobs = findings(&repo, &[]).into_iter().filter(|it| it["file"] == "jobs/a.yaml");
        let missed =
            BTreeSet::from_iter(in_jobs.map(|it| it["line"].as_u64().unwrap() as usize - job.lines().count() - 1));
        let found = BTreeSet::from_iter(
            (0..wanted.len()).filter(|index| !missed.contains(index)).map(|index| wanted[index].clone()),
        );
        let real = BTreeSet::from_iter(made_by_kustomize(&repo).into_iter().filter(|made| wanted.contains(made)));
        assert!(!real.is_empty());
        assert_eq!(found, real, "variant {variant}");
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs kustomize"]
fn a_generators_map_is_built_as_kustomize_builds_it() {
    let repo = Repo::with_jobs(&format!("periodics:\n{}", periodic("a", "")));
    repo.write("jobs/team/a.yaml", format!("periodics:\n{}", periodic("b", "")));
    repo.write("jobs/vars.env", "A=1 2\n#B=2\n");
    let generator =
        "- {name: jobs, namespace: x, files: [a.yaml, b.yaml=team/a.yaml], literals: ['C=\"3\"'], envs: [vars.env]}";
    repo.write(
        "jobs/kustomization.yaml",
        format!("generatorOptions: {{disableNameSuffixHash: true}}\nconfigMapGenerator:\n{generator}\n"),
    );
    repo.write("kustomization.yaml", "resources: [jobs]\nnamespace: apps\nnameSuffix: -sky\n");
    let theirs = Run::of(Command::new("kustomize").arg("build").current_dir(repo.root())).expect_status(0).stdout;
    assert!(theirs.contains("name: jobs-sky\n  namespace: apps\n"));
    repo.run(&["build", "--out", "out"]).expect_status(0);
    let keys = crate::mount::keys_of_manifest;
    assert_eq!(keys(&repo.read("out/default/apps/jobs-sky.yaml")), keys(&theirs));
}
