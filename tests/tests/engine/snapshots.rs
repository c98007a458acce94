use pac_engine::model::Model;
use pac_engine::random::Random;
use pac_runtime::__tooling::Snapshot;
use pac_runtime::{Action, Adequacy, Learner, Outcome, Report, Verdict};
use pac_tests::mutants::{mutants, with_hidden_states};
use pac_tests::{black_box, generate, with_snapshot};
use proptest::prelude::*;
use std::fs;
use std::path::{Path, PathBuf};

pub struct Stored {
    pub path: PathBuf,
    _folder: tempfile::TempDir,
}

impl Stored {
    pub fn of(test: Adequacy) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let stored = Self { path: folder.path().join("test.snapshot"), _folder: folder };
        assert!(stored.run(test).passed());
        stored
    }

    pub fn run(&self, test: Adequacy) -> Report {
        with_snapshot(test, &self.path).run().unwrap()
    }

    pub fn accept(&self, test: Adequacy) -> String {
        self.accepting(test);
        self.text()
    }

    pub fn accepting(&self, test: Adequacy) -> Report {
        let mut test = with_snapshot(test, &self.path);
        test.plan.snapshot.as_mut().unwrap().accept = true;
        let report = test.run().unwrap();
        assert!(report.passed(), "{report}");
        report
    }

    pub fn text(&self) -> String {
        fs::read_to_string(&self.path).unwrap()
    }
}

/// Allows `order`, in that order and then over again. `others` are always refused.
fn cycle(order: &'static [&'static str], others: &'static [&'static str]) -> Adequacy {
    #[derive(Clone)]
    struct Name(&'static str);
    impl std::fmt::Debug for Name {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str(self.0)
        }
    }
    let step = |at: &mut usize, Name(name)| {
        (order[*at] == name).then(|| *at = (*at + 1) % order.len()).is_some()
    };
    let names = move || order.iter().chain(others).map(|name| Name(name)).collect();
    Adequacy::steps(pac_runtime::Actions::listed(names), || 0, step).max_states(6)
}

fn session() -> Adequacy {
    cycle(&["Open", "Send", "Close"], &[])
}

#[test]
fn every_mutant_is_changed_with_a_true_witness() {
    let truth = generate::dense(6, 3, 3, 1);
    let stored = Stored::of(black_box(&truth).max_states(8));
    let plain = mutants(&truth, 12, 0).into_iter().map(|mutant| mutant.model);
    for mutant in plain.chain(with_hidden_states(&truth, 8, 0)) {
        let report = stored.run(black_box(&mutant).max_states(8));
        assert_eq!(report.verdict, Verdict::Changed, "{report}");
        let witness: Vec<&str> = report.witness.iter().flatten().map(String::as_str).collect();
        assert_ne!(black_box(&truth).replay(&witness), black_box(&mutant).replay(&witness));
    }
}

#[test]
fn what_the_snapshot_had_missed_is_no_match_until_it_is_accepted() {
    let truth = generate::secret(12, 6, Outcome::Refused, 0);
    let test = || black_box(&truth).max_states(20).allow("never-succeeded");
    let stored = Stored::of(test());
    let old = Snapshot::read(&stored.path).unwrap().unwrap();
    let secret = old.model().unwrap().differences(&truth, 1).remove(0).actions;
    let knowing = || test().scenario(&secret).seed(9);
    let report = stored.run(knowing());
    assert_eq!((report.verdict, report.witness.as_ref()), (Verdict::Changed, Some(&secret)));
    assert!(report.reason.contains("either the behaviour changed or the snapshot had missed it"));
    let accepted = stored.accept(knowing());
    assert!(stored.run(knowing()).passed());

    // A run that learns less than the snapshot raises no alarm, and takes nothing from it.
    assert!(stored.run(test()).passed());
    assert_eq!(stored.accept(test()), accepted);
}

