use pac_runtime::{Action, Adequacy, Error, Learner, Outcome, Reply, Report, Verdict};
use pac_tests::{black_box, generate, ssh};

#[track_caller]
fn assert_verdict(test: Adequacy, verdict: Verdict, words: &str) {
    let report = test.run().unwrap();
    assert_eq!(report.verdict, verdict, "{report}");
    assert!(report.reason.contains(words), "{report}");
}

#[test]
fn more_states_than_max_states_is_inadequate() {
    for test in [ssh::steps, ssh::sequences] {
        assert_verdict(test().max_states(5), Verdict::Inadequate, "more than max_states = 5");
        assert_verdict(test().max_states(18), Verdict::Inadequate, "19 states apart");
    }
}

#[test]
fn no_budget_that_stops_short_of_closing_passes_and_none_is_overspent() {
    for test in [ssh::steps, ssh::sequences] {
        for budget in [1, 2, 50, 500, 2_000] {
            let report = test().budget(budget).run().unwrap();
            assert!(!report.passed() && report.executions <= budget, "{report}");
        }
    }
}

#[test]
fn a_pass_says_when_the_budget_cut_its_deeper_checks() {
    let is_cut =
        |report: &Report| report.to_string().contains("before the longer sequences were tried");
    let whole = ssh::steps().run().unwrap();
    assert!(whole.passed() && !is_cut(&whole), "{whole}");
    let short = ssh::steps().budget(whole.executions * 5 / 6).run().unwrap();
    assert!(short.passed() && is_cut(&short), "{short}");
}

#[test]
fn accepting_or_refusing_everything_is_inconclusive() {
    for (answer, words) in [(true, "accepts everything"), (false, "no action ever succeeded")] {
        assert_verdict(
            Adequacy::steps(bool::all, || (), move |(), _| answer),
            Verdict::Inconclusive,
            words,
        );
        assert_verdict(
            Adequacy::sequences(bool::all, move |_| answer),
            Verdict::Inconclusive,
            words,
        );
    }
    assert_verdict(
        Adequacy::sequences(bool::all, <[bool]>::is_empty),
        Verdict::Inconclusive,
        "no action ever",
    );
    assert_verdict(
        Adequacy::steps(bool::all, || (), |(), _| None::<Result<(), ()>>),
        Verdict::Inconclusive,
        "no action ever",
    );
}

#[test]
fn a_result_depends_on_the_seed_and_not_on_the_run_or_the_threads() {
    let test = || black_box(&generate::narrow(12, 6, 1));
    let first = test().run().unwrap();
    assert_eq!(first, test().run().unwrap());
    assert_eq!(first, test().threads(3).run().unwrap());
    assert_ne!(first.details.steps, test().seed(1).run().unwrap().details.steps);
}

#[test]
fn bad_options_and_bad_alphabets_are_errors() {
    for test in [
        ssh::steps().eps(0.0),
        ssh::steps().delta(f64::NAN),
        ssh::steps().min_states(20),
        ssh::steps().budget(0),
    ] {
        assert!(matches!(test.run(), Err(Error::Options(_))));
    }
    let error = |actions: fn() -> Vec<u8>| {
        Adequacy::sequences(actions, |_| true).run().unwrap_err().to_string()
    };
    assert!(error(|| vec![7, 7]).contains("two actions are named `7`"));
    assert!(error(Vec::new).contains("but there are 0"));
}

#[test]
fn a_wrapped_call_must_succeed_and_a_question_need_not() {
    #[derive(Action, Clone, Copy, Debug)]
    enum Op {
        Switch,
        Unlock,
        IsBroken,
        HasKey,
    }
    #[derive(Action, Clone, Debug)]
    enum By {
        Alice(Op),
        Bob(Op),
    }
    let test = |unlocks: bool| {
        let step = move |is_on: &mut bool, (By::Alice(op) | By::Bob(op))| match op {
            Op::Switch => std::mem::replace(is_on, !*is_on),
            Op::Unlock => unlocks && *is_on,
            Op::IsBroken | Op::HasKey => false,
        };
        Adequacy::steps(By::all, || false, step).learner(Learner::Active)
    };
    assert_verdict(
        test(false),
        Verdict::Inconclusive,
        "1 of the 2 calls that can fail never succeeded",
    );
    assert_verdict(test(true), Verdict::Adequate, "");
}

