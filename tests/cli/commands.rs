//! Each example is the fields of a container. A `‸` marks where a finding must start.

use serde_json::Value;

use crate::support::Repo;

const PRESETS: &str = "presets:\n- env: [{name: FLAGS, value: --race}]\n";

fn jobs(heading: &str, schedule: &str, examples: &[String]) -> String {
    let job = |(index, fields): (usize, &String)| {
        let fields: String = fields.lines().map(|line| format!("        {line}\n")).collect();
        format!("  - name: job-{index}\n    {schedule}\n    spec:\n      containers:\n      - image: ci:v1\n{fields}")
    };
    format!("{PRESETS}{heading}\n{}", examples.iter().enumerate().map(job).collect::<String>())
}

fn periodics(examples: &[String]) -> String {
    jobs("periodics:", "interval: 1h", examples)
}

fn list(words: &str) -> String {
    format!("command: [{words}]")
}

fn under(header: &str, script: &str) -> String {
    format!("command: [runner.sh, bash, -ec]\nargs:\n- {header}{}", script.replace('\n', "\n  "))
}

fn script(text: &str) -> String {
    under("|\n  ", text)
}

fn findings(repo: &Repo) -> Vec<Value> {
    let report = repo.run(&["check", "--notes", "--format", "json"]).json();
    // Only a job without decoration can leave its command to the image.
    report["diagnostics"].as_array().unwrap().iter().filter(|it| it["rule"] != "undecorated-job").cloned().collect()
}

/// There must be no other finding of any rule.
#[track_caller]
fn assert_marks(wanted: &str, marked: &str) {
    let lines = Vec::from_iter(marked.lines());
    let mut marks = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let columns = line.chars().enumerate().filter(|(_, it)| *it == '‸').enumerate();
        marks.extend(columns.map(|(before, (at, _))| format!("{wanted} {}:{} {line}", index + 1, at - before + 1)));
    }
    let describe = |it: &Value| {
        let (severity, rule) = (it["severity"].as_str().unwrap(), it["rule"].as_str().unwrap());
        let line = lines[it["line"].as_u64().unwrap() as usize - 1];
        format!("{severity} {rule} {}:{} {line}", it["line"], it["column"])
    };
    let found = Vec::from_iter(findings(&Repo::with_jobs(&marked.replace('‸', ""))).iter().map(describe));
    assert_eq!(found.join("\n"), marks.join("\n"));
}

#[track_caller]
fn assert_found(wanted: &str, examples: &[String]) {
    assert_marks(wanted, &periodics(examples));
}

#[test]
fn unsplit_commands() {
    assert_found(
        "warning unsplit-command",
        &[
            list("‸make test"),
            list("‸/bin/bash hack/test.sh"),
            list("bash, ‸-c make"),
            list("/usr/local/bin/runner.sh, env, A=b c, timeout, 1h, ‸make test"),
            "args: [runner, ‸make build && make test]".to_owned(),
            list("/opt/my tools/run, a b"),
            list("./hack/runner.sh, a b"),
            list("env, -S, make test"),
            "args: [make test]".to_owned(),
        ],
    );
}

#[test]
fn shells_that_miss_their_script() {
    assert_found(
        "warning shell-without-c",
        &[
            list("runner.sh, bash, -euo, pipefail, ‸make test"),
            list("runner.sh, env, A=b, bash, ‸make test"),
            list("bash, --, ‸-c, make"),
            list("bash, -o, pipefail, -c, make test"),
            list("bash, hack/test.sh, a b"),
            list("lint, --shell, bash, a b"),
        ],
    );
    assert_found(
        "warning ignored-shell-arguments",
        &[list("sh, -c, make, ‸test"), list("sh, -c, make, ‸'&&', b"), list("sh, -c, 'make \"$@\"', sh, test")],
    );
}

#[test]
fn operators() {
    assert_found(
        "warning operator-without-shell",
        &[
            list("runner.sh, make, '‸&&', make, test, '&&', b"),
            list("go, test, -v, '‸|', tee, log"),
            list("bash, test.sh, '‸2>&1'"),
            list("make, build ‸&& make test"),
            list("cd, a ‸&&, bash, -c, make"),
            list("find, ., -exec, rm, '{}', ;, '‸&&', make"),
            list("runner.sh, ‸CGO_ENABLED=0, make"),
            list("make, CMD=a && b"),
            list("bump, --cmd, a && b, --separator, '|'"),
            list("ssh, host, a, '&&', b"),
            "args: [make, '&&', make, test]".to_owned(),
        ],
    );
}