/// A door that no longer opens after it was closed `limit` times.
fn leaking(limit: u32, is_whole: bool) -> Adequacy {
    let step = move |(is_open, closes): &mut (bool, u32), opens: bool| {
        *closes += u32::from(*is_open && !opens);
        (!opens || *closes < limit) && std::mem::replace(is_open, opens) != opens
    };
    let whole = move |steps: &[bool]| {
        let mut door = (false, 0);
        steps.iter().all(|&opens| step(&mut door, opens))
    };
    if is_whole {
        Adequacy::sequences(bool::all, whole)
    } else {
        Adequacy::steps(bool::all, || (false, 0), step)
    }
}

#[test]
fn new_states_are_a_change_however_many_are_admitted() {
    for is_whole in [false, true] {
        let stored = Stored::of(leaking(u32::MAX, is_whole));
        for (limit, states) in [(2, 2), (2, 50), (10, 50), (30, 100)] {
            let report = stored.run(leaking(limit, is_whole).max_states(states));
            assert_eq!(report.verdict, Verdict::Changed, "{report}");
            assert_eq!(report.witness.unwrap().len(), 2 * limit as usize + 1);
        }
    }
}

#[test]
fn a_new_lockout_is_a_change_in_both_forms() {
    let lenient: Model = generate::lock(2_500);
    let stored = Stored::of(black_box(&lenient));
    assert_eq!(
        stored.run(black_box(&generate::lock(5))).reason,
        "`a1 ×6, a0`: was ok, now refused"
    );
    let stored = Stored::of(black_box(&generate::narrow(5, 3, 1).acceptor()));
    assert_eq!(
        stored.run(black_box(&generate::narrow(5, 3, 2).acceptor())).verdict,
        Verdict::Changed
    );
}

#[test]
fn a_loop_that_the_file_vouches_for_is_repeated_under_any_learner() {
    let stored = Stored::of(black_box(&generate::lock(2_500)));
    let report = stored.run(black_box(&generate::lock(80)).learner(Learner::Active));
    assert_eq!(report.verdict, Verdict::Changed, "{report}");
}

#[test]
fn another_max_len_is_no_match() {
    for (then, now) in [(Some(8), None), (None, Some(8)), (Some(9), Some(8))] {
        let capped = |depth: Option<usize>| depth.into_iter().fold(session(), Adequacy::max_len);
        let stored = Stored::of(capped(then));
        let report = stored.run(capped(now));
        assert!(!report.passed() && report.reason.contains("`max_len = 8`"), "{report}");
        stored.accept(capped(now));
        assert!(stored.run(capped(now)).passed());
    }
}

#[test]
fn a_file_that_any_trial_wrote_is_said_to_be_written() {
    let stored = Stored::of(session());
    for seed in 0..4 {
        fs::remove_file(&stored.path).unwrap();
        let report = stored.run(session().seed(seed).trials(5));
        assert!(report.to_string().contains("was written"), "{report}");
    }
}

#[test]
fn added_and_renamed_actions_warn_and_a_removed_one_is_a_change() {
    let stored = Stored::of(session());
    let added = stored.run(cycle(&["Open", "Send", "Close"], &["Ping"]));
    assert!(added.passed() && added.to_string().contains("does not cover `Ping`"), "{added}");
    let renamed = stored.run(cycle(&["Dial", "Write", "Close"], &[]));
    assert!(
        renamed.passed() && renamed.to_string().contains("`Send` seems to be called `Write`"),
        "{renamed}"
    );
    let removed = stored.run(cycle(&["Open", "Send"], &[]));
    assert_eq!(removed.verdict, Verdict::Changed);
    assert!(
        removed.to_string().contains("`Open, Send, Close`: was ok, now no such action"),
        "{removed}"
    );
}

