//! The verdict of Go's `mime.ParseMediaType`.

use std::collections::BTreeMap;

pub fn validate(text: &str) -> Result<(), &'static str> {
    let (essence, mut parameters) = text.split_at(text.find(';').unwrap_or(text.len()));
    let mut halves = essence.trim().splitn(2, '/');
    if !halves.all(|half| !half.is_empty() && half.chars().all(is_token_char)) {
        return Err("it must start with a type and a subtype");
    }
    let mut seen = BTreeMap::new();
    while !matches!(parameters.trim(), "" | ";") {
        let (name, value, rest) = parameter(parameters).ok_or("a parameter is not `name=value`")?;
        if seen.insert(name.to_lowercase(), value).is_some_and(|earlier| earlier != value) {
            return Err("a parameter is given twice");
        }
        parameters = rest;
    }
    Ok(())
}

fn is_token_char(c: char) -> bool {
    c.is_ascii_graphic() && !r#"()<>@,;:\"/[]?="#.contains(c)
}

fn token(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c| !is_token_char(c)).unwrap_or(text.len());
    (end > 0).then(|| text.split_at(end))
}

/// The name and value of the first parameter, and what follows it.
fn parameter(text: &str) -> Option<(&str, &str, &str)> {
    let (name, rest) = token(text.trim_start().strip_prefix(';')?.trim_start())?;
    let rest = rest.trim_start().strip_prefix('=')?.trim_start();
    let Some(quoted) = rest.strip_prefix('"') else {
        return token(rest).map(|(value, rest)| (name, value, rest));
    };
    let mut escaped = false;
    let end = quoted.find(|c| {
        let closes = c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        closes
    })?;
    Some((name, &quoted[..end], &quoted[end + 1..])).filter(|(_, value, _)| !value.contains(['\r', '\n']))
}

#[cfg(test)]
mod tests {
    use super::validate;

    #[test]
    fn agrees_with_go() {
        for valid in ["text", "text/plain;", "Text/Plain; charset=utf-8", r#"a/b; c="d;\"e"; c="d;\"e""#] {
            assert_eq!(validate(valid), Ok(()), "{valid}");
        }
        for invalid in ["", "text/", "a/b/c", "a b", "a/b; c", "a/b; c=1; C=2", "a/b; c=\"d"] {
            assert!(validate(invalid).is_err(), "{invalid}");
        }
    }
}
