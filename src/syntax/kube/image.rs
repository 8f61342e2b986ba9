//! Image references, as the kubelet parses them: `[HOST[:PORT]/]PATH[:TAG][@DIGEST]`.

const LONGEST_PATH: usize = 255;
const LONGEST_TAG: usize = 128;
const DIGEST_LENGTHS: [(&str, usize); 3] = [("sha256", 64), ("sha384", 96), ("sha512", 128)];

/// The error says what is wrong with "it".
pub fn check(image: &str) -> Result<(), String> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._-/:@[]".contains(c);
    match image.chars().find(|c| !is_allowed(*c)) {
        Some(' ') => return Err("it has a space".into()),
        Some('$') => return Err("it has a `$`, and Kubernetes does not expand variables there".into()),
        Some(c) => return Err(format!("it has `{}`", c.escape_debug())),
        None if image.contains("://") => return Err("it starts with a scheme, like a URL".into()),
        None if is_hex(image, 64) => return Err("it is an image's ID, not its name".into()),
        None => {}
    }
    let (tagged, digest) = image.split_once('@').map_or((image, None), |(tagged, digest)| (tagged, Some(digest)));
    let (name, tag) = match tagged.rsplit_once(':') {
        Some((name, tag)) if !tag.contains('/') => (name, Some(tag)),
        _ => (tagged, None),
    };
    check_path(name.split_once('/').filter(|(first, _)| is_host(first)).map_or(name, |(_, path)| path))?;
    tag.map_or(Ok(()), check_tag)?;
    digest.map_or(Ok(()), check_digest)
}

/// The reference that was meant, if it has a scheme, or a name or a separator that was pasted twice.
pub fn corrected(image: &str) -> Option<String> {
    let without_scheme = image.split_once("://").filter(|(scheme, _)| ["http", "https", "docker"].contains(scheme));
    let without_repeat =
        image.split_once(':').filter(|(name, rest)| rest.strip_prefix(name).is_some_and(|tag| tag.starts_with(':')));
    let meant = match without_scheme.or(without_repeat) {
        Some((_, rest)) => rest.to_owned(),
        None if image.contains("://") => return None,
        None => image.replace("::", ":").replace("//", "/"),
    };
    check(&meant).is_ok().then_some(meant)
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

fn is_host(text: &str) -> bool {
    let is_port = |port: &str| !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit());
    let host = text.rsplit_once(':').filter(|(_, port)| is_port(port)).map_or(text, |(host, _)| host);
    if let Some(address) = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return !address.is_empty() && address.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b':');
    }
    host.split('.').all(|label| {
        let is_plain = label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        is_plain && !label.is_empty() && !label.starts_with('-') && !label.ends_with('-')
    })
}

fn check_path(path: &str) -> Result<(), String> {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_separator = |text: &str| matches!(text, "." | "_" | "__") || text.bytes().all(|byte| byte == b'-');
    let is_step =
        |step: &str| step.starts_with(is_plain) && step.ends_with(is_plain) && step.split(is_plain).all(is_separator);
    match path.split('/').find(|step| !is_step(step)) {
        Some("") => Err("a part of its name is empty".into()),
        Some(step) if step.contains(':') => Err(format!("it has a `:` in `{step}`, before the tag")),
        Some(step) if is_step(&step.to_ascii_lowercase()) => Err(format!("`{step}` must be in lower case")),
        Some(step) => Err(format!("`{step}` must be letters and digits, joined by `.`, `_` or `-`")),
        None if path.len() > LONGEST_PATH => Err(format!("its name has more than {LONGEST_PATH} characters")),
        None => Ok(()),
    }
}

fn check_tag(tag: &str) -> Result<(), String> {
    match tag.len() {
        0 => Err("its tag is empty".into()),
        length if length > LONGEST_TAG => Err(format!("its tag has more than {LONGEST_TAG} characters")),
        _ if tag.starts_with(['.', '-']) => Err(format!("its tag starts with `{}`", &tag[..1])),
        _ if tag.contains(['[', ']']) => Err("its tag has a bracket".into()),
        _ => Ok(()),
    }
}

fn check_digest(digest: &str) -> Result<(), String> {
    let (algorithm, hex) = digest.split_once(':').unwrap_or_default();
    match DIGEST_LENGTHS.into_iter().find(|(known, _)| *known == algorithm) {
        Some((_, length)) if is_hex(hex, length) => Ok(()),
        Some((_, length)) => Err(format!("a `{algorithm}` digest has {length} hexadecimal digits, in lower case")),
        None => Err("`@` must be followed by a digest, such as `sha256:...`".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_follow_the_kubelets_grammar() {
        let digest = format!("sha256:{}", "0f".repeat(32));
        let pinned = [format!("a@{digest}"), format!("r.example:5000/a:v1@{digest}")];
        let valid = ["alpine", "a:5000", "R.Example/a", "[::1]:5000/a", "my_host.example/a", "a/b__c--d.e:_V1.x-"];
        for image in valid.into_iter().chain(pinned.iter().map(String::as_str)) {
            assert_eq!(check(image), Ok(()), "{image}");
        }
        let long = [format!("a:{digest}"), format!("a@{digest}0"), "f".repeat(64), format!("a:{}", "1".repeat(129))];
        let invalid = ["Alpine", "a/B", "a:", ":v1", "a/", "/a", "a:b:c", "a:-1", "a@v1", "a-/b", "a/b_.c", "h:x/a"];
        for image in invalid.into_iter().chain(["a:v1+b", "a:$(TAG)"]).chain(long.iter().map(String::as_str)) {
            assert!(check(image).is_err(), "{image}");
        }
    }

    #[test]
    fn only_a_certain_correction_is_offered() {
        for image in ["https://r.example/a:v1", "r.example/a:r.example/a:v1", "r.example//a::v1"] {
            assert_eq!(corrected(image).as_deref(), Some("r.example/a:v1"), "{image}");
        }
        for image in ["r.example/a:v1:v2", "r.example/A", "ko://r.example/a"] {
            assert_eq!(corrected(image), None, "{image}");
        }
    }
}
