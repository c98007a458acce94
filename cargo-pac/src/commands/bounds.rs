//! `cargo pac bounds`: how many random tests will it take?

use super::options::Format;
use crate::bounds::{self, Goal, Pilot, RareShare};
use crate::exit::Exit;
use crate::gate::share;
use crate::terminal;
use anyhow::{Result, ensure};
use pac_engine::text::grouped;
use serde_json::{Map, Value, json};

/// The flags of `cargo pac bounds`.
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// The error to allow
    #[arg(long, value_name = "E", default_value = "0.1", value_parser = share)]
    eps: f64,
    /// The chance to allow that the error is larger
    #[arg(long, value_name = "D", default_value = "0.1", value_parser = share)]
    delta: f64,
    /// The most states that the system has, counting a rejecting sink
    #[arg(long, value_name = "N", value_parser = count)]
    max_states: Option<u64>,
    /// The number of actions
    #[arg(long, value_name = "K", value_parser = count)]
    alphabet: Option<u64>,
    /// The most actions in one test
    #[arg(long, value_name = "L", value_parser = length)]
    max_len: Option<u64>,
    /// Also bound BCR, given the rarer class's share of the tests
    #[arg(long, value_name = "P", value_parser = rare_share)]
    rare_share: Option<f64>,
    /// Also bound BCR, given a pilot sample in which RARE of TOTAL tests were in the rarer class
    #[arg(long, value_name = "RARE/TOTAL", conflicts_with = "rare_share")]
    pilot: Option<Pilot>,
    /// What to print
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
}

fn rare_share(text: &str) -> Result<f64, &'static str> {
    let share = share(text).ok().filter(|&share| share <= 0.5);
    share.ok_or("expected the rarer class's share: a number above 0 and at most 0.5")
}

fn count(text: &str) -> Result<u64, &'static str> {
    let count = length(text).ok().filter(|&count| count > 0);
    count.ok_or("expected a whole number, at least 1 and below 2^64")
}

fn length(text: &str) -> Result<u64, &'static str> {
    text.parse().map_err(|_| "expected a whole number, at least 0 and below 2^64")
}

const ASSUMED_BY_ALL: &str = "the tests are independent draws from one fixed distribution, error \
    is measured on that distribution, and the learner agrees with every test and stays within the \
    class of machines";

/// The number of tests that one theorem asks for, and what that theorem assumes.
struct Bound {
    key: &'static str,
    /// Infinite if `f64` can't hold it.
    tests: f64,
    assumes: String,
}

pub fn run(args: &Args) -> Result<Exit> {
    ensure!(
        !args.bounds(args.goal()).is_empty(),
        "no bound can be computed from these flags: give --max-states for the VC bound, \
         --max-states and --alphabet for the counting bound, or --alphabet and --max-len for the \
         version-space bound"
    );
    match args.format {
        Format::Human => terminal::show(&human(args)),
        Format::Json => terminal::emit_json(&json(args)),
    }?;
    Ok(Exit::Passed)
}

impl Args {
    fn goal(&self) -> Goal {
        Goal { eps: self.eps, delta: self.delta }
    }

    fn rare(&self) -> Option<RareShare> {
        self.rare_share.map(RareShare::Given).or(self.pilot.map(RareShare::Estimated))
    }

    /// The bounds that the flags allow.
    fn bounds(&self, goal: Goal) -> Vec<Bound> {
        let vc = self.max_states.map(|n| Bound {
            key: "vc",
            tests: bounds::vc(n, goal),
            assumes: format!(
                "a DFA with states ≤ {n}, and a VC dimension of n·log2(n), which leaves out the \
                 alphabet's size"
            ),
        });
        let version_space = self.alphabet.zip(self.max_len).map(|(k, len)| Bound {
            key: "version_space",
            tests: bounds::version_space(k, len, goal),
            assumes: format!(
                "a DFA made by merging prefix tree nodes, with actions = {k} and test length ≤ {len}"
            ),
        });
        let counting = self.max_states.zip(self.alphabet).map(|(n, k)| Bound {
            key: "counting",
            tests: bounds::counting(n, k, goal),
            assumes: format!(
                "a complete DFA with states ≤ {n}, counting any rejecting sink, and actions = {k}"
            ),
        });
        [vc, version_space, counting].into_iter().flatten().collect()
    }
}

fn assumed_of(rare: RareShare, delta: f64) -> String {
    let share = rare.at_least(delta);
    match rare {
        RareShare::Given(_) => format!("each class has a share of at least {share:?}"),
        RareShare::Estimated(_) => format!(
            "the pilot is a separate sample from the same distribution, of a size fixed \
             beforehand; half of delta goes to showing that each class has a share of at least \
             {share:.3e}"
        ),
    }
}

