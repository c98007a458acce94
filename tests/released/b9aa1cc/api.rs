//! Every promised item of `pac-runtime` at b9aa1cc. Frozen: if this fails, so does a user's program.

use pac_runtime::harness::{self, Test};
use pac_runtime::{
    Action, Adequacy, Error, IntoReply, Learner, Outcome, Program, Refusal, Reply, Report, Run,
    Sampler, Verdict, driver, pac_adequate,
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{from_value, json, to_value};
use std::ffi::OsStr;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Duration;

macro_rules! implement {
    ($($type:ty),+: $($bounds:tt)+) => {
        const _: () = {
            const fn holds<T: $($bounds)+>() {}
            $(holds::<$type>();)+
        };
    };
}

implement!(Adequacy, Error, Program, Reply, Report, Run<bool>, Test: Send + Sync + Unpin + 'static);
implement!(Learner, Outcome, Refusal, Sampler, Verdict: Send + Sync + Unpin + Copy + Debug + Eq);
implement!(Learner, Outcome, Refusal, Sampler, Verdict: UnwindSafe + RefUnwindSafe);
implement!(Error, Program, Reply, Report, Run<bool>: UnwindSafe + RefUnwindSafe);
implement!(Adequacy, Program, Reply, Report: Clone + Debug);
implement!(Learner, Outcome, Reply, Report, Sampler, Verdict: Serialize + DeserializeOwned);
implement!(Outcome, Reply, Report, Sampler, Verdict: Display + PartialEq);
implement!(Learner, Refusal, Sampler: Default);
implement!(Outcome, Reply, Verdict: Hash);
implement!(Outcome, Reply: Ord);
implement!(Test: Debug);
implement!(Error: std::error::Error);
implement!(Run<bool>: Iterator<Item = bool>);
implement!((), bool, Option<bool>, (bool, Option<()>): Action);
implement!((), bool, Outcome, Reply, Result<Rc<u8>, Rc<u8>>, Option<Result<u8, u8>>: IntoReply);

/// Neither `Send` nor `Copy`, and with only the methods that each trait requires.
#[derive(Clone, Debug)]
struct Own(Rc<bool>);

impl Action for Own {
    fn all() -> Vec<Self> {
        vec![Self(Rc::new(false)), Self(Rc::new(true))]
    }
}

impl IntoReply for Own {
    fn into_reply(self) -> Reply {
        self.0.into_reply()
    }
}

fn set(is_on: &mut bool, to: bool) -> bool {
    std::mem::replace(is_on, to) != to
}

fn switch() -> Adequacy {
    Adequacy::steps(bool::all, || false, set)
}

#[test]
fn each_form_takes_types_that_are_not_send() {
    let step = |last: &mut Own, to: Own| Own(Rc::new(std::mem::replace(last, to).0 != last.0));
    let steps = Adequacy::steps::<Own, Own, Own>(Own::all, || Own(Rc::new(false)), step);
    assert_eq!(steps.replay(&["Own(true)", "Own(true)"]), ["ok", "refused"]);
    let sequences = Adequacy::sequences::<Own, bool>(Own::all, |all: &[Own]| all.len() == 2);
    assert_eq!(sequences.replay(&["Own(true)", "Own(true)"]), ["ok"]);
    let script = Adequacy::script::<Own>(Own::all, |run: &mut Run<Own>| {
        while let Some(action) = run.next() {
            run.report(action);
        }
    });
    let replies: Vec<String> = script.replay(&["Own(false)", "Own(true)"]);
    assert_eq!(replies, ["refused", "ok"]);
}

#[test]
fn every_builder_method_and_every_field_of_a_report() {
    let snapshot = Path::new("switch.snapshot");
    let test: Adequacy = switch()
        .name("unused")
        .name(String::from("switch"))
        .eps(0.2_f64)
        .delta(0.2_f64)
        .max_states(2_usize)
        .min_states(2_usize)
        .max_len(20_usize)
        .budget(50_000_usize)
        .seed(7_u64)
        .sampler(Sampler::Steered)
        .learner(Learner::Edsm)
        .refusal(Refusal::Continues)
        .expect_panic("one")
        .expect_panic(String::from("another"))
        .scenario::<&str>(["true", "false"])
        .scenario(vec![String::from("true")])
        .timeout(Duration::from_secs(60))
        .threads(2_usize)
        .trials(1_usize)
        .snapshot("unused")
        .snapshot(snapshot);
    let result: Result<Report, Error> = test.run();
    let report = result.unwrap();
    assert!(report.passed() && snapshot.exists(), "{report}");
    assert_eq!(from_value::<Report>(to_value(&report).unwrap()).unwrap(), report);

    let Report { name, verdict, reason, states, executions, seed, .. } = report.clone();
    let known: (String, Verdict, usize, u64) = (name, verdict, states, seed);
    assert_eq!(known, ("switch".to_owned(), Verdict::Adequate, 2, 7));
    let rates: [Option<f64>; 3] = [report.bcr_lower, report.bcr, report.bcr_upper];
    assert!(rates.is_sorted() && rates[0] >= Some(0.8), "{rates:?}");
    let _: (String, usize, Vec<String>) = (reason, executions, report.warnings);
    assert_eq!(report.witness, None::<Vec<String>>);
}

#[test]
fn each_verdict_keeps_its_meaning() {
    let verdict = |test: Adequacy| test.run().unwrap().verdict;
    assert_eq!(verdict(switch().min_states(1).max_states(1)), Verdict::Inadequate);
    assert_eq!(verdict(switch().min_states(3)), Verdict::Inconclusive);
    assert_eq!(verdict(switch().snapshot("changed.snapshot")), Verdict::Adequate);
    let other = Adequacy::steps(bool::all, || true, set);
    assert_eq!(verdict(other.snapshot("changed.snapshot")), Verdict::Changed);
    let fault = Adequacy::steps(bool::all, || (), |(), to| assert!(!to)).run().unwrap();
    assert_eq!((fault.verdict, fault.witness), (Verdict::Fault, Some(vec!["true".to_owned()])));
}

#[test]
fn each_error_keeps_its_meaning() {
    let Err(Error::Options(cause)) = switch().eps(2.0).run() else { panic!("eps is in range") };
    let _: [fn(String) -> Error; 2] = [Error::Options, Error::Driver];
    let _: String = cause;
    let silent = Adequacy::script(bool::all, |run| run.for_each(drop));
    assert!(matches!(silent.run(), Err(Error::Driver(_))));
    std::fs::write("damaged.snapshot", "damaged\n").unwrap();
    let Err(Error::File { path, line, cause, .. }) = switch().snapshot("damaged.snapshot").run()
    else {
        panic!("a damaged snapshot was read")
    };
    let (path, _, _): (PathBuf, Option<usize>, String) = (path, line, cause);
    assert!(path.ends_with("damaged.snapshot"));
}

#[test]
fn variants_keep_their_names_and_defaults() {
    fn named<T: Serialize + DeserializeOwned + PartialEq + Debug>(values: &[T], names: &[&str]) {
        assert_eq!(to_value(values).unwrap(), json!(names));
        assert_eq!(from_value::<Vec<T>>(json!(names)).unwrap(), values);
    }
    use Verdict::{Adequate, Changed, Fault, Inadequate, Inconclusive};
    let verdicts = [Adequate, Inadequate, Inconclusive, Fault, Changed];
    let names = ["adequate", "inadequate", "inconclusive", "fault", "changed"];
    named(&verdicts, &names);
    assert_eq!(verdicts.map(|verdict| verdict.to_string()), names);
    named(&[Sampler::Steered, Sampler::Uniform, Sampler::Paper], &["steered", "uniform", "paper"]);
    named(&[Learner::Edsm, Learner::Active], &["edsm", "active"]);
    named(&[Outcome::Ok, Outcome::Refused, Outcome::Skipped], &["ok", "refused", "skipped"]);
    assert_eq!((Sampler::Steered, Learner::Edsm, Refusal::Continues), Default::default());
    assert_ne!(Refusal::Ends, Refusal::Continues);
}

#[test]
fn a_reply_holds_an_outcome_and_an_output() {
    let reply = Reply::new(Outcome::Refused).with_output("unused").with_output(String::from("no"));
    // `Outcome` is exhaustive, so a new variant would break this.
    match reply.outcome() {
        Outcome::Refused => assert_eq!(reply.output(), Some("no")),
        Outcome::Ok | Outcome::Skipped => panic!("{reply}"),
    }
    assert_eq!(to_value(&reply).unwrap(), json!({"outcome": "refused", "output": "no"}));
    assert_eq!(None::<Result<(), ()>>.into_reply(), Outcome::Skipped.into_reply());
}

#[test]
fn every_method_of_a_program() {
    let answer = r#"while read -r line; do case $line in
        *reset*) echo {} ;; *) echo "{\"outcome\": \"ok\", \"output\": \"$0 $WORD $PWD\"}" ;;
    esac; done"#;
    let program: Program = Program::new(OsStr::new("sh"))
        .arg("-c")
        .args([answer, "one"])
        .env("WORD", String::from("two"))
        .current_dir("/")
        .start_timeout(Duration::from_secs(60));
    assert_eq!(Adequacy::program(program.clone(), ["Go"]).replay(&["Go"]), ["ok: one two /"]);
    let outcomes = Adequacy::program(program.outcomes_only(), vec![String::from("Go")]);
    assert_eq!(outcomes.replay(&["Go"]), ["ok"]);
}

/// `examples/harness` runs a harness.
const _: fn() -> ExitCode = || {
    let test: Test = Test::new("one", switch()).ignored(true).suite("a.jsonl").snapshot();
    harness::main([test, Test::new(String::from("two"), switch()).suite(PathBuf::new())])
};

/// With those below, the options that the release's own tests leave out.
#[pac_adequate(learner = active, refusal = continues, seed = 7, trials = 2, max_len = 20)]
fn active(is_on: &mut bool, to: bool) -> bool {
    set(is_on, to)
}

#[pac_adequate(sampler = uniform, learner = edsm, budget = 2_000)]
fn uniform(is_on: &mut bool, to: bool) -> bool {
    set(is_on, to)
}

#[pac_adequate(sampler = paper, budget = 2_000)]
fn paper(is_on: &mut bool, to: bool) -> bool {
    set(is_on, to)
}

#[test]
fn options_reach_the_report() {
    let report = to_value(driver!(active).trials(1).run().unwrap()).unwrap();
    assert_eq!([&report["learner"], &report["seed"]], [&json!("active"), &json!(7)]);
}
