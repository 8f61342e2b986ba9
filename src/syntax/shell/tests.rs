use proptest::prelude::*;

use super::*;

fn error(text: &str) -> Option<(&str, Problem)> {
    parse(text, Options::default()).error.map(|error| (&text[error.at], error.problem))
}

#[test]
fn what_bash_accepts() {
    for text in [
        "",
        "a \\",
        "a &\\\n& b; i\\\nf c; then\\\n d; fi",
        "x=$(case a in a) b;; esac) y=<(c) if",
        "echo \"$(a \"b\" # it's\n)\" `if` ${a:-\"}\"} $'\\'' $[1] $((1 << (2))) $$ $() a#b",
        "echo done fi } ]] 99999999999999999999>a >&2>b {c}<d &>>e <<<f",
        "select a in b; do c; done; for ((;;)) { a; }; for a do b; done; for a in do; do b; done",
        "if (a) then b; elif [[ c ]] then { d; } else while e; do f; done fi >g",
        "case in in (esac | a) ;& b) c ;;& *) esac",
        "((a << 2)); ((a); (b)); ! ! a | time b; time -p { a; }; !",
        "function a { b; }; function c() (d); function e (f); a-b.c ()\n{ d; }; coproc a { b; }; coproc c d",
        "a[1 + 2]=3 b+=(c) d; declare -A e=([f g]=h # it's\n)",
        "[[ ! ( -f a || b < c ) &&\n d =~ ^(e f|g)$ && h == @(i|j) ]]",
        "cat <<A <<-'B C' | d &&\n'\\\nA\nA\n\t\"\n\tB C\ne",
        "x=$(cat <<A\nit's\nA)",
        "cat <<A $(b\n)\n'\nA",
        "cat <<'' ",
        "eval a\\\n=(b); echo $[1${]",
        "cat <<A\n'",
        "shopt -s extglob\nrm !(a|b)",
        "source a\nrm !(a|b)",
    ] {
        assert_eq!(error(text), None, "{text}");
    }
}

#[test]
fn what_bash_refuses_and_where() {
    use Problem::*;
    for (text, at, problem) in [
        ("echo \"a", "\"", Unclosed("\"")),
        ("echo $'a\\'", "$'", Unclosed("'")),
        ("echo ${a", "${", Unclosed("}")),
        ("echo $(a # )", "$(", Unclosed(")")),
        ("if a; then b fi", "if", Unclosed("fi")),
        ("for a in b do c; done", "done", Unexpected(Some((0..3, "do")))),
        ("{ a }", "{", Unclosed("}")),
        ("a &&\n", "&&", Unfinished),
        ("a >\nb", ">", Unfinished),
        ("a\n&& b", "&&", Unexpected(None)),
        ("a; ;", ";", Unexpected(None)),
        ("if a; then fi", "fi", Unexpected(None)),
        ("echo $(a | )", ")", Unexpected(None)),
        ("echo a=(b)", "(", Unexpected(None)),
        ("(a) é", "é", Unexpected(None)),
        ("shopt -s extglob; rm !(a)", "!(", ExtendedPattern),
        ("[[ -f a ]; b", "]", Condition),
        ("[[ a\n&& b ]]", "[[", Condition),
        ("[[ a =b ]]", "=b", Condition),
        ("for ((;;); do a; done", "(", Condition),
    ] {
        assert_eq!(error(text), Some((at, problem)), "{text}");
    }
}

#[test]
fn other_shells_take_some_of_that_as_text() {
    for text in ["[[ a ]", "echo $'a\\'", "echo \"${a:-'}\"", "a[b", "select a"] {
        assert!(error(text).is_some(), "{text}");
        assert_eq!(parse(text, Options { posix: true, extglob: false }).error, None, "{text}");
    }
}

#[test]
fn only_a_certain_exit_ends_the_script() {
    let exit = |text| parse(text, Options::default()).exit;
    assert_eq!(exit("a; exit 0\n)"), Some(10));
    assert_eq!(exit("exec a\n)"), Some(7));
    for text in ["a || exit\n", "exit | a\n", "exit &\n", "(exit)\n", "exec >a\n", "a() { exit; }\n", "exit; )"] {
        assert_eq!(exit(text), None, "{text}");
    }
}

#[test]
fn variables_are_found_where_they_expand() {
    let text = "a $A \"${B:-$C}\" '$no' \\$no `b $D` <<X <<'Y' # $no\n${E#-} \\$no\nX\n$no\nY";
    let found = parse(text, Options::default()).variables;
    let found = Vec::from_iter(found.into_iter().map(|it| (&text[it.name], it.has_fallback)));
    assert_eq!(found, [("A", false), ("B", true), ("C", false), ("D", false), ("E", false)]);
}

#[test]
fn deep_nesting_is_given_up_on() {
    for opener in ["$(", "\"${a:-", "{ ", "( ", "$((", "a=($(", "case a in a) ", "a() { ", "cat <(", "(($("] {
        assert_eq!(error(&opener.repeat(10_000)).unwrap().1, Problem::TooComplex, "{opener}");
    }
    assert_eq!(error(&format!("[[ {}", "( ".repeat(10_000))).unwrap().1, Problem::TooComplex);
    // Each level is read twice.
    let doubling = format!("{}a{}", "(( $( ".repeat(18), " ) ) )".repeat(18));
    assert_eq!(error(&doubling).unwrap().1, Problem::TooComplex);
}

proptest! {
    #[test]
    fn every_range_lies_in_the_script(
        text in r#"(if |then |fi|case a in |for |\[\[ |=~ |<<|\$\(|\\\n|[aé2 \n\t'"`$\\(){}\[\]<>|&;#=!*-]){0,30}"#,
        posix: bool,
        extglob: bool,
    ) {
        let script = parse(&text, Options { posix, extglob });
        let words = script.commands.into_iter().flat_map(|command| command.words);
        let names = script.variables.into_iter().map(|variable| variable.name);
        for range in words.chain(names).chain(script.error.map(|error| error.at)).chain(script.padded_delimiter) {
            prop_assert!(text.get(range).is_some());
        }
    }
}