#[test]
fn syntax_errors() {
    assert_found(
        "error shell-syntax",
        &[
            script("echo é\necho ‸\"a\necho \"b\"\n--flag"),
            script("‸if a; then\n  b"),
            script("a || exit 1\n‸&& b"),
            script("a=$$(b) $(FLAGS) $(JOB_NAME) ‸)"),
            script("if a; then\n  cat <<EOF\n  ‸EOF\nfi"),
            under(">\n  ", "‸for a in b; do\nc\ndone"),
            under("", r#""echo \"a\"\n\tb ‸'""#),
            under("", "'echo ''a'' $(b ‸;;)'"),
            list("sh, -o, errexit, -c, --, 'a ‸|'"),
            list("sh, -c, 'a=(b); [[ c ]]'"),
            list("sh, -c, 'echo $''a\\'''"),
            list("bash, -O, extglob, -c, 'rm !(a)'"),
            list("python, -c, 'print(1)'"),
            script("echo \\$(JOB_NAME) $$(date)"),
        ],
    );
    assert_found(
        "warning shell-syntax",
        &[script("rm ‸!(a)"), script("alias begin={\nbegin a; ‸}"), list("./ci.sh, a, bash, -c, 'b ‸)'")],
    );
    assert_found("note shell-syntax", &[script("exec make\n--flag \\ \n‸)")]);
}

#[test]
fn a_script_that_jobs_share_has_one_finding() {
    assert_found("error shell-syntax", &[under("&script ", "a ‸)"), under("", "*script")]);
}

#[test]
fn scripts_over_the_limits() {
    let deep = format!("{}‸{}", "{ ".repeat(100), "{ ".repeat(50_000));
    assert_found("note unchecked-script", &[script(&deep), under("‸", &"a ) ".repeat(40_000))]);
}

#[test]
fn lost_continuations() {
    assert_found(
        "warning lost-continuation",
        &[
            script("a \\\n  ‸--b\n  ‸--c\n  \"--d\""),
            script("a \\\n  # --b \\\n  ‸--c"),
            script("a \\\n\n  ‸--c"),
            script("x=$(a ‸>b\n  --c)"),
            script("a; ‸--b"),
            script("files=ls ‸-l"),
            script("a\n‸- --b"),
            script("go ‸test\n  $(FLAGS)"),
            script("b; -a() { b; }\n-a"),
            script("echo 'a\n--b'; [[ a &&\n-f b ]]; ((a\n-1))"),
        ],
    );
}

#[test]
fn stray_backslashes() {
    assert_found(
        "warning stray-backslash",
        &[
            under("", "a ‸\\\n--b \\\n--c"),
            under(">-\n  ", "a && ‸\\\nb"),
            under("", "a --b=\"c ‸\\\nd\""),
            under("", "a‸\\\n--b"),
            script("a ‸\\ \n  --b ‸\\ # why\n  --c"),
            script("a ‸\\ --b"),
            "command:\n- a\n- --b ‸\\\n- --c".to_owned(),
            "command:\n- a\n- --flags=--b ‸\\\n  --c".to_owned(),
            under(">\n  ", "a \\\n  --b"),
            under("", "cd My\\\nFiles"),
            script("cut -d \\  -f1; cut -d\\  -f1; echo \"a \\ -b\" '\\ \n'\nIFS=\\ \nb"),
        ],
    );
}

#[test]
fn the_fixes_restore_the_continuations() {
    let repo = Repo::with_jobs(&periodics(&[script("a \\  \n  --b\n  --c \n  --d")]));
    let mut lines = Vec::from_iter(repo.read("jobs/a.yaml").lines().map(str::to_owned));
    for finding in findings(&repo) {
        let edit = &finding["edits"][0];
        let index = |key: &str| edit[key].as_u64().unwrap() as usize - 1;
        lines[index("line")].replace_range(index("column")..index("end_column"), edit["text"].as_str().unwrap());
    }
    assert_eq!(lines.join("\n") + "\n", periodics(&[script("a \\\n  --b \\\n  --c \\\n  --d")]));
}

#[test]
fn variables_of_other_types_of_job() {
    let with = |text: &str, fields: &str| format!("{}\n{fields}", script(text));
    assert_found(
        "warning unset-prow-variable",
        &[
            script("a $‸REPO_NAME \"${‸PULL_NUMBER}\" $REPO_NAME '‸$(PULL_REFS)'"),
            script("echo $PULL_BASE_SHA\necho $‸PULL_BASE_SHA > version"),
            script("set -eu\necho $‸PULL_BASE_SHA"),
            script("PULL_REFS=$$‸PULL_REFS make"),
            script("a <<EOF\n$‸PULL_BASE_REF\nEOF"),
            list("a, '--ref=‸$(PULL_BASE_REF)', '--sha=$‸PULL_BASE_SHA', $REPO_NAME, $$(PULL_REFS)"),
            with("a", "env: [{name: TAG, value: v‸$(PULL_BASE_SHA)}]"),
            with("a $PULL_BASE_REF", "env: [{name: PULL_BASE_REF, value: main}]"),
            with("a $PULL_BASE_REF", "envFrom: [{configMapRef: {name: a}}]"),
            script("a '$PULL_REFS' ${PULL_NUMBER:-0} $PULL_REFS_FILE # $(PULL_REFS)"),
            script("export REPO_NAME=a\nfor REPO_OWNER in b; do c $REPO_OWNER/$REPO_NAME; done"),
            script("if [ -n \"$PULL_NUMBER\" ]; then a $PULL_PULL_SHA; fi"),
            script("case $JOB_TYPE in presubmit) a $PULL_NUMBER; esac"),
            script("source env.sh\na $REPO_NAME"),
            list("./ci.sh, bash, -c, a $REPO_NAME"),
            list("env, REPO_NAME=a, bash, -c, a $REPO_NAME"),
        ],
    );
    assert_found("note unset-prow-variable", &[script("echo \"at $‸PULL_BASE_SHA\"")]);
    let (heading, field) = ("postsubmits:\n  org/a:", "max_concurrency: 1");
    assert_marks("warning unset-prow-variable", &jobs(heading, field, &[script("a $PULL_REFS $‸PULL_NUMBER")]));
    assert_marks("", &jobs("presubmits:\n  org/a:", field, &[script("a $PULL_REFS $PULL_NUMBER")]));
}
