//! What a container needs from the repository that it starts in: scripts, and targets of `make`.

use crate::base::source::Span;
use crate::lint::rules::commands::first_command;
use crate::project::resolve::Job;
use crate::syntax::go::glob::clean;

pub enum Need {
    Script(String),
    Target { folder: String, name: String },
}

pub fn needs(job: &Job) -> Vec<(Need, Span)> {
    first_command(job).iter().flat_map(|words| needs_of(words)).collect()
}

fn needs_of(words: &[(String, Span)]) -> Vec<(Need, Span)> {
    let Some(((program, at), arguments)) = words.split_first() else { return Vec::new() };
    let is_plain = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./+@".contains(c));
    if program != "make" {
        let is_script = is_plain(program) && program.contains('/') && !program.starts_with('/');
        return Vec::from_iter(is_script.then(|| (Need::Script(clean(program)), at.clone())));
    }
    let (mut folder, mut targets, mut arguments) = (".".to_owned(), Vec::new(), arguments.iter());
    while let Some((word, at)) = arguments.next() {
        match word.as_str() {
            "-C" => match arguments.next().filter(|(path, _)| is_plain(path) && !path.starts_with('/')) {
                Some((path, _)) => folder = clean(&format!("{folder}/{path}")),
                None => return Vec::new(),
            },
            _ if word.contains('=') && !word.starts_with('-') => {}
            _ if word.starts_with("-j")
                || word.parse::<u32>().is_ok()
                || ["-s", "-k", "-e", "-B"].contains(&&**word) => {}
            // Another option may name another Makefile.
            _ if word.starts_with('-') || !is_plain(word) => return Vec::new(),
            _ => targets.push((word.clone(), at.clone())),
        }
    }
    targets.into_iter().map(|(name, at)| (Need::Target { folder: folder.clone(), name }, at)).collect()
}
