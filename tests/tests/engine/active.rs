use pac_runtime::{Learner, Sampler};
use pac_tests::{black_box, generate, learned, ssh};
use proptest::prelude::*;

#[test]
fn the_ssh_client_is_learned_exactly_in_half_the_executions() {
    for (test, truth) in [(ssh::steps(), ssh::truth()), (ssh::sequences(), ssh::truth().acceptor())]
    {
        let (default, active) = (test.run().unwrap(), test.learner(Learner::Active).run().unwrap());
        assert!(active.passed() && learned(&active, &truth), "{active}");
        assert!(2 * active.executions < default.executions, "{active}");
    }
}

#[test]
fn it_finds_a_lock_keeps_to_its_limits_and_takes_no_other_sampler() {
    let active = || black_box(&generate::lock(5)).learner(Learner::Active);
    assert!(learned(&active().run().unwrap(), &generate::lock(5)));
    assert_eq!(active().run().unwrap(), active().threads(3).run().unwrap());
    assert!(
        !active().budget(20).run().unwrap().passed()
            && !active().max_states(3).run().unwrap().passed()
    );
    assert!(active().max_len(4).run().unwrap().to_string().contains("more than 4 steps"));
    assert!(active().sampler(Sampler::Paper).run().is_err());
}

proptest! {
    #![proptest_config(crate::seeded(12))]

    #[test]
    fn narrow_protocols_are_learned_exactly(n in 10usize..=30, k in 5usize..=15, seed: u64, whole: bool) {
        let steps = generate::narrow(n, k, seed);
        let truth = if whole { steps.acceptor() } else { steps };
        let report = black_box(&truth).learner(Learner::Active).run().unwrap();
        prop_assert!(report.passed() && learned(&report, &truth), "{report}");
    }
}
