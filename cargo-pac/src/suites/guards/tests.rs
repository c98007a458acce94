use super::gaps::CallCounts;
use super::methods::{Methods, Step};
use super::*;
use crate::recording::{Log, Subject, Trace};
use pac_engine::recorder::{Called, End, Event, Invocation, Meaning, ObjectId};
use pac_engine::system::{Answers, Transcript};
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

fn set() -> Subject {
    Subject { id: "Set".into(), name: "Set".into(), is_shared: false }
}

fn log(events: &[Event]) -> Log {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, String::from_iter(events.iter().map(Event::line))).unwrap();
    Log::read(file.path(), &set()).unwrap()
}

#[test]
fn tests_with_keys_of_their_own_score_by_what_they_show() {
    let methods = ["insert", "remove", "contains", "shrink", "reserve", "flush"];
    let random = &mut Random::new(0);
    let sample = SampleWalks {
        random: walks(800, &methods, &["0", "1", "2", "3"], random),
        simple: Vec::new(),
        given: Vec::new(),
        max_len: usize::MAX,
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().to_owned();
    let mut runner = Runner::new(set(), Driver(path.clone()), path);
    let hold_out = HoldOut::draw(&mut runner, &sample, random).unwrap();
    let mut score = |tests: Vec<Vec<String>>| {
        let traces: Vec<Trace<Step>> =
            tests.iter().flat_map(|it| runner.methods.steps(&log(&events(it)).traces)).collect();
        hold_out.score(&runner.methods, &traces.iter().collect(), 0, 0.1).estimate.unwrap()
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

fn counts(methods: &mut Methods, events: &[Event]) -> CallCounts {
    let traces = methods.steps(&log(events).traces);
    CallCounts::of(methods, &traces)
}

#[test]
fn an_unrepeatable_test_teaches_nothing_even_by_calls_that_are_never_refused() {
    let (methods, events) = (&mut Methods::new(set()), events(&["insert 1".to_owned()]));
    let (driver, mut training) = (counts(methods, &events), TrainingData::default());
    training.add_test(methods, &driver, "race", &log(&events), false);
    assert_eq!((training.calls, training.calls_used, training.traces.len()), (1, 0, 0));
    assert!(training.check_enough("Set").unwrap_err().starts_with("on average 0%"));
}

#[test]
fn a_call_past_the_limit_is_no_gap_and_is_not_counted() {
    let methods = &mut Methods::new(set());
    let mut events = events(&["insert 1", "remove 1"].map(String::from));
    let (driver, early) = (counts(methods, &events), counts(methods, &events[..1]));
    assert_eq!(gaps::describe(methods, &gaps::find(&driver, &early)), ["no test calls `remove`"]);

    events.insert(1, Event::Full { subject: "Set".into() });
    let mut training = TrainingData::default();
    training.add_test(methods, &driver, "long", &log(&events), true);
    assert_eq!(gaps::find(&driver, &training.counts), []);
    assert_eq!((training.calls, training.traces.len()), (1, 2));
    assert!(training.unused()[0].contains("only the first 30,000 calls"));
}