fn human(args: &Args) -> String {
    let Goal { eps, delta } = args.goal();
    let row =
        |bound: &Bound| format!("  {:<15}{}", bound.key.replace('_', " "), tests(bound.tests));
    let mut lines =
        vec![format!("Random tests enough for error ≤ {eps:?}, with confidence 1 − {delta:?}:")];
    for bound in args.bounds(args.goal()) {
        lines.extend([row(&bound), format!("    assumes {}", bound.assumes)]);
    }
    lines.push(format!("\nEach assumes that {ASSUMED_BY_ALL}.\n"));
    if let Some(rare) = args.rare() {
        lines.push(format!("Enough for BCR ≥ 1 − {eps:?}, with the same confidence:"));
        lines.extend(args.bounds(rare.plain_goal(eps, delta)).iter().map(row));
        lines.push(format!("\nThese also assume that {}.", assumed_of(rare, delta)));
    } else {
        lines.push("These bound plain error. For BCR, add --rare-share or --pilot.".to_owned());
    }
    lines.join("\n")
}

/// Rounded up, or to four digits where the rest would be noise.
fn tests(bound: f64) -> String {
    if bound < 1e12 {
        grouped(bound.ceil() as usize)
    } else if bound.is_finite() {
        format!("about {bound:.3e}")
    } else {
        "too large to compute".to_owned()
    }
}

fn json(args: &Args) -> Value {
    let Goal { eps, delta } = args.goal();
    let plain = args.bounds(args.goal());
    let mut assumptions = Map::from_iter([("all".to_owned(), json!(ASSUMED_BY_ALL))]);
    assumptions.extend(plain.iter().map(|bound| (bound.key.to_owned(), json!(bound.assumes))));
    let mut value = with_bounds(json!({"version": 1, "eps": eps, "delta": delta}), &plain);
    if let Some(rare) = args.rare() {
        let share = json!({"rare_share": rare.at_least(delta)});
        value["bcr"] = with_bounds(share, &args.bounds(rare.plain_goal(eps, delta)));
        assumptions.insert("bcr".to_owned(), json!(assumed_of(rare, delta)));
    }
    value["assumptions"] = assumptions.into();
    value
}

/// JSON has no infinity, so such a bound is named under `too_large` in place of a number.
fn with_bounds(mut object: Value, bounds: &[Bound]) -> Value {
    let (held, too_large): (Vec<_>, Vec<_>) = bounds.iter().partition(|b| b.tests.is_finite());
    for bound in held {
        object[bound.key] = json!(bound.tests);
    }
    if !too_large.is_empty() {
        object["too_large"] = too_large.iter().map(|bound| bound.key).collect();
    }
    object
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::Parser;

    #[derive(Parser)]
    struct Line {
        #[command(flatten)]
        args: Args,
    }

    fn parse(flags: &str) -> Result<Args, clap::Error> {
        Line::try_parse_from(["bounds"].into_iter().chain(flags.split_whitespace())).map(|l| l.args)
    }

    #[test]
    fn json_holds_only_the_bounds_that_the_flags_allow() {
        for (flags, expected) in [
            ("--max-states 19", [Some(45_515), None, None]),
            ("--max-states 19 --alphabet 10", [Some(45_515), None, Some(5_385)]),
            ("--alphabet 3 --max-len 7", [None, Some(177_809), None]),
        ] {
            let value = json(&parse(flags).unwrap());
            let whole = |key| value.get(key).map(|bound| bound.as_f64().unwrap() as u64);
            assert_eq!(["vc", "version_space", "counting"].map(whole), expected, "{flags}");
        }
    }

    #[test]
    fn a_rare_class_multiplies_the_counting_bound() {
        let args = parse("--max-states 19 --alphabet 10 --rare-share 0.005").unwrap();
        assert_eq!(json(&args)["bcr"]["counting"].as_f64().unwrap() as u64 / 10, 53_852);
        assert!(human(&args).contains("5,386\n    assumes a complete DFA"));
    }

    #[test]
    fn a_bound_past_f64_is_named_and_has_no_number() {
        let args = parse("--alphabet 10 --max-len 400").unwrap();
        assert_eq!(json(&args).get("version_space"), None);
        assert_eq!(json(&args)["too_large"], json!(["version_space"]));
        assert!(human(&args).contains("too large to compute"));
    }

    #[test]
    fn a_bad_flag_is_named_and_exits_2() {
        for flags in [
            "--eps 0",
            "--eps NaN",
            "--delta 1",
            "--delta -0.1",
            "--max-states 0",
            "--alphabet 1.5",
            "--max-len -1",
            "--rare-share 0.6",
            "--pilot 0/10",
            "--pilot 1/10 --rare-share 0.1",
        ] {
            let error = parse(flags).err().expect(flags);
            assert_eq!(error.exit_code(), 2);
            assert!(error.to_string().contains(flags.split(' ').next().unwrap()), "{error}");
        }
    }

    #[test]
    fn flags_that_allow_no_bound_are_bad_input() {
        let error = run(&parse("--alphabet 3").unwrap()).unwrap_err();
        assert_eq!(Exit::of(&error), Exit::BadInput);
    }
}