#[test]
fn a_symbol_that_ends_no_accepted_sequence_is_not_held_against_a_recogniser() {
    #[derive(Action, Clone, Copy, Debug, PartialEq)]
    enum Bit {
        Zero,
        One,
    }
    let is_even = |bits: &[Bit]| bits.last() == Some(&Bit::Zero);
    assert_verdict(Adequacy::sequences(Bit::all, is_even), Verdict::Adequate, "");

    #[derive(Action, Clone, Copy, Debug, PartialEq)]
    enum Token {
        Number,
        Plus,
        Minus,
        Times,
    }
    // No operator ends a sum either, but the answer depends on each: in its outcome, or only in its output.
    let is_sum = |text: &[Token]| {
        let is_in_place = |(nth, &it): (usize, &Token)| (it == Token::Number) == (nth % 2 == 0);
        text.len() % 2 == 1 && text.iter().enumerate().all(is_in_place)
    };
    let first = |text: &[Token]| match text {
        [first, .., Token::Number] => Reply::new(Outcome::Ok).with_output(format!("{first:?}")),
        _ => Reply::new(Outcome::Refused),
    };
    for seed in 0..5 {
        assert_verdict(Adequacy::sequences(Token::all, is_sum).seed(seed), Verdict::Adequate, "");
        assert_verdict(Adequacy::sequences(Token::all, first).seed(seed), Verdict::Adequate, "");
    }
}

#[test]
fn calls_that_always_fail_are_named_where_only_the_last_step_is_answered() {
    #[derive(Action, Clone, Copy, Debug, PartialEq)]
    enum Op {
        Push,
        Pop,
        Unlock(bool),
        Withdraw,
        Transfer,
        Depth,
        Name,
    }
    #[derive(Action, Clone, Copy, Debug)]
    enum By {
        Alice(Op),
        Bob(Op),
    }
    fn last(ops: impl Iterator<Item = Op>, most: u32, works: bool) -> bool {
        let mut depth = 0;
        ops.fold(true, |_, op| match op {
            Op::Push => (depth < most).then(|| depth += 1).is_some(),
            Op::Pop => (depth > 0).then(|| depth -= 1).is_some(),
            Op::Unlock(_) | Op::Withdraw | Op::Transfer => works && depth > 0,
            Op::Depth | Op::Name => true,
        })
    }
    let plain = |most, works| {
        Adequacy::sequences(Op::all, move |ops| last(ops.iter().copied(), most, works))
    };
    let wrapped = Adequacy::sequences(By::all, |steps| {
        last(steps.iter().map(|&(By::Alice(op) | By::Bob(op))| op), 2, false)
    });
    // A stack of any depth has no closed model.
    for test in [plain(2, false), plain(u32::MAX, false), wrapped] {
        assert_verdict(test, Verdict::Inconclusive, "`Transfer`, `Unlock`, `Withdraw`");
    }
    assert_verdict(plain(2, true), Verdict::Adequate, "");
    let dead = Adequacy::sequences(Op::all, |_| false).allow("never-succeeded");
    assert_verdict(dead.claim(pac_runtime::Claim::Faults), Verdict::Inconclusive, "ever succeeded");
}

#[test]
fn a_system_that_mostly_refuses_passes_only_if_that_is_meant() {
    let truth = generate::secret(12, 4, Outcome::Refused, 0);
    let test = || black_box(&truth).learner(Learner::Active);
    let report = test().run().unwrap();
    assert_eq!((report.verdict, report.bcr), (Verdict::Inconclusive, Some(1.0)));
    assert!(
        report.reason.starts_with("2 of the 4 calls that can fail never succeeded"),
        "{report}"
    );
    assert!(test().allow("never-succeeded").run().unwrap().passed());
    assert!(test().rule("never(a2)").run().unwrap().passed());
}

#[test]
fn no_share_of_trials_outvotes_a_proof_of_too_many_states() {
    let truth = generate::secret(6, 5, Outcome::Refused, 0);
    let test = || black_box(&truth).learner(Learner::Active).max_states(7).allow("never-succeeded");
    let misses = |seed: &u64| test().seed(*seed).run().unwrap().passed();
    let seed = (0..20).find(misses).expect("the secret is often missed");
    let report = test().seed(seed).delta(0.99).trials(100).run().unwrap();
    assert_eq!(report.verdict, Verdict::Inadequate, "{report}");
    assert!(report.reason.contains("more than max_states = 7"), "{report}");
}

#[test]
fn an_eps_that_no_run_could_show_is_inconclusive() {
    let test = Adequacy::steps(bool::all, || false, std::mem::replace);
    assert_eq!(test.eps(1e-300).budget(3_000).run().unwrap().verdict, Verdict::Inconclusive);
}
