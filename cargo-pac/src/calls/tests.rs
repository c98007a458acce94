use super::hold_out_plan::HoldOutPlan;
use super::traces::Log;
use super::*;
use pac_engine::system::{Answers, Transcript};
use pac_runtime::__tooling::record::{Called, End, Event, Invocation, Meaning, ObjectId};
use std::path::PathBuf;

/// What a set logs, for actions such as `insert 3`.
fn events(actions: &[String]) -> Vec<Event> {
    let mut set = BTreeSet::new();
    let event = |action: &String| {
        let (method, key) = action.split_once(' ').unwrap();
        let is_ok = match method {
            "insert" => set.insert(key.to_owned()),
            "remove" => set.remove(key),
            "contains" => set.contains(key),
            _ => true,
        };
        let meaning = if method == "contains" { Meaning::Reads } else { Meaning::Mutates };
        let arguments = vec![Some(key.to_owned())];
        Event::Called(Called {
            subject: "Set".into(),
            object: ObjectId(1),
            thread: 1,
            is_inner: false,
            call: Invocation { method: method.to_owned().into(), meaning, arguments },
            end: if is_ok { End::Ok } else { End::Refused },
            handle: None,
        })
    };
    actions.iter().map(event).collect()
}

struct Driver(PathBuf);

impl Answers for Driver {
    fn transcribe(&mut self, all: &[Vec<String>]) -> Result<Vec<Transcript>, pac_runtime::Error> {
        std::fs::write(&self.0, String::from_iter(events(&all[0]).iter().map(Event::line)))
            .unwrap();
        Ok(vec![Transcript::default()])
    }

    fn restart(&mut self, _: pac_engine::system::Variation) {}
}

fn walks(count: usize, methods: &[&str], keys: &[&str], random: &mut Random) -> Vec<Vec<String>> {
    let mut step = |_| format!("{} {}", random.pick(methods).unwrap(), random.pick(keys).unwrap());
    (0..count).map(|_| (0..16).map(&mut step).collect()).collect()
}

fn log(subject: &mut Subject, events: Vec<Event>) -> Log {
    let mut tracer = Tracer::new(subject);
    events.into_iter().for_each(|event| tracer.hear(event));
    tracer.finish()
}

#[test]
fn tests_with_keys_of_their_own_score_by_what_they_show() {
    let methods = ["insert", "remove", "contains", "shrink", "reserve", "flush"];
    let random = &mut Random::new(0);
    let material = Material {
        walks: walks(800, &methods, &["0", "1", "2", "3"], random),
        simple_walks: Vec::new(),
        given: Vec::new(),
        recorded: None,
        driver: None,
        max_len: usize::MAX,
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().to_owned();
    let mut player = Player::new(Subject::new("Set", "Set", false), Driver(path.clone()), path);
    let hold_out_plan = HoldOutPlan::set(&mut player, &material, random).unwrap();
    let mut score = |tests: Vec<Vec<String>>| {
        let subject = &mut player.subject;
        let traces: Vec<Trace> =
            tests.iter().flat_map(|it| log(subject, events(it)).traces).collect();
        hold_out_plan.score(subject, &traces.iter().collect(), 0, 0.1).estimate.unwrap()
    };
    let fruit = ["apple", "pear", "fig"];
    let thorough = walks(60, &methods, &fruit, random);
    assert!(score(thorough.clone()) > 0.95);
    // One method of six is called, and one of the three that go both ways is learned.
    let narrow = score(walks(60, &methods[..1], &fruit, random));
    assert!(narrow > 0.0 && narrow <= 1.0 / 6.0 / 3.0, "{narrow}");
    assert_eq!(score(vec![thorough[0].clone(); 60]), score(thorough[..1].to_vec()));
    assert_eq!(score(Vec::new()), 0.0);
    let smoke = score(vec![methods.iter().rev().map(|method| format!("{method} fig")).collect()]);
    assert!((0.4..0.6).contains(&smoke), "{smoke}");
}

#[test]
fn an_unsteady_test_teaches_nothing_even_by_calls_that_are_never_refused() {
    let subject = &mut Subject::new("Set", "Set", false);
    let mut calls = || log(subject, events(&["insert 1".to_owned()]));
    let (driver, log) = (calls().traces, calls());
    let tests = [Tested { name: "race".into(), log, is_unsteady: true }];
    let usage = Usage::of(subject, &Census::of(subject, &driver), &tests);
    assert_eq!((usage.calls, usage.used, usage.training_sets.len()), (1, 0, 0));
    assert!(usage.shortfall(subject).unwrap().starts_with("on average 0%"));
}

#[test]
fn a_call_past_the_limit_is_no_gap_and_is_not_counted() {
    let subject = &mut Subject::new("Set", "Set", false);
    let actions = ["insert 1", "remove 1"].map(String::from);
    let driver = log(subject, events(&actions)).traces;
    let mut late = events(&actions);
    late.insert(1, Event::Full { subject: "Set".into() });
    let log = log(subject, late);
    let (driver, mut tested) = (Census::of(subject, &driver), Census::of(subject, &log.traces));
    assert_eq!(gaps::describe(subject, &driver.gaps(&tested)), ["no test calls `remove`"]);
    tested.add_late(&log.late[0]);
    assert_eq!(driver.gaps(&tested), []);
    let usage =
        Usage::of(subject, &driver, &[Tested { name: "long".into(), log, is_unsteady: false }]);
    assert_eq!((usage.calls, usage.training_sets.len()), (1, 2));
    assert!(usage.unused()[0].contains("only the first 30,000 calls"));
}
