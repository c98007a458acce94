use pac_engine::model::{Model, Word};
use pac_engine::random::Random;
use pac_runtime::__protocol::SuiteTest;
use pac_runtime::__tooling::store::Stored;
use pac_runtime::{Action, Adequacy, Outcome};
use pac_tests::mutants::{caught, mutants};
use pac_tests::suites::{happy_paths, score, steered, with_suite};
use pac_tests::{black_box, generate};
use proptest::prelude::*;

fn words(truth: &Model, sequences: &[Vec<String>]) -> Vec<Word> {
    sequences.iter().map(|names| truth.vocabulary.word(names).unwrap()).collect()
}

#[test]
fn a_thin_suite_scores_low_though_the_drivers_model_is_exact_and_repeats_add_nothing() {
    let truth = generate::narrow(8, 4, 1);
    let suite = happy_paths(&truth.machine, 2, &mut Random::new(1));
    let (once, often) = (score(&truth, &suite, 0), score(&truth, &[&suite[..]; 5].concat(), 0));
    assert!(once.bcr_upper < 0.3 && once.transition_coverage < 0.5, "{once:?}");
    assert_eq!((once.bcr, once.transition_coverage), (often.bcr, often.transition_coverage));
    assert_eq!(often.redundant.len(), once.redundant.len() + 8);
}

#[test]
fn following_every_suggestion_catches_every_mutant_and_earns_a_high_score() {
    let truth = generate::narrow(8, 4, 1);
    for model in [truth.clone(), truth.acceptor()] {
        let mut suite = happy_paths(&truth.machine, 1, &mut Random::new(1));
        let before = score(&model, &suite, 1_000);
        suite.extend(words(&truth, &before.suggestions));
        let after = score(&model, &suite, 10);
        assert_eq!((after.transition_coverage, after.state_coverage), (1.0, 1.0));
        assert!(before.bcr_with_suggestions > Some(0.98) && after.bcr > Some(0.98), "{before:?}");
        if model == truth {
            assert_eq!(caught(&truth.machine, &mutants(&truth, 100, 0), &suite), 1.0);
        }
    }
}

#[test]
fn a_test_that_goes_past_the_drivers_cap_counts_up_to_there_and_is_never_called_redundant() {
    let mut test = Adequacy::steps(
        bool::all,
        || 0u8,
        |size, is_push| match is_push {
            true if *size == 2 => None,
            _ => Some(
                size.checked_add_signed(if is_push { 1 } else { -1 }).map(|n| *size = n).ok_or(()),
            ),
        },
    );
    let pushes = |name: &str| SuiteTest {
        name: name.into(),
        actions: vec!["true".into(); 4],
        outcomes: Some(vec![Outcome::Ok; 4]),
        called_from: None,
    };
    test.plan.suite.tests = vec![pushes("deep"), pushes("deep_too")];
    let report = test.run().unwrap();
    let suite = report.details.suite.as_ref().unwrap();
    assert_eq!((suite.steps, suite.redundant.len(), report.warnings.len()), (4, 0, 0));
    assert!(report.to_string().contains("2 at `true`, which the driver skips"), "{report}");
}

#[test]
fn a_test_that_disagrees_with_the_driver_is_named_and_earns_nothing() {
    let mut test = black_box(&generate::lock(2));
    let claim = |name: &str, action: &str| SuiteTest {
        name: name.into(),
        actions: vec![action.into()],
        outcomes: Some(vec![Outcome::Ok]),
        called_from: None,
    };
    test.plan.suite.tests =
        vec![claim("honest", "a0"), claim("sets_private_state", "a2"), claim("stale", "gone")];
    let report = test.run().unwrap();
    let suite = report.details.suite.as_ref().unwrap();
    assert_eq!((suite.tests, suite.set_aside.len()), (1, 2));
    assert!(
        report.to_string().contains(
            "`sets_private_state`, `stale`; in the first, `a2` was ok in the test, but is refused"
        ),
        "{report}"
    );
}

proptest! {
    #![proptest_config(crate::seeded(4))]

    #[test]
    fn only_losing_tests_trips_the_ratchet(seed: u64) {
        let (truth, folder) = (generate::narrow(6, 3, seed), tempfile::tempdir().unwrap());
        let tests = steered(&truth.machine, 8, &mut Random::new(seed));
        let holds = |count: usize| {
            let mut test = with_suite(&truth, &tests[..count]).seed(count as u64).max_states(6);
            test.plan.suite.baseline = Some(Stored { may_create: true, ..Stored::new(folder.path().join("baseline")) });
            test.run().unwrap().details.suite.unwrap().ratchet.unwrap().holds
        };
        prop_assert_eq!([4, 5, 8, 4, 0].map(holds), [true, true, true, true, false]);
    }
}

#[test]
fn a_baseline_may_have_arguments_that_are_not_among_todays_samples() {
    #[derive(Action, Clone, Debug)]
    enum Op {
        Put(u32),
        Take,
    }
    let step = |held: &mut Option<u32>, op| match op {
        Op::Put(item) => held.replace(item).is_none(),
        Op::Take => held.take().is_some(),
    };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("baseline");
    std::fs::write(&path, "pac baseline 1\n[\"Put(77777)\", \"Take\"]\n").unwrap();
    let mut test = Adequacy::steps(Op::all, || None, step);
    test.plan.options.scenarios = vec![vec!["Put(5)".to_owned(), "Take".to_owned()]];
    test.plan.suite.baseline = Some(Stored::new(path));
    assert!(test.run().unwrap().details.suite.unwrap().ratchet.unwrap().holds);
}
