//! The derive on fields that are drawn.

use pac_engine::data::ArgumentGenerator;
use pac_engine::random::Random;
use pac_runtime::{Action, Pick, driver, pac_adequate};
use std::net::Ipv4Addr;
use std::ops::{Bound, Range, RangeInclusive, RangeTo};
use std::time::Duration;

#[derive(Action, Clone, Debug, PartialEq)]
struct Point {
    x: i8,
    r#type: Option<char>,
}

#[derive(Action, Clone, Debug, PartialEq)]
enum Mode {
    Plain,
    Scaled(f32),
}

#[derive(Action, Clone, Debug, PartialEq)]
enum Op {
    Nothing,
    Numbers(u8, i128, u128, isize, f64),
    Text(String, char),
    Lists(Vec<Vec<u8>>, [Option<bool>; 2], Vec<String>),
    Tuples((u8,), (bool, u16), (u8, String, ())),
    Ranges(Range<u32>, RangeInclusive<i8>, RangeTo<f64>, (Bound<u8>, Bound<u8>)),
    Nested { at: Point, modes: Vec<Mode> },
    Others(Duration, Pick, #[action(values = ["a, b", "a"])] &'static str),
}

fn draws<A: Action>() -> impl Iterator<Item = (String, A)> {
    let (shape, mut random) = (A::shape(), Random::new(0));
    (0..3_000).map(move |_| {
        let datum = ArgumentGenerator::new(&mut random).draw(&shape, &mut random);
        let name = shape.name(&datum);
        assert!(shape.admits(&datum) && shape.parse(&name) == Some(datum.clone()), "{name}");
        assert_eq!(shape.parse(&shape.short_name(&datum)), Some(datum.clone()));
        assert!(shape.simpler(&datum).iter().all(|it| shape.admits(it)), "{name}");
        (name, A::build(&datum))
    })
}

#[test]
fn a_drawn_actions_name_is_its_debug_text_and_reads_back() {
    draws::<Op>().for_each(|(name, op)| assert_eq!(name, format!("{op:?}")));
}

#[derive(Action, Clone, Debug)]
struct Bounded {
    #[action(range = -3..3)]
    number: i64,
    #[action(range = 0.5..1.0)]
    real: f32,
    #[action(range = 'x'..='z', len = 2..=3)]
    text: String,
    #[action(range = 5..=9)]
    span: Range<u8>,
    #[action(range = Duration::from_secs(1)..=Duration::from_secs(9))]
    wait: Option<Duration>,
    #[action(range = 1..=2, with = |host: u8| Ipv4Addr::new(10, 0, 0, host))]
    address: Ipv4Addr,
}

#[test]
fn no_draw_leaves_its_range_or_len() {
    for (name, Bounded { number, real, text, span, wait, address }) in draws() {
        let is_within = (-3..3).contains(&number)
            && (0.5..1.0).contains(&real)
            && (2..=3).contains(&text.len())
            && text.chars().all(|letter| "xyz".contains(letter))
            && (5..=span.end).contains(&span.start)
            && span.end <= 9
            && wait.is_none_or(|wait| (1_000..=9_000).contains(&wait.as_millis()))
            && (1..=2).contains(&address.octets()[3]);
        assert!(is_within, "{name}");
    }
}

#[derive(Action, Clone, Debug)]
enum Generic<T> {
    Put(T),
}

#[pac_adequate(claim = faults)]
#[should_panic = "`Put(200)` panics"]
fn a_generic_action_is_drawn(_: &mut (), Generic::Put(number): Generic<u8>) {
    assert!(number < 200);
}

#[derive(Action, Clone, Debug)]
struct Never(#[action(range = 3..3)] u8);

#[pac_adequate]
#[ignore = "run below"]
fn never(_: &mut (), Never(number): Never) -> bool {
    number == 3
}

#[test]
fn an_empty_range_is_an_error() {
    let error = driver!(never).run().unwrap_err().to_string();
    assert!(error.contains("is empty"), "{error}");
}

#[test]
fn a_repeat_is_read_unless_it_is_huge() {
    let read = |name| {
        <(Vec<Vec<u8>>, String)>::shape().parse(name).map(|it| <(Vec<Vec<u8>>, String)>::build(&it))
    };
    assert_eq!(read(r#"([[7; 3]; 2], "ab" * 2)"#), Some((vec![vec![7; 3]; 2], "abab".to_owned())));
    assert_eq!(read(r#"([[7; 9999]; 9999], "")"#), None);
}

#[pac_adequate(actions = u8::all, claim = faults, learner = active)]
fn listed_by_all(_: &mut (), _: u8) {}

#[test]
fn actions_that_are_the_types_all_are_still_drawn() {
    assert_eq!(pac_runtime::driver!(listed_by_all).replay(&["200"]), ["ok"]);
}

#[derive(Action, Clone, Debug, PartialEq)]
enum Dial {
    Call(
        #[action(with = |host: u8| Ipv4Addr::new(10, 0, 0, host))] Ipv4Addr,
        #[action(with = |offset: u16| u32::from(offset) + 1)] u32,
    ),
    Page(#[action(with = |pages: u8| 2 * u32::from(pages))] u32),
    Hush(#[action(with = |word: String| word.is_empty())] bool),
}

#[pac_adequate(claim = faults, scenarios = [[Dial::Call(Ipv4Addr::new(10, 0, 0, 217), 48_153), Dial::Page(6)]])]
fn dialled(_: &mut (), _: Dial) {}

#[pac_adequate(claim = faults, scenarios = [[Dial::Page(6)], [Dial::Page(7)]])]
#[should_panic = "in scenario 2, no argument of `with` was found that gives `Page(7)`"]
fn misdialled(_: &mut (), _: Dial) {}

#[pac_adequate(claim = faults, scenarios = [[Dial::Hush(false)]])]
#[should_panic = "several arguments of `with` give the `Debug` text `Hush(false)`"]
fn hushed(_: &mut (), _: Dial) {}

#[test]
fn a_scenario_runs_the_value_that_was_written_and_not_the_argument_of_with() {
    assert_eq!(driver!(dialled).plan.options.scenarios, [["Call(217, 48152)", "Page(3)"]]);
}
