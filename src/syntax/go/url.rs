//! URLs as Go's `net/url` reads them.

use std::net::Ipv6Addr;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Url {
    /// In lower case.
    pub scheme: String,
    /// With its port.
    pub host: String,
    /// With `%` escapes undone. Empty in a URL such as `mailto:name`.
    pub path: String,
}

/// As `url.Parse`, which also takes relative references.
pub fn parse(text: &str) -> Result<Url, String> {
    let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
    unescape(fragment)?;
    let (scheme, rest) = split_scheme(text)?;
    if scheme.is_empty() && rest.split('/').next().is_some_and(|segment| segment.contains(':')) {
        return Err("it has a `:` before its first `/`, but no scheme such as `https`".into());
    }
    let has_host = !scheme.is_empty() || !rest.starts_with("///");
    assemble(scheme, rest, has_host)
}

/// The scheme, if any, and what follows it up to the query, which Go does not check.
fn split_scheme(text: &str) -> Result<(&str, &str), String> {
    if text.bytes().any(|b| b.is_ascii_control()) {
        return Err("it has a line break or another control character".into());
    }
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic()) && scheme.chars().all(|c| is_plain_or(c, "+-."))
    };
    let text = text.split_once('?').map_or(text, |(before, _)| before);
    match text.split_once(':') {
        Some(("", _)) => Err("it has no scheme before `:`".into()),
        Some((scheme, rest)) if is_scheme(scheme) => Ok((scheme, rest)),
        _ => Ok(("", text)),
    }
}

fn assemble(scheme: &str, rest: &str, may_have_host: bool) -> Result<Url, String> {
    let scheme = scheme.to_ascii_lowercase();
    let (authority, path) = match rest.strip_prefix("//") {
        Some(rest) if may_have_host => rest.split_at(rest.find('/').unwrap_or(rest.len())),
        _ if !scheme.is_empty() && !rest.starts_with('/') => ("", ""),
        _ => ("", rest),
    };
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    if !user.chars().all(|c| is_plain_or(c, "-._:~!$&'()*+,;=%@")) || unescape(user).is_err() {
        return Err("the user or password has a character that must be escaped".into());
    }
    check_host(host, &scheme)?;
    Ok(Url { scheme, host: unescape(host)?, path: unescape(path)? })
}

fn check_host(host: &str, scheme: &str) -> Result<(), String> {
    let (name, zone, port) = if host.contains('[') {
        split_address(host).ok_or_else(|| format!("`{host}` is not an IPv6 address in brackets"))?
    } else {
        let colon = if matches!(scheme, "http" | "https") { host.find(':') } else { host.rfind(':') };
        let (name, port) = host.split_at(colon.unwrap_or(host.len()));
        (name, "", port)
    };
    if !port.is_empty() && !port.strip_prefix(':').is_some_and(|digits| digits.bytes().all(|b| b.is_ascii_digit())) {
        return Err(format!("`{port}` after the host is not a port number"));
    }
    let fits_host = |c: char| is_plain_or(c, "-._~!$&'()*+,;=:[]<>\"%");
    if let Some(c) = host.chars().find(|&c| c.is_ascii() && !fits_host(c)) {
        return Err(format!("the host has `{c}`, which is not allowed in a host name"));
    }
    let name_is_fine = escaped_bytes(name).all(|b| b == b'%' || !b.is_ascii());
    if !name_is_fine || !escaped_bytes(zone).all(|b| b == b' ' || fits_host(b.into())) {
        return Err("the host has a `%` escape that is not allowed in a host name".into());
    }
    Ok(())
}

/// `[address%25zone]:port`.
fn split_address(host: &str) -> Option<(&str, &str, &str)> {
    let (inside, port) = host.strip_prefix('[').filter(|rest| !rest.contains('['))?.rsplit_once(']')?;
    let (address, zone) = inside.split_at(inside.find("%25").unwrap_or(inside.len()));
    (address.parse::<Ipv6Addr>().is_ok() && zone != "%25").then_some((address, zone, port))
}

fn is_plain_or(c: char, others: &str) -> bool {
    c.is_ascii_alphanumeric() || others.contains(c)
}

fn escaped_bytes(text: &str) -> impl Iterator<Item = u8> {
    text.split('%').skip(1).filter_map(|after| split_escape(after).map(|(byte, _)| byte))
}

fn split_escape(after_percent: &str) -> Option<(u8, &str)> {
    let (digits, rest) = after_percent.split_at_checked(2).filter(|(digits, _)| !digits.starts_with('+'))?;
    Some((u8::from_str_radix(digits, 16).ok()?, rest))
}

fn unescape(text: &str) -> Result<String, String> {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (byte, rest) = split_escape(piece).ok_or("it has a `%` that is not followed by two hexadecimal digits")?;
        bytes.push(byte);
        bytes.extend(rest.bytes());
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_as_go() {
        for (text, scheme, host, path) in [
            ("HTTPS://me@example.org:8080/a%20b?%#c", "https", "example.org:8080", "/a b"),
            ("example.org/a", "", "", "example.org/a"),
            ("example.org:80/a", "example.org", "", ""),
            ("gs://[::1]:1", "gs", "[::1]:1", ""),
        ] {
            assert_eq!(parse(text), Ok(Url { scheme: scheme.into(), host: host.into(), path: path.into() }));
        }
    }

    #[test]
    fn refuses_what_go_refuses() {
        for text in ["git@example.org:a/b", "://a", "ssh://a:b/c", "gs://a b", "/100%", "http://a\n", "http://[a]"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
