use super::*;
use crate::model::{Form, Outcome};
use crate::random::Random;

const A: &str = "0b7c1f52-6a1e-4c0d-9a55-3f1de2a7c901";
const B: &str = "f3a9d4e0-17bb-4e62-8c3a-90c4b5d6e7f2";
const C: &str = "5d2e8b31-c4f7-49a8-b160-7e9f0a1b2c3d";

fn replies(values: &[&str]) -> Vec<Reply> {
    values.iter().map(|&it| Reply::new(Outcome::Ok).with_value(Some(it.into()))).collect()
}

fn names(count: usize) -> Vec<String> {
    vec!["K".to_owned(); count]
}

/// From two runs of one sequence, all of whose steps are of one kind.
fn learned(first: &[&str], second: &[&str], is_reseeded: bool) -> Masks {
    let (mut learner, rerun) =
        (MaskLearner::default(), Rerun { replies: replies(second), is_reseeded });
    learner.learn(&[(NamedSequence(Form::Steps, &names(first.len())), &replies(first), &[rerun])]);
    learner.masks
}

fn shown(masks: &Masks, values: &[&str]) -> Vec<String> {
    let masked = masks.apply(NamedSequence(Form::Steps, &names(values.len())), &replies(values));
    masked.iter().map(|it| it.value().unwrap_or_default().to_owned()).collect()
}

