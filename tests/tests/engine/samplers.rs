use pac_runtime::{Outcome, Sampler, Verdict};
use pac_tests::mutants::{caught, mutants, run_and_keep};
use pac_tests::{black_box, generate, learned, ssh};

#[test]
fn blind_samplers_miss_most_of_the_ssh_client_and_say_so() {
    for sampler in [Sampler::Uniform, Sampler::Paper] {
        let report = ssh::sequences().sampler(sampler).budget(8_000).run().unwrap();
        assert_eq!(report.executions, 8_000);
        assert!(
            report.warnings[0].contains(" calls of `")
                && report.warnings[0].contains("never succeeded"),
            "{report}"
        );
        assert!(
            report.warnings.iter().any(|warning| warning.contains("only what the")),
            "{report}"
        );
        assert_eq!(report.bcr_lower.is_none(), sampler == Sampler::Paper);
    }
}

#[test]
fn a_blind_sampler_learns_a_shallow_machine() {
    let truth = generate::dense(5, 3, 4, 1);
    let report = black_box(&truth).sampler(Sampler::Uniform).budget(2_000).run().unwrap();
    assert!(report.passed() && learned(&report, &truth), "{report}");
    let report =
        black_box(&truth).sampler(Sampler::Uniform).budget(2_000).max_states(3).run().unwrap();
    assert_eq!(report.verdict, Verdict::Inadequate, "{report}");
}

#[test]
fn an_adequate_run_catches_the_mutants_that_the_papers_sampler_misses() {
    let truth = ssh::truth();
    let mutants = mutants(&truth, 100, 0);
    let catch = |test| caught(&truth.machine, &mutants, &run_and_keep(test).1);
    assert_eq!(catch(ssh::steps()), 1.0);
    assert!(catch(ssh::steps().sampler(Sampler::Paper).budget(4_000)) < 0.5);
}

#[test]
fn a_scenario_opens_a_secret_that_exploration_can_not_guess() {
    let truth = generate::secret(12, 10, Outcome::Refused, 0);
    let plain = black_box(&truth).run().unwrap();
    assert_eq!(plain.states, 2);
    let mut secret = plain.details.model.unwrap().differences(&truth, 1).remove(0).actions;
    secret.pop();
    assert!(learned(&black_box(&truth).scenario(secret).run().unwrap(), &truth));
}

#[test]
fn a_scenario_with_an_unknown_action_is_an_error() {
    let error =
        ssh::steps().scenario(["Connect"]).scenario(["Conect"]).run().unwrap_err().to_string();
    assert!(error.starts_with("in scenario 2, there is no action `Conect`"), "{error}");
}

#[test]
fn trials_report_their_share() {
    let report = black_box(&generate::lock(2)).trials(3).run().unwrap();
    assert!(report.passed() && report.reason.starts_with("3 of 3 trials"), "{report}");
    assert!(!black_box(&generate::lock(2)).trials(3).budget(20).run().unwrap().passed());
}
