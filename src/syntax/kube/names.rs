//! The forms that Kubernetes demands of names, label keys and label values.

use crate::base::byte_set::ByteSet;

const LABEL_LENGTH: usize = 63;
const SUBDOMAIN_LENGTH: usize = 253;
static WORD: ByteSet = ByteSet::of(b"-_.").with_letters_and_digits();

/// A label or annotation key: a name, after an optional DNS subdomain and `/`.
pub fn qualified_name(text: &str) -> Result<(), String> {
    if label_word_is_valid(text) {
        return Ok(());
    }
    let Some((prefix, name)) = text.split_once('/') else { return label_word(text, "it") };
    if name.contains('/') {
        return Err("it has more than one `/`".into());
    }
    subdomain(prefix, "the part before `/`")?;
    label_word(name, "the part after `/`")
}

pub fn label_value(text: &str) -> Result<(), String> {
    if text.is_empty() || label_word_is_valid(text) { Ok(()) } else { label_word(text, "it") }
}

/// An RFC 1123 label: the name of a namespace, container or volume.
pub fn dns_label(text: &str) -> Result<(), String> {
    characters(text, "it", "lower-case letters, digits and `-`", const { &lower_or_digit_or(b"-") })?;
    length(text, "it", LABEL_LENGTH)?;
    ends(text, "it")
}

/// An RFC 1123 subdomain: the name of most objects.
pub fn dns_subdomain(text: &str) -> Result<(), String> {
    subdomain(text, "it")
}

/// A key of a ConfigMap or Secret.
pub fn config_map_key(text: &str) -> Result<(), String> {
    word_characters(text, "it")?;
    length(text, "it", SUBDOMAIN_LENGTH)?;
    if text == "." || text.starts_with("..") {
        return Err("it may not be `.` or start with `..`".into());
    }
    Ok(())
}

/// Quicker than finding out why not.
fn label_word_is_valid(text: &str) -> bool {
    text.len() <= LABEL_LENGTH && has_only_word_characters(text) && has_plain_ends(text)
}

/// Letters, digits, `-`, `_` and `.`.
pub fn has_only_word_characters(text: &str) -> bool {
    WORD.has_all(text)
}

fn label_word(text: &str, subject: &str) -> Result<(), String> {
    word_characters(text, subject)?;
    length(text, subject, LABEL_LENGTH)?;
    ends(text, subject)
}

fn subdomain(text: &str, subject: &str) -> Result<(), String> {
    let allowed = const { &lower_or_digit_or(b"-.") };
    characters(text, subject, "lower-case letters, digits, `-` and `.`", allowed)?;
    length(text, subject, SUBDOMAIN_LENGTH)?;
    ends(text, subject)?;
    let is_bad_pair = |pair: &[u8]| matches!(pair, [b'.', b'.' | b'-'] | [b'-', b'.']);
    if text.as_bytes().windows(2).any(is_bad_pair) {
        return Err(format!("{subject} must have a letter or digit on both sides of each `.`"));
    }
    Ok(())
}

const fn lower_or_digit_or(signs: &[u8]) -> ByteSet {
    ByteSet::of(signs).with_range(b'a', b'z').with_range(b'0', b'9')
}

fn word_characters(text: &str, subject: &str) -> Result<(), String> {
    characters(text, subject, "letters, digits, `-`, `_` and `.`", &WORD)
}

fn characters(text: &str, subject: &str, described: &str, allowed: &ByteSet) -> Result<(), String> {
    match text.bytes().position(|byte| !allowed.has(byte)).and_then(|at| text[at..].chars().next()) {
        None => Ok(()),
        Some(' ') => Err(format!("{subject} has a space, but only {described} are allowed")),
        Some(c) => Err(format!("{subject} has `{}`, but only {described} are allowed", c.escape_debug())),
    }
}

fn length(text: &str, subject: &str, most: usize) -> Result<(), String> {
    match text.len() {
        0 => Err(format!("{subject} is empty")),
        length if length > most => Err(format!("{subject} has {length} characters, but at most {most} are allowed")),
        _ => Ok(()),
    }
}

fn has_plain_ends(text: &str) -> bool {
    [text.as_bytes().first(), text.as_bytes().last()].iter().all(|end| end.is_some_and(u8::is_ascii_alphanumeric))
}

fn ends(text: &str, subject: &str) -> Result<(), String> {
    if has_plain_ends(text) { Ok(()) } else { Err(format!("{subject} must start and end with a letter or digit")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(form: fn(&str) -> Result<(), String>, valid: &[&str], invalid: &[&str]) {
        valid.iter().for_each(|text| assert_eq!(form(text), Ok(()), "{text}"));
        invalid.iter().for_each(|text| assert!(form(text).is_err(), "{text}"));
    }

    #[test]
    fn each_form_has_its_own_limits() {
        let (longest, too_long) = (&"a".repeat(63), &"a".repeat(64));
        check(qualified_name, &["A_b.c", "prow.k8s.io/Job"], &["", "/a", "a/", "a/b/c", "A.io/b", too_long]);
        check(label_value, &["", "A-1", longest], &["a b", "-a", "a/b", "é", too_long]);
        check(dns_label, &["0-a", longest], &["", "A", "a.b", "a-", too_long]);
        check(dns_subdomain, &["a.b-c", too_long], &["a..b", "a-.b", "a_b", &"a".repeat(254)]);
        check(config_map_key, &[".a", "_A-", "a..b"], &["", ".", "..a", "a/b"]);
    }
}
