use proptest::prelude::*;

use super::*;
use crate::base::fault::Problem;

fn parse(text: &str) -> Result<Template<'_>, Problem> {
    Template::parse(text, Dialect::named(""))
}

fn faults(text: &str, data: &Data) -> Vec<Failure> {
    parse(text).unwrap_or_else(|problem| panic!("{text}: {problem:?}")).faults(data)
}

/// The text of each fault that certainly stops execution.
fn failures<'t>(text: &'t str, data: &Data) -> Vec<&'t str> {
    faults(text, data).into_iter().filter(Failure::stops_execution).map(|fault| &text[fault.problem.range]).collect()
}

fn periodic() -> Data {
    Data::any("*ProwJob").with(".Spec.Type", Known::text("periodic")).with(".Spec.Refs", Known::Zero)
}

#[test]
fn odd_syntax_that_go_accepts() {
    for text in [
        "}} {{- /* }} */ -}} {{1 |}}",
        "{{if(1)}}{{else if 2}}{{else}}{{end}}{{with 1}}{{else with 2}}{{end}}",
        "{{$x = 1}}{{$:=2}}{{range $i, $i}}{{break}}{{end}}",
        r#"{{0x_f}}{{1_0.5}}{{0x1p-2}}{{1+2i}}{{08i}}{{'\''}}{{"\xff\u00e9\101"}}{{18446744073709551615}}"#,
        r#"{{define "a"}} {{end}}{{define "a"}}x{{end}}{{block `b` .}}{{end}}"#,
        "{{.é}}{{print.X}}{{(.).X}}",
    ] {
        assert_eq!(parse(text).err(), None, "{text}");
    }
}

