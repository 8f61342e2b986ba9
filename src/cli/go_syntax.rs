//! Go's way of writing flags, turned into clap's.

use crate::project::model::components;
use std::ffi::{OsStr, OsString};
use std::path::Path;

use clap::Command;

const CHECKCONFIG: &str = "checkconfig";

/// Go takes a flag with one dash or two, and the next word as its value even if that starts with a dash.
/// For `checkconfig` the flags also end, as in Go, at the first non-flag argument.
pub fn normalize(mut arguments: Vec<OsString>, cli: &Command) -> Vec<OsString> {
    if arguments.first().is_some_and(|program| Path::new(program).file_stem() == Some(CHECKCONFIG.as_ref())) {
        arguments.insert(1, CHECKCONFIG.into());
    }
    let named =
        arguments.iter().enumerate().skip(1).find_map(|(index, word)| Some((index, cli.find_subcommand(word)?)));
    let Some((index, command)) = named else { return arguments };
    let is_checkconfig = command.get_name() == CHECKCONFIG;
    let mut rest = arguments.split_off(index + 1).into_iter();
    while let Some(word) = rest.next() {
        let Some(name) = flag_name(&word) else {
            let ends_flags = word == "--" || is_checkconfig;
            arguments.extend((ends_flags && word != "--").then(|| "--".into()));
            arguments.push(word);
            if ends_flags {
                break;
            }
            continue;
        };
        let is_named = |flag: &&clap::Arg| {
            flag.get_long().into_iter().chain(flag.get_all_aliases().unwrap_or_default()).any(|long| long == name)
        };
        let known = command.get_arguments().chain(cli.get_arguments()).find(is_named);
        let is_optional = |flag: &clap::Arg| flag.get_num_args().is_some_and(|count| count.min_values() == 0);
        let needs_value = known.is_some_and(|flag| flag.get_action().takes_values() && !is_optional(flag));
        let bytes = word.as_encoded_bytes();
        let mut flag = OsString::from(if bytes.starts_with(b"--") || name.len() < 2 { "" } else { "-" });
        flag.push(&word);
        if needs_value
            && !bytes.contains(&b'=')
            && let Some(value) = rest.next()
        {
            flag.extend([OsStr::new("="), &value]);
        }
        arguments.push(if is_checkconfig && known.is_none() && (name == "h" || name == "help") {
            "--help".into()
        } else {
            flag
        });
    }
    arguments.extend(rest);
    arguments
}

fn flag_name(word: &OsStr) -> Option<String> {
    let text = word.to_string_lossy();
    let rest = text.strip_prefix("--").or_else(|| text.strip_prefix('-')).filter(|rest| !rest.is_empty())?;
    rest.split('=').next().map(str::to_owned)
}

pub fn boolean(text: &str) -> Result<bool, &'static str> {
    components::boolean(text).ok_or("write `true` or `false`")
}

/// As in Go's source: with an optional base prefix, and `_` between digits.
pub fn integer(text: &str) -> Result<i64, &'static str> {
    let (sign, rest) = text.split_at(usize::from(text.starts_with(['+', '-'])));
    let rest = rest.to_ascii_lowercase();
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find_map(|(prefix, base)| Some((rest.strip_prefix(prefix)?, base)));
    let (digits, base) = prefixed.unwrap_or((&rest, if rest.starts_with('0') { 8 } else { 10 }));
    let is_well_formed = !rest.split('_').any(str::is_empty) && !digits.contains(['+', '-']);
    let number = i64::from_str_radix(&format!("{sign}{}", digits.replace('_', "")), base);
    number.ok().filter(|_| is_well_formed).ok_or("this is not an integer")
}

#[cfg(test)]
mod tests {
    use super::integer;

    #[test]
    fn integers_are_read_as_in_go() {
        assert_eq!(["-12", "0", "017", "0x_1F", "1_000"].map(integer), [Ok(-12), Ok(0), Ok(15), Ok(31), Ok(1000)]);
        assert!(["", "08", "0x", "1__0", "_1", "0x-1", "1.5"].map(integer).iter().all(Result::is_err));
    }
}
