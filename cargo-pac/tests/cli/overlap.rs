//! `infer` gives no credit for copied test traces, and full credit for those shared by chance.

use crate::project::{Output, Project, repository};
use pac_engine::random::Random;
use pac_engine::text::stable_hash;
use serde_json::json;
use std::ops::RangeInclusive;

type Word = Vec<&'static str>;

fn words(seed: u64, count: usize, lengths: RangeInclusive<usize>) -> Vec<Word> {
    let mut random = Random::new(seed);
    let mut word = || {
        let length = random.between(*lengths.start(), *lengths.end());
        (0..length).map(|_| ["a", "b"][random.below(2)]).collect()
    };
    (0..count).map(|_| word()).collect()
}

fn coin_flip(word: &[&str]) -> bool {
    Random::new(stable_hash(&word.concat())).one_in(2)
}

fn thirds(word: &[&str]) -> bool {
    word.iter().filter(|action| **action == "a").count().is_multiple_of(3)
}

fn verdicts(words: &[Word], accepts: fn(&[&str]) -> bool) -> String {
    let line =
        |word: &Word| format!("{} {}\n", if accepts(word) { '+' } else { '-' }, word.join(" "));
    words.iter().map(line).collect()
}

fn infer(train: &str, test: &str) -> Output {
    let folder = Project::empty().file("train", train).file("test", test);
    folder.pac(&["infer", "train", "--test", "test", "--eps", "0.2", "--format", "json"])
}

#[test]
fn coin_flips_pass_by_no_way_of_copying() {
    let once = words(1, 120, 12..=16);
    let reversed: Vec<Word> = once.iter().rev().cloned().collect();
    let times = |words: &[Word], times| vec![words; times].concat();
    let cases = [
        (once.clone(), once.clone()),
        (once.clone(), reversed),
        (once.clone(), once[..60].to_vec()),
        (once.clone(), [once.clone(), words(2, 15, 12..=16)].concat()),
        (once.clone(), times(&once[..12], 50)),
        (times(&once, 10), once.clone()),
        (times(&once, 10), times(&once, 9)),
    ];
    for (train, test) in cases {
        infer(&verdicts(&train, coin_flip), &verdicts(&test, coin_flip))
            .exits(1)
            .complains("than independent samples would");
    }
}

#[test]
fn coin_flips_do_not_pass_by_the_starts_of_training_traces() {
    let steps = |words: &[Word]| -> String {
        let line = |word: &Word| {
            let outcome = |steps| if coin_flip(&word[..steps]) { "ok" } else { "refused" };
            let outcomes: Vec<_> = (1..=word.len()).map(outcome).collect();
            format!("{}\n", json!({"actions": word, "outcomes": outcomes}))
        };
        words.iter().map(line).collect()
    };
    let whole = words(1, 60, 16..=16);
    let cut = |length| whole.iter().map(|word| word[..length].to_vec()).collect::<Vec<_>>();
    infer(&steps(&whole), &steps(&cut(14))).exits(1).complains("than independent samples would");
    let with_starts = steps(&(10..=16).flat_map(cut).collect::<Vec<_>>());
    infer(&with_starts, &with_starts).exits(1).complains("than independent samples would");
}

#[test]
fn repeating_a_test_trace_adds_no_confidence() {
    let train = verdicts(&words(1, 300, 1..=8), thirds);
    let few = verdicts(&words(2, 6, 12..=16), thirds);
    let [once, repeated] = [1, 100].map(|times| infer(&train, &few.repeat(times)).exits(1).json());
    assert_eq!(once["bcr"], 1.0);
    assert_eq!(once["bcr_lower"], repeated["bcr_lower"]);
}

#[test]
fn a_frequent_mistake_is_not_counted_once() {
    let train = verdicts(&words(1, 300, 1..=8), thirds);
    let test = verdicts(&words(2, 300, 12..=16), thirds);
    infer(&train, &test).exits(0);
    infer(&train, &(test + &"+ unheard-of\n".repeat(500))).exits(1);
}

#[test]
fn independent_samples_count_in_full_however_much_they_share() {
    // With so few traces to draw, even coin flips are truly learned.
    for (lengths, accepts) in [(1..=10, thirds as fn(&[&str]) -> bool), (1..=4, coin_flip)] {
        let [train, test] =
            [1, 2].map(|seed| verdicts(&words(seed, 400, lengths.clone()), accepts));
        let scored = infer(&train, &test).exits(0).json();
        let counts = scored["hold_out"].as_object().unwrap().values();
        assert_eq!(counts.map(|count| count.as_u64().unwrap()).sum::<u64>(), 400);
        assert!(scored["overlap"].as_u64() > Some(200), "{scored}");
    }
}

#[test]
fn a_copy_passes_if_the_learner_does_not_need_it() {
    let traces = verdicts(&words(1, 300, 1..=10), thirds);
    infer(&traces, &traces).exits(0);
    let kettle = repository().join("tests/fixtures/v1/kettle.jsonl");
    let kettle = kettle.to_str().unwrap();
    Project::empty()
        .pac(&["infer", kettle, "--test", kettle])
        .exits(0)
        .prints("BCR           0.812");
}