#[test]
fn syntax_errors_point_at_their_cause() {
    for (text, cause) in [
        ("a {{.X", "{{"),
        ("{{.X}", "}"),
        ("{{if 1}}", "if"),
        ("{{end}}", "end"),
        ("{{with 1}}{{else if 2}}{{end}}", "if"),
        ("{{if 1}}{{else}}{{else}}{{end}}", "else"),
        ("{{range 1}}{{else}}{{break}}{{end}}", "break"),
        ("{{if 1}}{{$x := 1}}{{end}}{{$x}}", "$x"),
        ("{{$a, $b := 1}}", ","),
        ("{{.X | lower}}", "lower"),
        ("{{replace 1 2 3}}", "replace"),
        ("{{1 | 2}}", "2"),
        ("{{not(1)}}", "(1)"),
        ("{{(1}}", "}}"),
        ("{{08}}", "08"),
        ("{{1_}}", "1_"),
        ("{{'ab'}}", "'ab'"),
        (r#"{{"\d"}}"#, r#""\d""#),
        ("{{.a²}}", "²"),
        (r#"{{define "a"}}x{{end}}{{define `a`}}y{{end}}"#, "`a`"),
        (r#"{{if 1}}{{define "a"}}{{end}}{{end}}"#, "define"),
    ] {
        assert_eq!(parse(text).err().map(|problem| &text[problem.range]), Some(cause), "{text}");
    }
}

#[test]
fn execution_on_an_empty_job() {
    for (text, expected) in [
        ("{{.Spec.Refs.Org}}", &[".Spec.Refs.Org"][..]),
        ("{{if .Spec.Refs}}{{.Wrong}}{{end}}{{if .Complete}}{{.Wrong}}{{end}}", &[]),
        ("{{if eq .ClusterAlias `default`}}{{.Wrong}}{{end}}", &[".Wrong"]),
        ("{{.Labels.a.b}}{{index .Labels `a`}}{{.Status.CompletionTime.IsZero}}", &[]),
        ("{{.Status.CompletionTime.Format `15:04`}}", &[".Status.CompletionTime.Format"]),
        ("{{slice .Status.BuildID 0 4}}", &["4"]),
        ("{{range $i := 3}}{{if eq $i 2}}{{$.Wrong}}{{end}}{{end}}", &[".Wrong"]),
        ("{{range $i := 3}}{{if eq $i 1}}{{break}}{{end}}{{if eq $i 2}}{{$.Wrong}}{{end}}{{end}}", &[]),
        ("{{printf .Spec.Type}}{{eq .Spec.Job 1}}{{len 3}}", &[".Spec.Type", "1", "3"]),
        ("{{if printf `%s` .Spec.Job}}{{else}}{{$x = 1}}{{end}}", &["$x"]),
        ("{{define `a`}}{{template `a`}}{{end}}{{template `a`}}", &["`a`"]),
        ("{{.String}}{{.ObjectMeta.String}}", &[".String"]),
    ] {
        assert_eq!(failures(text, &Data::blank("*ProwJob")), expected, "{text}");
    }
}

#[test]
fn guards_keep_execution_from_what_is_nil() {
    for text in [
        "{{with .Spec.Refs}}{{.Org}}{{end}}",
        "{{if ne .Spec.Type `periodic`}}{{.Spec.Refs.Org}}{{end}}",
        "{{if not .Spec.Refs}}{{else}}{{.Spec.Refs.Org}}{{end}}",
        "{{if eq .Spec.Refs nil}}{{else}}{{.Spec.Refs.Org}}{{end}}",
        "{{with and .Spec.Refs .Spec.Refs.Pulls}}{{(index . 0).Author}}{{end}}",
        "{{$pr := eq .Spec.Type `presubmit` `batch`}}{{if $pr}}{{.Spec.Refs.Org}}{{end}}",
        "{{if eq .Spec.Job `pull-unit`}}{{.Spec.Refs.Org}}{{end}}",
        "{{$r := ``}}{{range .Spec.ExtraRefs}}{{if $r}}{{$r.Org}}{{end}}{{$r = .}}{{end}}",
    ] {
        assert!(faults(text, &periodic()).is_empty(), "{text}");
    }
    let through_define = "{{define `repo`}}{{.Repo}}{{end}}{{$refs := .Spec.Refs}}{{template `repo` $refs}}";
    assert_eq!(faults(through_define, &periodic())[0].cause, Cause::Absent(".Spec.Refs".into()));
}

#[test]
fn wrong_fields_are_found_in_branches_not_taken_and_get_a_suggestion() {
    for (text, help) in [
        ("{{with .Spec.Refs}}{{.BaseSha}}{{end}}", "did you mean `.BaseSHA`?"),
        ("{{.BaseSHA}}", "did you mean `.Spec.Refs.BaseSHA`?"),
        ("{{.Spec.JobName}}", "did you mean `.Spec.Job`?"),
        ("{{range .Spec.ExtraRefs}}{{.Status}}{{end}}", "did you mean `$.Status`?"),
        ("{{.Spec.ExtraRefs.Org}}", "it is a list: use `range`, or `(index .Spec.ExtraRefs 0).Org`"),
        ("{{eq .Status.State `failur`}}", "did you mean `failure`?"),
    ] {
        let found: Vec<_> = faults(text, &periodic()).into_iter().map(|fault| fault.problem.help).collect();
        assert_eq!(found, [Some(help.into())], "{text}");
    }
}

#[test]
fn a_copy_lacks_the_methods_of_a_pointer() {
    let text = "{{.GitHubLabels}}{{range .GitHub.Labels.Nodes}}{{.Name}}{{end}}{{.GitHub.UpdatedAt.Year}}";
    assert_eq!(failures(text, &Data::any("CodeReviewCommon")), [".GitHubLabels"]);
}

#[test]
fn nesting_and_work_are_bounded() {
    let nest =
        |depth: usize, inner: &str| format!("{}{inner}{}", "{{range 9999}}".repeat(depth), "{{end}}".repeat(depth));
    assert!(parse(&nest(parser::MAX_NESTING + 1, "")).is_err());
    let deepest = format!("{{{{define `a`}}}}{}{{{{end}}}}", nest(parser::MAX_NESTING - 1, "{{template `a` .}}"));
    assert_eq!(failures(&format!("{deepest}{{{{template `a`}}}}{{{{.Wrong}}}}"), &periodic()), ["`a`", ".Wrong"]);
    let doubling = "{{$s := `x`}}{{range 999}}{{$s = print $s $s}}{{end}}{{index .Name 0 0 0}}";
    assert_eq!(failures(doubling, &periodic()), [".Name 0"]);
}

proptest! {
    #[test]
    fn no_text_panics(text in r#"(\{\{(if |range |end|else|index |slice |printf |\.Spec|\.Name|\$|[ -.0-3é"`|()%])*\}?\}){0,4}"#) {
        let ranges = match parse(&text) {
            Ok(template) => template.faults(&Data::blank("*ProwJob")).into_iter().map(|f| f.problem.range).collect(),
            Err(problem) => vec![problem.range],
        };
        prop_assert!(ranges.into_iter().all(|range| text.get(range).is_some()));
    }
}
