//! Writes what belongs to this machine by its name, such as `${PWD}`, so that a value reads the same
//! on another. Unlike a mask, this leaves nothing out.

use crate::collections::{CollectVec, Order};
use crate::model::Reply;
use crate::secrets::{self, Placeholder, replace_word, unquoted};
use std::env;
use std::path::PathBuf;
use std::sync::LazyLock;

/// Each folder, as `Debug` writes it. Cargo's own folder holds the source of
/// dependencies, and so shows in their errors.
static FOLDERS: LazyLock<Vec<Placeholder>> = LazyLock::new(|| {
    let all = [
        (env::current_dir().ok(), "${PWD}"),
        (env::var_os("CARGO_HOME").map(PathBuf::from), "${CARGO_HOME}"),
    ];
    // Every path starts with the root.
    let known = |(path, name): (Option<PathBuf>, &str)| {
        let text = unquoted(&path.filter(|it| it.is_absolute() && it.parent().is_some())?);
        Some(Placeholder { name: name.to_owned(), text })
    };
    let mut folders = all.into_iter().filter_map(known).collect_vec();
    // One may lie inside the other.
    folders.order_by_key(|it| std::cmp::Reverse(it.text.len()));
    folders
});

/// Conceals secrets, and the sandbox's folder, which differs from worker to worker.
pub fn conceal(text: String) -> String {
    let text = secrets::conceal(text);
    pac_world::with_sandbox_folder(|it| text.replace(&unquoted(it), "${TMPDIR}")).unwrap_or(text)
}

/// As [`conceal`], for a value, which is compared with one from another machine.
pub(crate) fn conceal_in_value(text: String) -> String {
    FOLDERS.iter().fold(conceal(text), |text, Placeholder { name, text: folder }| {
        match text.contains(folder) {
            true => replace_word(&text, folder, name),
            false => text,
        }
    })
}

/// The placeholders of this machine's secrets and folders that occur in `replies`.
pub fn placeholders_in<'r>(replies: impl Iterator<Item = &'r Reply> + Clone) -> Vec<Placeholder> {
    let texts = replies.flat_map(|it| [it.output(), it.value()]).flatten();
    let all = secrets::placeholders().into_iter().chain(FOLDERS.iter().cloned());
    all.filter(|it| texts.clone().any(|text| text.contains(&it.name))).collect_vec()
}

/// `replies` with these placeholders put back.
pub fn restore(replies: &[Reply], placeholders: &[Placeholder]) -> Vec<Reply> {
    let restore =
        |text| placeholders.iter().fold(text, |text: String, it| text.replace(&it.name, &it.text));
    replies.iter().map(|reply| reply.clone().map_texts(&restore)).collect_vec()
}

/// Does `check` where `${MADE_UP_TOKEN}` is the secret `made-up-for-a-test`. A test can't set a variable,
/// so this runs the test of that `name` again, in a process of its own.
#[cfg(test)]
pub(crate) fn with_made_up_secret(name: &str, check: impl FnOnce(&str)) {
    if let Ok(secret) = env::var("MADE_UP_TOKEN") {
        return check(&secret);
    }
    let mut command = std::process::Command::new(env::current_exe().unwrap());
    let output = command.arg(name).env("MADE_UP_TOKEN", "made-up-for-a-test").output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("ok. 1 passed"), "{printed}");
}