#[test]
fn accepting_keeps_state_numbers_and_a_new_seed_keeps_every_byte() {
    let stored = Stored::of(session());
    let before = stored.text();
    assert_eq!(stored.accept(session().seed(5)), before);
    let after = stored.accept(cycle(&["Open", "Greet", "Send", "Close"], &[]));
    assert!(
        after.contains("state 1 via \"Open, Greet\"\n")
            && after.contains("kind \"Open\"\nfrom 0 -> 3 ok\n")
            && before.contains("state 1 via \"Open\"\n")
            && [&before, &after].iter().all(|it| it.contains("kind \"Send\"\nfrom 1 -> 2 ok\n")),
        "{after}"
    );
}

#[test]
fn a_damaged_file_is_refused_and_left_alone_but_another_editors_habits_are_fine() {
    let stored = Stored::of(session());
    let good = stored.text();
    let damaged = [
        (good.replace("-> 1 ok", "-> 2 ok"), "does not match this `checks` line"),
        (good.replace("snapshot 3", "snapshot 4"), "upgrade"),
        (good.replace("state 1", "<<<<<<< HEAD\nstate 1"), "merge conflict"),
        (good[..good.find("kind \"Send").unwrap()].to_owned(), "the section of `Send` is missing"),
        (good.replace("action \"Send\"\n", ""), "this section has no `action` line"),
        (String::new(), "expected the header"),
    ];
    for (text, words) in damaged {
        fs::write(&stored.path, &text).unwrap();
        let mut test = with_snapshot(session(), &stored.path);
        test.plan.snapshot.as_mut().unwrap().accept = true;
        let error = test.run().unwrap_err().to_string();
        assert!(error.contains(words) && stored.text() == text, "{error}");
    }
    fs::write(
        &stored.path,
        format!("\u{feff}{}", good.replace("  ", "\t").replace('\n', " \r\n\r\n")),
    )
    .unwrap();
    assert!(stored.run(session()).passed());
}

pub fn assert_damage_is_noticed(good: &str) {
    let pieces = [
        "\n",
        " ",
        "\"",
        "`",
        "\\",
        "0",
        "1",
        "4294967295",
        "é",
        "end",
        "unknown",
        "depth 0\n",
        "",
    ];
    let (path, mut random) = (Path::new("x"), Random::new(1));
    let (original, letters) = (Snapshot::parse(good, path).unwrap(), Vec::from_iter(good.chars()));
    for _ in 0..1_000 {
        let (mut letters, start) = (letters.clone(), random.below(letters.len()));
        let cut = start..letters.len().min(start + random.below(4));
        letters.splice(cut, pieces[random.below(pieces.len())].chars());
        let text = String::from_iter(letters);
        match Snapshot::parse(&text, path) {
            Ok(read) => {
                let models = read.model().zip(original.model());
                assert!(models.is_none_or(|(a, b)| a.differences(b, 1).is_empty()), "{text}");
                assert_eq!(read.pins, original.pins, "{text}");
            }
            Err(error) => assert!(error.to_string().starts_with("x:"), "{error}"),
        }
    }
}

#[test]
fn no_damage_panics_or_goes_unnoticed() {
    assert_damage_is_noticed(&Stored::of(session()).text());
    assert_damage_is_noticed(&Stored::of(black_box(&generate::narrow(3, 2, 1).acceptor())).text());
}

proptest! {
    #![proptest_config(crate::seeded(6))]

    #[test]
    fn a_snapshot_reads_back_as_it_was_written(seed: u64, whole: bool, depth in proptest::option::of(9usize..12)) {
        let truth = if whole { generate::narrow(4, 3, seed).acceptor() } else { generate::dense(4, 3, 2, seed) };
        let test = black_box(&truth).max_states(6);
        let text = Stored::of(depth.into_iter().fold(test, Adequacy::max_len)).text();
        prop_assert_eq!(Snapshot::parse(&text, Path::new("x")).unwrap().to_string(), text);
    }
}

#[test]
fn a_snapshot_that_can_not_be_written_does_not_hide_the_verdict() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let error = with_snapshot(session(), &file.path().join("below")).run().unwrap_err();
    assert!(error.to_string().contains("the verdict is adequate"), "{error}");
}
