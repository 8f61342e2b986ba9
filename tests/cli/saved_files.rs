//! Files as editors, Windows and web pages leave them.

use crate::support::{Repo, periodic};

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn byte_order_marks_and_line_ends_change_nothing() {
    let jobs = ["jobs", "--format", "jsonl"];
    let clean = Repo::copy_of("examples/acme").run(&jobs).stdout;
    let savers: [fn(&str) -> Vec<u8>; 2] =
        [|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(), |text| utf16(&format!("\u{feff}{text}"))];
    for save in savers {
        let repo = Repo::copy_of("examples/acme");
        for name in [
            "plimsoll.yaml",
            "prow/config.yaml",
            "jobs/widgets/widgets.yaml",
            "jobs/generated/widgets-e2e-main.yaml",
            "templates/widgets-e2e.yaml",
        ] {
            repo.write(name, save(&repo.read(name)));
        }
        repo.run(&["check", "--strict"]).expect_status(0);
        assert_eq!(repo.run(&jobs).stdout, clean);
    }
}

#[test]
fn what_prow_cannot_read_is_one_finding_that_names_the_cause() {
    let with = |field: &str| format!("periodics:\n{}", periodic("nightly", field)).into_bytes();
    for (content, cause) in [
        (utf16("periodics: []"), "UTF-16 without a byte order mark"),
        (b"# caf\xe9\n".to_vec(), "not valid UTF-8"),
        (b"periodics:\n\t- name: a\n".to_vec(), "a tab cannot indent"),
        (with("hidden: “true”"), "curly quotes are not YAML quotes"),
        (with("hidden: true\u{a0}"), "non-breaking"),
        (with("cluster: &a default\nnamespace: *a\u{a0}"), "non-breaking"),
    ] {
        let repo = Repo::with_jobs("");
        repo.write("jobs/a.yaml", content);
        let run = repo.run(&["check"]).expect_status(1);
        assert!(run.stdout.contains(cause) && run.stderr.ends_with(": 1 error\n"), "{run:?}");
    }
}

#[test]
fn a_secret_is_not_shown_however_and_wherever_it_is_saved() {
    let secret = "stringData: {a: zzz}\nkind: Secret\napiVersion: v1\nmetadata: {name: a}\n";
    for (name, content) in [
        ("deploy/secret.yaml", utf16(secret)),
        ("deploy/secret.yaml", secret.replace("\nkind", "\n\tkind").into()),
        ("jobs/secret.yaml", secret.into()),
        ("templates/secret.yaml", secret.into()),
    ] {
        let repo = Repo::copy_of("examples/acme");
        repo.write(name, content);
        let run = repo.run(&["check"]);
        assert!(run.stdout.contains(name) && !run.stdout.contains("zzz") && !run.stdout.contains("z?z"), "{run:?}");
    }
}
