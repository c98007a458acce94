//! Writes what belongs to this machine by its name, such as `${PWD}`, so that a value reads the same
//! on another. Unlike a mask, this leaves nothing out.

use crate::model::Reply;
use crate::secrets::{self, replace_word};
use std::env;
use std::path::{Path, PathBuf};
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
        Some((written(&path.filter(|it| it.is_absolute() && it.parent().is_some())?), name))
    };
    all.into_iter().filter_map(known).collect()
});

fn written(path: &Path) -> String {
    let quoted = format!("{path:?}");
    quoted[1..quoted.len() - 1].to_owned()
}

/// Conceals secrets, and the sandbox's folder, which differs from worker to worker.
pub fn conceal(text: String) -> String {
    let text = secrets::conceal(text);
    pac_world::with_sandbox_folder(|it| text.replace(&written(it), "${TMPDIR}")).unwrap_or(text)
}

/// As [`conceal`], for a value, which is compared with one from another machine.
pub(super) fn conceal_in_value(text: String) -> String {
    FOLDERS.iter().fold(conceal(text), |text, (folder, name)| match text.contains(folder) {
        true => replace_word(&text, folder, name),
        false => text,
    })
}

/// The ways in which `replies` read with placeholders put back: each one alone, and then all of them.
/// These may be compared with stored replies, and must never be shown.
pub fn restorations(replies: &[Reply]) -> Vec<Vec<Reply>> {
    let mut all = secrets::placeholders();
    all.extend(FOLDERS.iter().map(|(folder, name)| ((*name).to_owned(), folder.clone())));
    all.retain(|(name, _)| replies.iter().any(|it| it.in_full().contains(name)));
    let restored = |some: &[(String, String)]| {
        let restore =
            |text| some.iter().fold(text, |text: String, (name, own)| text.replace(name, own));
        replies.iter().map(|reply| reply.clone().map_texts(&restore)).collect()
    };
    all.chunks(1).chain([&all[..]]).map(restored).collect()
}
