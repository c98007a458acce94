use pac_tests::{black_box, generate, learned, ssh};
use proptest::prelude::*;

#[test]
fn the_ssh_client_is_learned_exactly_in_both_forms() {
    for seed in 0..3 {
        for (test, truth, most) in [
            (ssh::steps(), ssh::truth(), 15_000),
            (ssh::sequences(), ssh::truth().acceptor(), 45_515),
        ] {
            let report = test.seed(seed).run().unwrap();
            assert!(
                report.passed() && report.warnings.is_empty() && learned(&report, &truth),
                "{report}"
            );
            assert_eq!(report.states, 19);
            assert!(report.executions <= most, "{report}");
        }
    }
}

#[test]
fn a_lock_after_five_tries_is_learned() {
    let truth = generate::lock(5);
    let report = black_box(&truth).run().unwrap();
    assert!(report.passed() && learned(&report, &truth), "{report}");
    assert_eq!(report.states, 7);
}

proptest! {
    #![proptest_config(crate::seeded(12))]

    #[test]
    fn narrow_protocols_are_learned_exactly(n in 10usize..=40, k in 5usize..=20, seed: u64, whole: bool) {
        let steps = generate::narrow(n, k, seed);
        let truth = if whole { steps.acceptor() } else { steps };
        let report = black_box(&truth).max_states(n).run().unwrap();
        prop_assert!(report.passed() && learned(&report, &truth), "{report}");
        prop_assert_eq!(report.states, n);
        prop_assert!(report.executions <= 5_000 + 6 * n * k * k, "{report}");
    }

    #[test]
    fn machines_with_outputs_are_learned_exactly(n in 3usize..=25, k in 3usize..=8, refusals in 0usize..4, seed: u64) {
        let truth = generate::dense(n, k, refusals, seed);
        let report = black_box(&truth).max_states(n).run().unwrap();
        prop_assert!(report.passed() && learned(&report, &truth), "{report}");
    }
}

#[test]
fn two_states_of_the_sequence_form_that_part_only_after_three_steps_are_told_apart() {
    let truth = generate::narrow(10, 5, 9).acceptor();
    let report = black_box(&truth).max_states(10).seed(9).run().unwrap();
    assert!(learned(&report, &truth), "{report}");
}
