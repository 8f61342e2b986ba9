//! What the work tree is compared with.

use super::{assert_says, assert_unchanged, diff, names};
use crate::support::{Repo, periodic};

fn jobs(name: &str) -> String {
    format!("periodics:\n{}", periodic(name, ""))
}

#[test]
fn a_merge_base_needs_a_branch_and_a_common_ancestor() {
    let repo = Repo::with_jobs("").committed();
    let refusal = |revision| repo.run(&["diff", revision]).expect_status(2).stderr;
    assert!(refusal("nowhere...").contains("cannot find the revision `nowhere`"));
    assert!(refusal("HEAD..HEAD").contains("is a range"));
    repo.git(&["branch", "old"]).expect_status(0);
    repo.git(&["checkout", "--orphan", "new"]).expect_status(0);
    repo.git(&["commit", "-m", "Another start"]).expect_status(0);
    assert!(refusal("old...").contains("no common ancestor"));
}

#[test]
fn a_submodule_is_compared_with_its_old_commit() {
    let (repo, theirs) = (Repo::with_jobs(""), Repo::empty());
    theirs.write("b.yaml", jobs("one"));
    let (repo, theirs) = (repo.committed(), theirs.committed());
    let origin = theirs.root().to_str().unwrap();
    repo.git(&["-c", "protocol.file.allow=always", "submodule", "add", origin, "jobs/theirs"]).expect_status(0);
    assert_eq!(names(&diff(&repo)["jobs"]), ["one"]);
    let repo = repo.committed();
    assert_unchanged(&repo);

    repo.write("jobs/theirs/c.yaml", jobs("two"));
    for arguments in [&["add", "."][..], &["commit", "-m", "More"]] {
        repo.git(&[&["-C", "jobs/theirs"], arguments].concat()).expect_status(0);
    }
    assert_eq!(names(&diff(&repo)["jobs"]), ["two"]);

    repo.git(&["add", "."]).expect_status(0);
    repo.git(&["submodule", "deinit", "--force", "--all"]).expect_status(0);
    assert_says(&repo, &["Possible changes since HEAD", "jobs/theirs"]);
    assert_unchanged(&repo.committed());
}
