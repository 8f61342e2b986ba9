use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::parse::Parsed;
use super::*;
use crate::base::fault::FaultKind;
use crate::base::source::Source;

fn parsed(text: &str) -> Parsed {
    parse(Source::new("a.yaml", text))
}

pub fn root(text: &str) -> Place {
    let Parsed { root, faults } = parsed(text);
    root.unwrap_or_else(|| panic!("{text:?} is refused: {faults:?}"))
}

fn faults(text: &str) -> Vec<(FaultKind, usize)> {
    parsed(text).faults.iter().map(|fault| (fault.kind, fault.span.position().line)).collect()
}

/// Fails once, with every row that is wrong.
fn check_all<T>(rows: &[T], check: impl Fn(&T) -> Option<String>) {
    let wrong: Vec<_> = rows.iter().filter_map(check).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn values_are_those_that_prow_reads() {
    let rows = [
        ("", json!(null)),
        ("---\n# nothing\n", json!(null)),
        ("[yes, 'yes', 017, 1e2, 1.5, ~, 1:30]", json!([true, "yes", 15, 100, 1.5, null, "1:30"])),
        ("{on: a, 0x10: b, 1.50: c}", json!({"true": "a", "16": "b", "1.5": "c"})),
        ("[!!str 1, !!int '2', !x 3, !!binary aGk=, !!str ]", json!(["1", 2, "3", "hi", ""])),
        ("a: &a {x: 1}\nb: {x: 2, <<: *a}\nc: {<<: *a, x: 2}", json!({"a": {"x": 1}, "b": {"x": 1}, "c": {"x": 2}})),
        ("{<<: [{x: 1}, {x: 2, z: 2}], '<<': 3}", json!({"x": 1, "z": 2, "<<": 3})),
        ("- &k 1: a\n- *k : b\n- *k", json!([{"1": "a"}, {"1": "b"}, 1])),
        ("a: |\n  x\n  \ty\nb: >-\n  x\n  y", json!({"a": "x\n\ty\n", "b": "x y"})),
        ("a:\tb\t# c\nd: [e,\n\tf]\t\ng: h\n  \t\n", json!({"a": "b", "d": ["e", "f"], "g": "h"})),
        ("a: \"it\\'s\"#c\nb: [-, x, -]#c\nc: |#c\n  d\n", json!({"a": "it's", "b": ["-", "x", "-"], "c": "d\n"})),
        ("- [a:, \"\\'\", b:]\n- &k c\n- *k: d", json!([["a:", "'", "b:"], "c", {"c": "d"}])),
        ("# c\u{2028}a: b", json!({"a": "b"})),
        ("%YAML 1.1\n---\na: \"\\\\/\"", json!({"a": "\\/"})),
        ("  a: 1\nb: [", json!({"a": 1})),
        ("a: 1\n---\n\t]", json!({"a": 1})),
    ];
    check_all(&rows, |(text, want)| {
        let Parsed { root, faults } = parsed(text);
        let got = root.map(|root| root.to_json());
        (got.as_ref() != Some(want)).then(|| format!("{text:?}: {got:?} {faults:?}"))
    });
}

#[test]
fn refusals_name_the_line_and_the_cause() {
    let deep = "[".repeat(limits::DEPTH + 1) + &"]".repeat(limits::DEPTH + 1);
    let bomb: String = (1..9).map(|n| format!("- &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9))).collect();
    let chain: String = (1..200).map(|n| format!("- &a{n} [*a{}, {}]\n", n - 1, "x,".repeat(9))).collect();
    let wide = format!("- &a {}\n{}", "x".repeat(1 << 20), "- *a\n".repeat(200));
    let rows = [
        ("a:\n-\tb", 2, "tab"),
        ("a: 'b'\n \t# c\nd: e", 2, "tab"),
        ("a: b\n\t\nd: e", 2, "tab"),
        ("a:\n- b: 1\n\tc: 2", 3, "tab"),
        ("a: |\n  \tb\n", 2, "tab"),
        ("{\n\t\"a\": \"b\\/c\"\n}", 2, "escape"),
        ("a: [b?]", 1, "contain `?`"),
        ("a: [:80]", 1, "start with `:`"),
        ("{a\n: b}", 1, "same line"),
        ("a: &b.c d", 1, "cannot contain `.`"),
        ("a: \"\\/\"", 1, "escape"),
        ("a: \"b\n  \\d\"", 2, "backslash"),
        ("a: \"\\ud83d\\ude00\"", 1, "surrogate"),
        ("a: 1\n: b", 2, "empty or null"),
        ("a: {{ b }}", 1, "template"),
        ("%YAML 1.2\n---\na: b", 1, "directives"),
        ("a: b\n---\n# \u{1b}", 3, "U+001B"),
        ("a: &a\n  b: *a", 2, "inside the value"),
        ("a: *b", 1, "no anchor"),
        ("a: *.go", 1, "start with `*`"),
        ("a: &a [{}]\n<<: *a", 2, "only maps"),
        ("a: !!int b", 1, "`!!int`"),
        ("a\nb: c", 2, "key cannot start"),
        ("a: b\n%c: d", 2, "directives"),
        ("a: b: c", 1, "key cannot start"),
        ("a: [b\nc: d\n", 1, "never closed"),
        ("a: 'b\nc: d\n", 1, "never closed"),
        ("a: “b: c”", 1, "curly"),
        ("a: 1\nb:\u{a0}2\nc: 3", 2, "non-breaking"),
        ("a: 1\n<<<<<<< HEAD\nb: 2\n=======\nb: 3\n>>>>>>> other\n", 2, "merge conflict"),
        (&deep, 1, "levels deep"),
        (&format!("- &a0 x\n{bomb}"), 5, "than Prow allows"),
        (&format!("- &a0 x\n{chain}"), 129, "levels deep"),
        (&wide, 130, "MiB"),
    ];
    check_all(&rows, |&(text, line, words)| {
        let Parsed { root, faults: found } = parsed(text);
        let is_right =
            root.is_none() && faults(text) == [(FaultKind::Syntax, line)] && found[0].message.contains(words);
        (!is_right).then(|| format!("{text:.60?}: {found:?}"))
    });
}

#[test]
fn what_prow_drops_silently_is_reported() {
    assert_eq!(faults("a: 1\nb: 2\na: 3"), [(FaultKind::DuplicateKey, 3)]);
    assert_eq!(faults("a: 1\nb: [2]\n<<: {a: 2, b: [2]}"), [(FaultKind::OverriddenByMerge, 1)]);
    assert_eq!(faults("a: 1\n---\nb: 2"), [(FaultKind::IgnoredDocument, 3)]);
    assert_eq!(faults("---\n---\nb: 2"), [(FaultKind::IgnoredDocument, 3)]);
    assert_eq!(faults("  a: 1\nb: 2"), [(FaultKind::IgnoredDocument, 2)]);
    let clean = [
        "<<: {a: 1}\na: 2\n---\n# end\n...\n",
        "a:",
        "a:\n-\n-",
        "a: &x",
        "a: !!str",
        "a: |\n",
        "a: |+\n  b\n\n# c\n",
        "a: [b: c]",
        "- - -",
        "- a:\n-",
        "? a",
        "--- &a",
        "&a",
        "a: &x\n- !!map\n  ? b\n  : - &y\n",
        "- |\n-",
        "- |\n  a\n-",
        "- [a, ]\n- {b: }\n-",
    ];
    check_all(&clean, |text| (!faults(text).is_empty()).then(|| format!("{text:?}: {:?}", parsed(text).faults)));
}

#[test]
fn navigation_stays_on_the_nearest_ancestor() {
    let at =
        root("Jobs:\n- name: a # c\n  NAME: b\n  tags: [x, &t 'y z', *t]\n  run: |\n    go\n- # none\n- ~\non: 1\n");
    let job = at.path("jobs.0");
    assert_eq!(job.get("Name").as_str(), Some("a"));
    assert_eq!(job.span().text(), "name: a # c");
    assert_eq!(job.get("tags").find("y z").span().text(), "'y z'");
    assert_eq!(job.get("tags").extent().text(), "tags: [x, &t 'y z', *t]");
    assert!(job.path("tags.1").is_same_node(&job.path("tags.2")));
    assert_eq!(job.get("run").span().text(), "run");
    assert_eq!(job.get("run").extent().text(), "run: |\n    go");
    assert_eq!(at.path("jobs.1").span().position().line, 7);
    assert_eq!(at.entry("true").key_span().text(), "on");
    let missing = job.path("tags.7.name");
    assert!(!missing.exists() && !missing.item(0).exists() && missing.items().next().is_none());
    assert_eq!(missing.span().text(), "tags");
    assert_eq!(Place::default().get("a").span().path(), "");
}

#[test]
fn large_maps_keep_their_order_and_find_each_key() {
    let at = root(&(0..100).rev().map(|n| format!("k{n}: {n}\n")).collect::<String>());
    assert_eq!(at.entries().next().map(|(key, _)| key), Some("k99"));
    assert!((0..100).all(|n| at.entry(&format!("k{n}")).to_json() == json!(n)));
    assert!(!at.entry("k").exists());
}

#[test]
fn parts_of_a_string_are_found_in_every_style() {
    let styles = [
        "x HERE",
        "x\n  y HERE z",
        "'it''s HERE'",
        "\"\\u00e9\\t\\\n  \\' HERE\"",
        "|\n  x\n    HERE\n",
        ">\n\n  x\n\n  HERE y",
    ];
    for written in styles {
        let at = root(&format!("a: {written}")).get("a");
        let start = at.as_str().unwrap().find("HERE").unwrap();
        assert_eq!(at.span_within(start..start + 4).text(), "HERE", "{written}");
    }
}

#[test]
fn all_documents_before_a_fault_are_kept() {
    let (roots, faults) = parse_all(Source::new("a.yaml", "a: 1\n---\nb: 2\n---\nc: [\n"));
    assert_eq!(roots.iter().map(Place::to_json).collect::<Vec<_>>(), [json!({"a": 1}), json!({"b": 2})]);
    assert_eq!(faults[0].kind, FaultKind::Syntax);
}

#[test]
fn a_hash_inside_a_scalar_is_not_a_comment() {
    let found = comments(&Source::new("a.yaml", "# one\na: '# no'# two\nb: |\n  # no\nc: d#no\n"));
    assert_eq!(found.iter().map(|span| span.text()).collect::<Vec<_>>(), ["# one", "# two"]);
}

#[test]
fn output_looks_as_kubectl_prints_it() {
    let long = "word ".repeat(40) + "end";
    let text = to_string(&json!({"a": [{"b": "x\ny\n"}], "c": long})).unwrap();
    assert_eq!(text, format!("a:\n- b: |\n    x\n    y\nc: {long}\n"));
}

fn awkward_text(pieces: usize) -> impl Strategy<Value = String> {
    let all = " ¦ ¦\n¦\n¦\n  ¦\t¦\r¦- ¦-¦: ¦:¦? ¦#¦[¦]¦{¦}¦,¦'¦\"¦\\¦|¦>¦&a ¦*a¦<<¦!!int ¦!¦%¦---¦...¦a¦a¦é¦y¦on¦~¦=¦0¦1¦8¦_¦.¦e¦+¦0x¦0b¦0o¦\
               .inf¦\u{85}¦\u{a0}¦\u{2028}¦\u{feff}¦\u{ffff}¦\u{7f}¦\0";
    prop::collection::vec(prop::sample::select(all.split('¦').collect::<Vec<_>>()), 0..pieces)
        .prop_map(|it| it.concat())
}

fn visit(at: &Place) {
    assert!(at.extent().contains(&at.key_span()) || at.key_span() == at.span());
    let len = at.text().map_or(0, str::len);
    assert!(at.span_within(len / 2..len).range().end <= at.source().text.len());
    at.items().chain(at.entries().map(|(_, value)| value)).for_each(|child| visit(&child));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_a_tree_or_one_refusal(text in awkward_text(14)) {
        let source = Source::new("a.yaml", text);
        let Parsed { root, faults } = parse(source.clone());
        prop_assert_eq!(root.is_none(), faults.iter().any(|fault| fault.kind == FaultKind::Syntax));
        prop_assert!(comments(&source).iter().all(|comment| comment.text().contains('#')));
        for root in root.iter().chain(&parse_all(source).0) {
            visit(root);
            prop_assert_eq!(Decoder::default().decode::<Value>(root, Coercion::On).is_object(), root.is_map());
        }
    }

    #[test]
    fn any_string_reads_back_the_same(text in awkward_text(6)) {
        let value = json!({"k": text, "list": [text, [text], {&text: text}]});
        let written = to_string(&value).unwrap();
        prop_assert_eq!(parsed(&written).root.map(|root| root.to_json()), Some(value), "{:?}", written);
    }
}
