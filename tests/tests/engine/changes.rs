//! How a snapshot tells its changes, and how two that were changed apart go together.

use crate::snapshots::Stored;
use pac_runtime::{Action, Adequacy, Claim, Learner, Reply, Verdict, reply};
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::process::Command;

#[derive(Action, Clone, Debug)]
enum Op {
    Add(#[action(range = 0..=9)] u8),
    Count,
    Pay,
    Total,
}

/// [`Op`], with an action more.
#[derive(Action, Clone, Debug)]
enum Grown {
    Add(#[action(range = 0..=9)] u8),
    Count,
    Drop,
    Pay,
    Total,
}

/// The ways in which a till may differ from the first one.
#[derive(Clone, Copy, Default)]
struct Edits {
    has_note: bool,
    is_reworded: bool,
    doubles_total: bool,
    /// The count is one too high if it is this.
    miscounts_at: Option<usize>,
    /// The count is random if it is this.
    guesses_at: Option<usize>,
    refuses_nines: bool,
    drops_two: bool,
}

fn step(edits: Edits, items: &mut Vec<u8>, op: Grown) -> Reply {
    let total = u32::from(edits.doubles_total) + 1;
    let total = total * items.iter().map(|&it| u32::from(it)).sum::<u32>();
    match op {
        Grown::Add(9) if edits.refuses_nines => reply!(false),
        Grown::Add(price) => reply!(items.push(price)),
        Grown::Count if edits.guesses_at == Some(items.len()) => {
            reply!(RandomState::new().hash_one(0))
        }
        Grown::Count => reply!(items.len() + usize::from(edits.miscounts_at == Some(items.len()))),
        Grown::Drop => {
            reply!(items.truncate(items.len().saturating_sub(1 + usize::from(edits.drops_two))))
        }
        Grown::Pay if items.is_empty() => {
            reply!(Err::<(), _>(if edits.is_reworded {
                "the cart is empty"
            } else {
                "the till is empty"
            }))
        }
        Grown::Pay => reply!(items.clear()),
        Grown::Total => {
            reply!(format_args!(
                "Bill {{ {}total: {total} }}",
                if edits.has_note { "note: None, " } else { "" }
            ))
        }
    }
}

fn till(edits: Edits) -> Adequacy {
    let grown = |op| match op {
        Op::Add(price) => Grown::Add(price),
        Op::Count => Grown::Count,
        Op::Pay => Grown::Pay,
        Op::Total => Grown::Total,
    };
    let test = Adequacy::steps(Op::all, Vec::new, move |items, op| step(edits, items, grown(op)));
    test.claim(Claim::Faults).learner(Learner::Active)
}

fn grown_till(edits: Edits) -> Adequacy {
    let test = Adequacy::steps(Grown::all, Vec::new, move |items, op| step(edits, items, op));
    test.claim(Claim::Faults).learner(Learner::Active)
}

/// The names of the sections that differ. The head of the file has none.
fn changed_sections(before: &str, after: &str) -> Vec<String> {
    let changed = after.split("\n\n").filter(|it| !before.contains(it));
    changed
        .map(|it| {
            it.strip_prefix("kind ").and_then(|it| it.lines().next()).unwrap_or("").replace('"', "")
        })
        .collect()
}

/// As git merges them. It fails at a conflict.
fn merged(base: &str, ours: &str, theirs: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let files = [("ours", ours), ("base", base), ("theirs", theirs)];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let mut git = Command::new("git");
    let output = git
        .args(["merge-file", "--stdout", "ours", "base", "theirs"])
        .current_dir(&folder)
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{text}");
    text
}

#[test]
fn each_change_is_told_once_with_the_outcome_first_and_is_written_into_the_file() {
    let stored = Stored::of(till(Edits::default()));
    let edits =
        Edits { has_note: true, is_reworded: true, doubles_total: true, ..Edits::default() };
    let report = stored.run(till(edits));
    let told =
        Vec::from_iter(report.details.differences.iter().map(|it| it.describe(Verdict::Changed)));
    let parts = [
        "`Bill.total` was ",
        r#"`Pay`: was Err("the till is empty"), now Err("the cart is empty")"#,
        "`Total`: every `Bill` has a new field `note`",
    ];
    assert!(
        told.len() == 3 && told.iter().zip(parts).all(|(it, part)| it.contains(part)),
        "{report}"
    );
    let refusing = stored.run(till(Edits { refuses_nines: true, ..edits }));
    assert!(refusing.reason.contains(": was ok, now refused"), "{refusing}");

    let accepted = stored.accepting(till(edits));
    assert_eq!(accepted.details.accepted, report.details.differences);
    assert!(
        stored.text().contains("\n  changed \"every `Bill` has a new field `note`\"\n"),
        "{}",
        stored.text()
    );
    assert!(stored.run(till(edits)).passed());
    let again = stored.accept(till(Edits { has_note: false, ..edits }));
    assert!(
        again.contains("changed \"`Bill.total` was ") && again.contains("`note` any more"),
        "{again}"
    );
}

#[test]
fn a_change_that_only_a_digest_holds_is_shown_with_its_old_value() {
    let stored = Stored::of(till(Edits::default()));
    // A digest tells a change only if it is alone in its block.
    let is_told = |count: &usize| {
        assert!(!stored.text().contains(&format!("Count\" = ok with \"{count}\"")));
        let report = stored.run(till(Edits { miscounts_at: Some(*count), ..Edits::default() }));
        report.reason.ends_with(&format!("Count`: was {count}, now {}", count + 1))
    };
    assert!((9..=16).filter(is_told).count() >= 3);
    let report = stored.run(till(Edits { guesses_at: Some(15), ..Edits::default() }));
    assert_eq!(report.verdict, Verdict::Changed, "{report}");
}

#[test]
fn a_change_touches_its_own_section_and_branches_merge() {
    let (plain, stored) = (Edits::default(), Stored::of(till(Edits::default())));
    let base = stored.text();
    let branch = |test, section: &str| {
        fs::write(&stored.path, &base).unwrap();
        let text = stored.accept(test);
        assert_eq!(changed_sections(&base, &text), [section]);
        text
    };
    let counting = branch(till(Edits { miscounts_at: Some(2), ..plain }), "Count");
    let paying = branch(till(Edits { is_reworded: true, ..plain }), "Pay");
    let totalling = branch(till(Edits { doubles_total: true, ..plain }), "Total");
    let growing = branch(grown_till(plain), "Drop");
    assert!(base.lines().all(|it| growing.contains(it)));

    fs::write(&stored.path, merged(&base, &paying, &totalling)).unwrap();
    assert!(stored.run(till(Edits { is_reworded: true, doubles_total: true, ..plain })).passed());
    fs::write(&stored.path, merged(&base, &counting, &growing)).unwrap();
    let both = Edits { miscounts_at: Some(2), ..plain };
    let report = stored.run(grown_till(both));
    assert!(
        report.passed() && report.to_string().contains("`Count` changed on one branch"),
        "{report}"
    );
    assert!(!stored.accepting(grown_till(both)).to_string().contains("on one branch"));

    // What the added action does shows only in the answers of the others.
    for (text, edits) in [(stored.text(), both), (growing, plain)] {
        fs::write(&stored.path, text).unwrap();
        assert_eq!(
            stored.run(grown_till(Edits { drops_two: true, ..edits })).verdict,
            Verdict::Changed
        );
    }
    crate::snapshots::assert_damage_is_noticed(&stored.text());
}

#[test]
fn an_action_of_one_branch_is_not_held_to_a_state_of_another() {
    #[derive(Action, Clone, Copy, Debug, PartialEq)]
    enum Door {
        Bolt,
        Swing,
        Tap,
    }
    let door = |actions: &'static [Door]| {
        let step = |(is_open, is_bolted): &mut (bool, bool), op| match op {
            _ if *is_bolted => false,
            Door::Bolt => (!*is_open).then(|| *is_bolted = true).is_some(),
            Door::Swing => std::mem::replace(is_open, !*is_open),
            Door::Tap => true,
        };
        Adequacy::steps(|| actions.to_vec(), Default::default, step).learner(Learner::Active)
    };
    let stored = Stored::of(door(&[Door::Swing]));
    let base = stored.text();
    let bolting = stored.accept(door(&[Door::Bolt, Door::Swing]));
    fs::write(&stored.path, &base).unwrap();
    let tapping = stored.accept(door(&[Door::Swing, Door::Tap]));
    fs::write(&stored.path, merged(&base, &bolting, &tapping)).unwrap();
    let both = || door(&[Door::Bolt, Door::Swing, Door::Tap]);
    let report = stored.run(both());
    assert!(report.passed() && report.to_string().contains("does not cover `Tap`"), "{report}");
    stored.accept(both());
    assert!(!stored.run(both()).to_string().contains("does not cover"));
}

/// It has two states, and counts its swings. `Count` is wrong from `miscounts_from` swings on.
fn hinge(actions: &'static [Hinge], miscounts_from: usize) -> Adequacy {
    let step = move |swings: &mut usize, op| match op {
        Hinge::Count | Hinge::Tally => reply!(*swings + usize::from(*swings >= miscounts_from)),
        Hinge::Swing => {
            *swings += 1;
            reply!(*swings % 2 == 1)
        }
    };
    Adequacy::steps(|| actions.to_vec(), usize::default, step).learner(Learner::Active)
}

#[derive(Action, Clone, Copy, Debug)]
enum Hinge {
    Count,
    Swing,
    Tally,
}

#[test]
fn the_first_action_that_returns_a_value_gets_walks() {
    let stored = Stored::of(hinge(&[Hinge::Swing], usize::MAX));
    assert!(!stored.text().contains("\nwalks "), "{}", stored.text());
    let counting = |from| hinge(&[Hinge::Count, Hinge::Swing], from);
    let text = stored.accept(counting(usize::MAX));
    assert_eq!(stored.accept(counting(usize::MAX)), text);
    assert_eq!(stored.run(counting(12)).verdict, Verdict::Changed, "{text}");
}

#[test]
fn a_snapshot_covers_each_combination_of_optional_arguments() {
    #[derive(Action, Clone, Debug)]
    enum Op {
        Set(Option<u8>, Option<u8>, Option<u8>, Option<u8>, Option<u8>),
    }
    let test = || {
        let step = |is_on: &mut bool, Op::Set(a, b, c, d, e)| {
            std::mem::replace(is_on, [a, b, c, d, e].iter().any(Option::is_some))
        };
        Adequacy::steps(Op::all, bool::default, step).learner(Learner::Active)
    };
    let report = Stored::of(test()).run(test());
    assert!(report.passed() && !report.to_string().contains("does not cover"), "{report}");
}

#[test]
fn a_changed_value_of_a_renamed_action_is_told_when_it_is_accepted() {
    let stored = Stored::of(hinge(&[Hinge::Count, Hinge::Swing], usize::MAX));
    let mut test = pac_tests::with_snapshot(hinge(&[Hinge::Swing, Hinge::Tally], 0), &stored.path);
    test.plan.known_changes = test.plan.pin_changes().unwrap().map(|it| it.changes);
    let told = stored.accepting(test).details.accepted;
    assert_eq!(told[0].describe(Verdict::Changed), "`Tally`: was 0, now 1");
    assert!(told.iter().all(|it| it.observed != "no such action"), "{told:?}");
}

#[test]
fn several_trials_accept_a_change_once() {
    let stored = Stored::of(till(Edits::default()));
    let edited = till(Edits { has_note: true, ..Edits::default() });
    let mut test = pac_tests::with_snapshot(edited.trials(3), &stored.path);
    test.plan.known_changes = test.plan.pin_changes().unwrap().map(|it| it.changes);
    assert_eq!(stored.accepting(test).details.accepted.len(), 1);
    assert_eq!(stored.text().matches("\n  changed ").count(), 1, "{}", stored.text());
}

#[test]
fn accepting_writes_a_new_name_into_the_corpus() {
    let stored = Stored::of(till(Edits::default()));
    let (mut test, path) = (till(Edits::default()), stored.path.with_extension("corpus"));
    fs::write(&path, "pac corpus 1\n[\"Put(3)\", \"Pay\"]\n").unwrap();
    test.plan.corpus = Some(pac_runtime::__tooling::store::Stored::new(path.clone()));
    stored.accept(test);
    assert_eq!(fs::read_to_string(path).unwrap(), "pac corpus 1\n[\"Add(3)\", \"Pay\"]\n");
}
