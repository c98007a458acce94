//! Writes what belongs to this machine by its name, such as `${PWD}`, so that a value reads the same
//! on another. Unlike a mask, this leaves nothing out.

use crate::model::Reply;
use crate::secrets::{self, replace_word, unquoted};
use std::env;
use std::path::PathBuf;
use std::sync::LazyLock;

/// Each folder as `Debug` writes it, with its placeholder. Cargo's own holds the source of
/// dependencies, and so shows in their errors.
static FOLDERS: LazyLock<Vec<(String, &str)>> = LazyLock::new(|| {
    let all = [
        (env::current_dir().ok(), "${PWD}"),
        (env::var_os("CARGO_HOME").map(PathBuf::from), "${CARGO_HOME}"),
    ];
    // Every path starts with the root.
    let known = |(path, name): (Option<PathBuf>, _)| {
        Some((unquoted(&path.filter(|it| it.is_absolute() && it.parent().is_some())?), name))
    };
    all.into_iter().filter_map(known).collect()
});

/// Conceals secrets, and the sandbox's folder, which differs from worker to worker.
pub fn conceal(text: String) -> String {
    let text = secrets::conceal(text);
    pac_world::with_sandbox_folder(|it| text.replace(&unquoted(it), "${TMPDIR}")).unwrap_or(text)
}

/// As [`conceal`], for a value, which is compared with one from another machine.
pub(super) fn conceal_in_value(text: String) -> String {
    FOLDERS.iter().fold(conceal(text), |text, (folder, name)| match text.contains(folder) {
        true => replace_word(&text, folder, name),
        false => text,
    })
}

/// A placeholder, and the text that it stands for. That text must never be shown.
#[derive(Clone, Debug, PartialEq)]
pub struct Placeholder {
    pub name: String,
    pub text: String,
}

impl Placeholder {
    /// Those of this machine's secrets and folders that `replies` hold.
    pub fn all_in<'r>(replies: impl Iterator<Item = &'r Reply> + Clone) -> Vec<Self> {
        let folders = FOLDERS.iter().map(|(folder, name)| ((*name).to_owned(), folder.clone()));
        let all = secrets::placeholders().into_iter().chain(folders);
        let texts = replies.flat_map(|it| [it.output(), it.value()]).flatten();
        all.filter(|(name, _)| texts.clone().any(|it| it.contains(name)))
            .map(|(name, text)| Self { name, text })
            .collect()
    }

    /// What stood for the first secret of `now` in `was`, if the two are otherwise alike around it.
    /// A file of version 2 holds a secret as it was then.
    pub fn former(was: &str, now: &str) -> Option<Self> {
        let names = secrets::placeholders().into_iter().map(|(name, _)| name);
        let (at, name) = names.filter_map(|name| Some((now.find(&name)?, name))).min()?;
        let (before, after) = (&now[..at], &now[at + name.len()..]);
        let rest = was.strip_prefix(before)?;
        let text =
            &rest[..after.chars().next().map_or(Some(rest.len()), |next| rest.find(next))?];
        (text.len() >= 4).then(|| Self { name, text: text.to_owned() })
    }
}

/// `replies` with these placeholders put back.
pub fn restore(replies: &[Reply], placeholders: &[Placeholder]) -> Vec<Reply> {
    let restore =
        |text| placeholders.iter().fold(text, |text: String, it| text.replace(&it.name, &it.text));
    replies.iter().map(|reply| reply.clone().map_texts(&restore)).collect()
}
