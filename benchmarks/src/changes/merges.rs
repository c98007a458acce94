//! Do two branches that change what different methods return merge in git, and does the result pass?

use anyhow::{Result, ensure};
use lru::LruCache;
use pac_engine::model::variant_of;
use pac_runtime::{Action, Adequacy, Claim, Reply, reply};
use pac_tests::with_snapshot;
use std::fmt::Debug;
use std::fs;
use std::num::NonZero;
use std::path::Path;
use std::process::Command;

/// Drawn arguments, so that the file has only pins.
#[derive(Action, Clone, Debug)]
enum Op {
    Get(u8),
    Len,
    Peek(u8),
    PeekLru,
    Pop(u8),
    PopLru,
    Push(u8, u16),
    Put(u8, u16),
    Keys,
}

/// Listed actions and few states, so that the file has an automaton too.
#[derive(Action, Clone, Copy, Debug)]
enum ListedOp {
    Get(bool),
    Len,
    Peek(bool),
    PeekLru,
    Pop(bool),
    PopLru,
    Put(bool),
}

fn step(cache: &mut LruCache<u8, u16>, op: Op) -> Reply {
    match op {
        Op::Get(key) => reply!(cache.get(&key)),
        Op::Len => reply!(cache.len()),
        Op::Peek(key) => reply!(cache.peek(&key)),
        Op::PeekLru => reply!(cache.peek_lru()),
        Op::Pop(key) => reply!(cache.pop(&key)),
        Op::PopLru => reply!(cache.pop_lru()),
        Op::Push(key, value) => reply!(cache.push(key, value)),
        Op::Put(key, value) => reply!(cache.put(key, value)),
        Op::Keys => reply!(Vec::from_iter(cache.iter().map(|it| it.0))),
    }
}

impl From<ListedOp> for Op {
    fn from(op: ListedOp) -> Self {
        match op {
            ListedOp::Get(key) => Self::Get(key.into()),
            ListedOp::Len => Self::Len,
            ListedOp::Peek(key) => Self::Peek(key.into()),
            ListedOp::PeekLru => Self::PeekLru,
            ListedOp::Pop(key) => Self::Pop(key.into()),
            ListedOp::PopLru => Self::PopLru,
            ListedOp::Put(key) => Self::Put(key.into(), 7),
        }
    }
}

/// A cache in which each `edited` variant wraps what it returns.
fn cache<A: Action + Clone + Debug + Into<Op> + 'static>(edited: &[&str]) -> Adequacy {
    let edited = Vec::from_iter(edited.iter().map(|&it| it.to_owned()));
    let fresh = || LruCache::new(NonZero::<usize>::MIN.saturating_add(3));
    let test = Adequacy::steps(A::all, fresh, move |cache, op: A| {
        let is_edited = edited.iter().any(|it| it == variant_of(&format!("{op:?}")));
        step(cache, op.into())
            .map_texts(&|text| if is_edited { format!("Wrapped({text})") } else { text })
    });
    test.claim(if A::IS_DRAWN { Claim::Faults } else { Claim::Closed })
}

fn pairs(
    name: &str,
    test: fn(&[&str]) -> Adequacy,
    variants: &[&str],
    folder: &Path,
) -> Result<()> {
    let accept = |edited: &[&str], file: &str| {
        let mut test = with_snapshot(test(edited), &folder.join(file));
        test.plan.snapshot.iter_mut().for_each(|it| it.accept = true);
        ensure!(test.run()?.passed(), "{name} fails with {edited:?} edited");
        Ok(())
    };
    accept(&[], name)?;
    for variant in variants {
        fs::copy(folder.join(name), folder.join(variant))?;
        accept(&[variant], variant)?;
        ensure!(
            fs::read(folder.join(name))? != fs::read(folder.join(variant))?,
            "{variant} changes nothing"
        );
    }
    let [mut all, mut clean, mut passed] = [0; 3];
    for (nth, ours) in variants.iter().enumerate() {
        for theirs in &variants[..nth] {
            let merged = Command::new("git")
                .args(["merge-file", "--stdout", ours, name, theirs])
                .current_dir(folder)
                .output()?;
            fs::write(folder.join("merged"), &merged.stdout)?;
            let report = with_snapshot(test(&[ours, theirs]), &folder.join("merged")).run();
            all += 1;
            clean += usize::from(merged.status.success());
            passed += usize::from(report.is_ok_and(|it| it.passed()));
        }
    }
    println!("| {name} | {all} | {clean} | {passed} |");
    Ok(())
}

pub fn run() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let variants = ["Get", "Len", "Peek", "PeekLru", "Pop", "PopLru", "Put", "Push", "Keys"];
    println!("| driver | pairs | merge cleanly | pass |\n|---|---|---|---|");
    pairs("drawn", cache::<Op>, &variants, folder.path())?;
    pairs("listed", cache::<ListedOp>, &variants[..7], folder.path())
}
