//! The functions that a driver's file may hold beside the driver.

use std::collections::BTreeMap;

const ITEMS: [(&str, &str); 8] = [
    (
        "from_ends",
        "/// Takes an item from the back for each `true` and from the front for each `false`, and then the
/// rest; but after a single one, the rest is dropped. The size hints are those before each.
fn from_ends<I: DoubleEndedIterator>(mut items: I, ends: &[bool]) -> (Vec<Hint>, Vec<I::Item>) {
    let (mut hints, mut taken) = (Vec::new(), Vec::new());
    for &is_back in ends {
        hints.push(items.size_hint());
        taken.extend(if is_back { items.next_back() } else { items.next() });
    }
    hints.push(items.size_hint());
    taken.extend(items.take(if ends.len() == 1 { 0 } else { 1_000 }));
    (hints, taken)
}",
    ),
    (
        "from_front",
        "/// Takes so many items, and then the rest; but after a single one, the rest is dropped. The size
/// hints are those before each part.
fn from_front<I: Iterator>(mut items: I, first: usize) -> ([Hint; 2], Vec<I::Item>) {
    let before = items.size_hint();
    let mut taken: Vec<_> = items.by_ref().take(first).collect();
    let hints = [before, items.size_hint()];
    taken.extend(items.take(if first == 1 { 0 } else { 1_000 }));
    (hints, taken)
}",
    ),
    ("Hint", "type Hint = (usize, Option<usize>);"),
    (
        "bump",
        "/// Changes a value through its reference, and gives what it was.
fn bump(value: &mut u16) -> u16 {
    mem::replace(value, value.wrapping_add(1))
}",
    ),
    (
        "choose",
        "/// A yes or a no that depends only on `salt`, and on how `seen` prints.
fn choose(salt: u8, seen: impl Debug) -> bool {
    format!(\"{:?}\", seen).bytes().fold(salt, u8::wrapping_add) % 3 > 0
}",
    ),
    (
        "joined",
        "/// One reply that holds the outcome and the value of each.
fn joined(mut replies: Vec<Reply>, last: Reply) -> Reply {
    replies.push(last);
    reply!(replies.iter().map(|it| (it.outcome(), it.value())).collect::<Vec<_>>())
}",
    ),
    (
        "ready",
        "fn ready<T>(poll: Poll<T>) -> Option<T> {
    match poll {
        Poll::Ready(value) => Some(value),
        Poll::Pending => None,
    }
}",
    ),
    (
        "polled",
        "/// `None` if it is still pending after a few polls. It is then cancelled.
fn polled<F: IntoFuture>(future: F) -> Option<F::Output> {
    let mut future = pin!(future.into_future());
    let context = &mut Context::from_waker(Waker::noop());
    (0..8).find_map(|_| ready(Future::poll(future.as_mut(), context)))
}",
    ),
];

const IMPORTS: [&str; 16] = [
    "pac_runtime::Action",
    "pac_runtime::Handles",
    "pac_runtime::Pick",
    "pac_runtime::Reply",
    "pac_runtime::may_panic",
    "pac_runtime::may_panic_up_to",
    "pac_runtime::pac_adequate",
    "pac_runtime::reply",
    "std::fmt::Debug",
    "std::future::Future",
    "std::future::IntoFuture",
    "std::mem",
    "std::pin::pin",
    "std::task::Context",
    "std::task::Poll",
    "std::task::Waker",
];

/// Names that the file gives to other things.
pub const RESERVED: [&str; 17] = [
    "Op", "System", "fresh", "view", "runtime", "op", "ops", "replies", "it", "error", "Option",
    "Result", "Vec", "String", "Box", "Iterator", "Default",
];

/// How a driver with a tokio runtime waits for a future. Tasks that wake at intervals would make a
/// long wait slow.
pub fn awaited(has_tasks: bool) -> String {
    let (words, seconds) = if has_tasks { ("ten seconds", 10) } else { ("a day", 86_400) };
    format!(
        "/// `None` if it is still pending after 32 polls, or after {words} on tokio's clock. It is then
/// cancelled.
async fn awaited<F: IntoFuture>(future: F) -> Option<F::Output> {{
    let (mut future, mut polls) = (pin!(future.into_future()), 0..32);
    let bounded = std::future::poll_fn(|context| match polls.next() {{
        Some(_) => Future::poll(future.as_mut(), context).map(Some),
        None => Poll::Ready(None),
    }});
    let patience = std::time::Duration::from_secs({seconds});
    tokio::time::timeout(patience, bounded).await.ok().flatten()
}}"
    )
}

pub fn items() -> BTreeMap<String, String> {
    ITEMS.iter().map(|&(name, text)| (name.to_owned(), text.to_owned())).collect()
}

pub fn imports() -> BTreeMap<String, String> {
    let named = |path: &str| (path.rsplit(':').next().unwrap_or(path).to_owned(), path.to_owned());
    IMPORTS.into_iter().map(named).collect()
}