#[test]
fn only_the_part_that_moved_is_left_out() {
    for (first, second, later, expected) in [
        ("Some(0.6)", "Some(0.6000000000000001)", "Some(5.999999999999998)", "Some(6.0)"),
        ("0.6", "0.6000000000000001", "4294967.404999999", "4294967.41"),
        ("1798761600.001", "1798761600.002", "1798761700.5", "_"),
        (
            "Job { id: 1, took: 3µs }",
            "Job { id: 1, took: 4µs }",
            "Job { id: 7, took: 1s }",
            "Job { id: 7, took: _ }",
        ),
        (
            "([(1, 5s, [3, 4]), (2, 6s, [])], [1, 2])",
            "([(2, 7s, []), (1, 4s, [4, 3])], [1, 2])",
            "([(9, 1s, [8, 7]), (3, 1s, [])], [2, 1])",
            "([(3, _, []), (9, _, [7, 8])], [2, 1])",
        ),
        (
            "({1: 2, 3: 4}, {1, 2})",
            "({3: 4, 1: 2}, {1, 2})",
            "({10: 0, 9: 1}, {2, 1})",
            "({9: 1, 10: 0}, {2, 1})",
        ),
        ("[(9s, 1), (8s, 2)]", "[(3s, 1), (4s, 2)]", "[(1s, 2), (1s, 1)]", "[(_, 2), (_, 1)]"),
        ("[(9s, 1), (8s, 2)]", "[(3s, 2), (4s, 1)]", "[(1s, 2), (1s, 1)]", "[(_, 1), (_, 2)]"),
        (
            r#""order 1 on Dec 31""#,
            r#""order 1 on Feb  4""#,
            r#""order 2 on Jan  1""#,
            r#""order 2 on _ _""#,
        ),
        (r#""1,2,3""#, r#""3,1,2""#, r#""5,4""#, r#""4, 5""#),
        (r#""a=1&b=2""#, r#""b=2&a=1""#, r#""b=1&a=2""#, r#""a=2, b=1""#),
        (r#""tags: a, b""#, r#""tags: b, a""#, r#""tags: d, c""#, r#""tags: c, d""#),
        (
            r#""Order:7:at:1798286400""#,
            r#""Order:7:at:1833758243""#,
            r#""Order:8:at:1""#,
            r#""Order:8:at:_""#,
        ),
        (r#""a b c""#, r#""c a b""#, r#""e d""#, r#""d e""#),
        (r#""to bob [a, b]""#, r#""to bob [b, a]""#, r#""to al [d, c]""#, r#""to al [c, d]""#),
        (r#""{a:1,b:[]}""#, r#""{b:[],a:1}""#, r#""{b:1,a:[3,2]}""#, r#""{a:[3, 2], b:1}""#),
        (
            r#""sid=Zq-xWvk_PmRtYbnLcHgDfsA-; Age=1""#,
            r#""sid=-k3JdQ9xLm2VbN8wErT5yUi0; Age=1""#,
            r#""sid=AB_CD-EFG7IJKLMNOPQR2TUV; Age=2""#,
            r#""sid=_; Age=2""#,
        ),
        (r#""job-7:took:1.5ms""#, r#""job-7:took:9µs""#, r#""job-8:took:2s""#, r#""job-8:took:_""#),
        (r#""INV-2026-0001""#, r#""INV-2025-0001""#, r#""INV-2027-0002""#, r#""INV-_-0002""#),
        (r#""to al: x y z!""#, r#""to al: y x z!""#, r#""to bo: d c z""#, r#""to bo c d z""#),
        (r#""key a/b, 7""#, r#""key cd, 7""#, r#""key /e/f, 8!""#, r#""key _ 8!""#),
        (r#""/tmp/a""#, r#""/var/tmp/b""#, r#""/c""#, "_"),
    ] {
        assert_eq!(shown(&learned(&[first], &[second], false), &[later]), [expected]);
    }
}

#[test]
fn a_text_that_never_moved_counts_though_its_place_is_masked() {
    let masks = learned(&["0", "1798286400"], &["0", "1833758243"], false);
    assert_eq!(shown(&masks, &["0", "1900000000"]), ["0", "_"]);
    let ties = learned(&["0", "1"], &["0", "0"], false);
    assert_eq!(shown(&ties, &["0", "1"]), ["_", "_"]);
}

#[test]
fn a_mask_for_one_message_leaves_another_in_its_place_compared() {
    for [first, second] in [["a/b c", "d"], ["aa bb cc", "dd ee ff"]] {
        let [first, second] = [first, second].map(|it| format!("\"token {it}\""));
        let total = r#""total is 5 units""#;
        let masks = learned(&[&first, total], &[&second, total], false);
        let later = shown(&masks, &[&first, &second, r#""total is 6 units""#]);
        assert_eq!([&*later[0], &later[2]], [&*later[1], r#""total is 6 units""#]);
    }
}

#[test]
fn a_message_that_is_steady_by_luck_costs_only_the_messages_that_were_seldom_seen() {
    let with = |[first, second]: [&'static str; 2]| {
        let mut all = vec![first, second, r#""rolled a 2""#, r#""drew a 3""#];
        all.extend([r#""total is 5""#; 60]);
        all
    };
    let masks = learned(
        &with([r#""rolled a 5""#, r#""rolled a 1""#]),
        &with([r#""rolled a 6""#, r#""rolled a 2""#]),
        false,
    );
    assert_eq!(
        shown(&masks, &[r#""rolled a 2""#, r#""drew a 3""#, r#""total is 6""#]),
        [r#""rolled a _""#, r#""drew a _""#, r#""total is 6""#]
    );
}

#[test]
fn a_value_that_rarely_moves_costs_its_sequence_and_stays_compared() {
    let (names, first) = (names(1), replies(&["2"]));
    let moved = [Rerun { replies: replies(&["1"]), is_reseeded: false }];
    let learn = |movers: usize| {
        let reruns = |nth| &moved[..usize::from(nth < movers)];
        let runs =
            (0..100).map(|nth| (NamedSequence(Form::Steps, &names), &first[..], reruns(nth)));
        let mut learner = MaskLearner::default();
        let is_left_out = learner.learn(&Vec::from_iter(runs));
        (is_left_out.iter().filter(|it| **it).count(), shown(&learner.masks, &["2"]).concat())
    };
    assert_eq!(learn(3), (3, "2".to_owned()));
    assert_eq!(learn(30), (0, "_".to_owned()));
}

#[test]
fn equal_ids_stay_equal() {
    let masks = learned(&[A, B, A], &[B, C, B], false);
    assert_eq!(shown(&masks, &[C, A, C, A]), ["#1", "#2", "#1", "#2"]);

    let table = |a: &str, b: &str| format!("{{{a}: 5, {b}: 7}}");
    let masks = learned(&[&table(A, B)], &[&format!("{{{A}: 7, {C}: 5}}")], false);
    assert_eq!(shown(&masks, &[&table(C, B)]), ["{#: 5, #: 7}"]);

    let listed =
        |a: (&str, u8), b: (&str, u8)| format!("\"order:{}:{}, order:{}:{}\"", a.1, a.0, b.1, b.0);
    let masks = learned(&[&listed((A, 1), (B, 2))], &[&listed((C, 2), (A, 1))], false);
    assert_eq!(shown(&masks, &[&listed((B, 4), (C, 3))]), ["\"order:3:#, order:4:#\""]);

    let seeded = |second: [&str; 2]| learned(&["123456", "654321"], &second, true);
    assert_eq!(shown(&seeded(["222222", "333333"]), &["444444"]), ["#1"]);
    assert_eq!(shown(&seeded(["222222", "222222"]), &["444444"]), ["_"]);
}

#[test]
fn any_two_texts_can_be_taken_for_one_and_an_idle_mask_changes_nothing() {
    let pieces = [
        "(", ")", "[", "]", "{", "}", " {", ",", ": ", ":", " ", "\"", "\"", "\\", "'", "é", "A",
        "1", A, B,
    ];
    let mut random = Random::new(0);
    for round in 0..6_000 {
        let mut chosen =
            Vec::from_iter((0..random.below(14)).map(|_| pieces[random.below(pieces.len())]));
        let first = chosen.concat();
        // Texts that are nearly alike take the search further in.
        for _ in (0..1 + random.below(4)).filter(|_| !first.is_empty()) {
            let at = random.below(chosen.len());
            chosen[at] = pieces[random.below(pieces.len())];
        }
        let second = chosen.concat();
        let mut idle = Masks::default();
        idle.add("K", ".nowhere", Mask::Whole.into());
        assert_eq!(shown(&idle, &[&first]), [&*first]);
        let masks = learned(&[&first, &second], &[&second, &second], round % 2 == 0);
        assert_eq!(shown(&masks, &[&first, &second]), shown(&masks, &[&second, &second]));
    }
    let deep = "[".repeat(20_000);
    assert_eq!(shown(&learned(&[&deep], &["[]"], false), &[&deep]), ["_"]);
}
