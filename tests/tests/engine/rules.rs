//! Rules on generated machines, against an oracle of their own.

use pac_runtime::{Adequacy, Learner, Verdict};
use pac_tests::laws::lawbreakers;
use pac_tests::{black_box, ssh};

#[test]
fn a_mutant_that_breaks_a_rule_gives_the_shortest_witness_and_the_original_keeps_it() {
    let truth = ssh::truth();
    let mutants = lawbreakers(&truth, 12, 0);
    assert_eq!(mutants.len(), 12);
    for (nth, (mutant, law)) in mutants.iter().enumerate() {
        let learner = [Learner::Thorough, Learner::Active][nth % 2];
        let report = black_box(mutant).learner(learner).rule(law.text(&truth)).run().unwrap();
        let steps = report.witness.as_ref().map(Vec::len);
        assert_eq!(
            (report.verdict, steps),
            (Verdict::Fault, law.shortest_breach(&mutant.machine)),
            "{report}"
        );
    }
    let rules = mutants.iter().map(|(_, law)| law.text(&truth));
    assert!(rules.fold(black_box(&truth), Adequacy::rule).run().unwrap().passed());
}

#[test]
fn in_the_sequence_form_each_step_of_an_accepted_sequence_succeeded() {
    let is_balanced = |steps: &[char]| {
        let depth = |depth: usize, step: &char| {
            if *step == 'a' { (depth < 2).then_some(depth + 1) } else { depth.checked_sub(1) }
        };
        steps.iter().try_fold(0, depth) == Some(0)
    };
    let run = |rule| Adequacy::sequences(|| vec!['a', 'b'], is_balanced).rule(rule).run().unwrap();
    for kept in ["only('b', after = 'a')", "possible('b')"] {
        assert!(run(kept).to_string().contains("holds on all of the model"), "{}", run(kept));
    }
    assert_eq!(run("never('a', after = 'b')").witness.unwrap().concat(), "'a''b''a''b'");
}
