//! A sentence for each action, on when it succeeds.

use super::clauses::{Examples, Formula};
use super::conditions::{Conditions, bits};
use super::observations::{Observations, Step, kinds_of};
use pac_engine::model::{Kind, Model, StateId, Symbol};
use pac_engine::text::{counted, list, whole_percent};
use pac_runtime::Outcome;

const MOST_STEPS: usize = 4_096;
const FEWEST_OF_A_SORT: f64 = 5.0;
/// A guard that scores less says too little to be worth reading.
const TELLING: f64 = 0.8;
/// The history is brought in only if it scores this much more than the view.
const HISTORY_GAIN: f64 = 0.02;
const MOST_LISTED_STATES: usize = 4;
const MOST_NAMED: usize = 12;

/// A learned condition for an action's refusal, in words, with its score on held-out steps.
struct Guard {
    text: String,
    score: f64,
    steps: usize,
    size: usize,
}

impl Guard {
    /// Learns what tells the steps with the outcome `unlike` from the rest of `steps`.
    fn learn(walks: &Observations, steps: &[Step], unlike: Outcome) -> Option<Self> {
        let steps = sample(steps, unlike);
        let of_steps = |is: &dyn Fn(&Step) -> bool| bits(steps.len(), |nth| is(&steps[nth]));
        let all = Examples {
            yes: of_steps(&|it| it.outcome() == unlike),
            no: of_steps(&|it| it.outcome() != unlike),
        };
        let [training_set, hold_out] =
            [false, true].map(|held| all.within(&of_steps(&|it| it.is_held_out == held)));
        let is_too_few = |it: &Examples| it.sizes().0.min(it.sizes().1) < FEWEST_OF_A_SORT;
        if is_too_few(&training_set) || is_too_few(&hold_out) {
            return None;
        }
        let (verb, other) =
            if unlike == Outcome::Skipped { ("skipped", "runs") } else { ("refused", "succeeds") };
        // Either the steps with that outcome or the others may have the shorter description.
        let learn = |Conditions { all, .. }: &Conditions| {
            let swapped = training_set.swapped();
            let [direct, inverse] = [&training_set, &swapped].map(|it| Formula::learn(all, it));
            let worth = direct.worth(&training_set).max(inverse.worth(&swapped));
            let is_direct = direct.worth(&training_set) + 1e-9 >= worth;
            let (formula, score) = match is_direct {
                true => (&direct, direct.score(&hold_out)),
                false => (&inverse, inverse.score(&hold_out.swapped())),
            };
            let when = if score == 1.0 { "when" } else { "mostly when" };
            let (condition, size) = (formula.text(all), formula.size());
            let text = match is_direct {
                true => format!("is {verb} {when} {condition}"),
                false => format!("{other} {when} {condition}, and is otherwise {verb}"),
            };
            let (yes, no) = hold_out.sizes();
            (worth, Self { text, score, size, steps: (yes + no) as usize })
        };
        let mut conditions = Conditions::new(walks, &steps);
        let (worth, mut guard) = learn(&conditions);
        if worth + HISTORY_GAIN < 1.0 {
            conditions.add_history();
            let (new_worth, with_history) = learn(&conditions);
            if new_worth > worth + HISTORY_GAIN {
                guard = with_history;
            }
        }
        (guard.score >= TELLING).then_some(guard)
    }

    fn with_score(&self) -> String {
        let steps = counted(self.steps, "step");
        match self.score == 1.0 {
            true => format!("{} (right on all {steps})", self.text),
            false => format!("{} (a BCR of {:.2} on {steps})", self.text, self.score.min(0.99)),
        }
    }
}

/// Thins out the steps with the outcome `unlike`, and the others, to half of [`MOST_STEPS`] each.
fn sample<'w>(steps: &[Step<'w>], unlike: Outcome) -> Vec<Step<'w>> {
    let of_sort = |is_unlike| {
        let own: Vec<Step> =
            steps.iter().copied().filter(|it| (it.outcome() == unlike) == is_unlike).collect();
        let stride = own.len().div_ceil(MOST_STEPS / 2).max(1);
        own.into_iter().step_by(stride)
    };
    of_sort(true).chain(of_sort(false)).collect()
}

/// The steps that were not skipped.
fn made<'w>(steps: &[Step<'w>]) -> Vec<Step<'w>> {
    steps.iter().copied().filter(|step| step.outcome() != Outcome::Skipped).collect()
}

pub fn of_walks(walks: &Observations) -> Vec<String> {
    let sentence = |kind: &String| {
        let steps = walks.steps_of(kind);
        let part = |steps: &[Step], unlike: Outcome, verb: &str| {
            let count = steps.iter().filter(|step| step.outcome() == unlike).count();
            let share = whole_percent(count as f64 / steps.len() as f64);
            (count > 0).then(|| match Guard::learn(walks, steps, unlike) {
                Some(guard) => guard.with_score(),
                None if count == steps.len() => format!("was {verb} in all of these sequences"),
                None if share == "0%" => format!("is seldom {verb}"),
                None => {
                    format!("is {verb} on {share} of its steps, and no simple condition says when")
                }
            })
        };
        let refusal = part(&made(&steps), Outcome::Refused, "refused");
        let refusal = refusal.unwrap_or("was never refused in these sequences".to_owned());
        let skip = part(&steps, Outcome::Skipped, "skipped").map(|skip| format!("; it {skip}"));
        (kind.clone(), refusal + &skip.unwrap_or_default())
    };
    joined(walks.kind_names.iter().map(sentence))
}

pub fn of_model(model: &Model, states: &[String], walks: &Observations) -> Vec<String> {
    let (names, kinds) = kinds_of(model.vocabulary.actions());
    let mut sentences = Vec::new();
    for (kind, name) in Kind::all(names.len()).zip(&names) {
        let symbols = model.machine.symbols().filter(|symbol| kinds[symbol.index()] == kind);
        let own: Vec<_> =
            symbols.map(|it| (model.vocabulary.name(it), by_states(model, states, it))).collect();
        let is_alike = own.iter().all(|(_, it)| *it == own[0].1);
        let (steps, (by_states, is_whole)) = (walks.steps_of(name), own[0].1.clone());
        let guard =
            Guard::learn(walks, &made(&steps), Outcome::Refused).filter(|it| it.score == 1.0);
        let has_skips = steps.iter().any(|step| step.outcome() == Outcome::Skipped);
        // "succeeds only in the state `Paid`" is plainer than "is refused when `status` is not `Paid`".
        let is_plainer =
            |guard: &Guard| guard.size == 1 && !has_skips && !guard.text.contains("is not `");
        match guard.filter(|guard| !(is_alike && is_whole) || is_plainer(guard)) {
            Some(guard) if has_skips => sentences
                .push((name.clone(), format!("{}, if it is not skipped", guard.with_score()))),
            Some(guard) => sentences.push((name.clone(), guard.with_score())),
            None if is_alike => {
                sentences.push((if own.len() > 1 { name } else { own[0].0 }.to_owned(), by_states))
            }
            None => {
                sentences.extend(own.into_iter().map(|(name, (text, _))| (name.to_owned(), text)))
            }
        }
    }
    joined(sentences.into_iter())
}

/// Says in which states the action succeeds, and whether that text names every state that it is about.
fn by_states(model: &Model, names: &[String], symbol: Symbol) -> (String, bool) {
    let (machine, sink) = (&model.machine, model.machine.implied_sink());
    let with = |wanted| -> Vec<StateId> {
        let is = |&state: &StateId| {
            Some(state) != sink
                && machine.outcome(machine.step(state, symbol), sink) == Some(wanted)
        };
        machine.states().filter(is).collect()
    };
    // "after `Pay`" would say that nothing else leads there.
    let places = |states: &[StateId]| {
        let named = states.iter().map(|it| format!("`{}`", names[it.index()]));
        let named: Vec<String> = named.take(MOST_LISTED_STATES).collect();
        match states.len() - named.len() {
            0 => format!("in the state {}", named.join(" or ")),
            _ => format!(
                "in {} of {}, such as {}",
                states.len(),
                counted(machine.reported_states(), "state"),
                named[0]
            ),
        }
    };
    let [ok, refused, skipped] = [Outcome::Ok, Outcome::Refused, Outcome::Skipped].map(with);
    let mut outputs: Vec<String> =
        ok.iter().filter_map(|&it| Some(model.reply(it, symbol)?.output()?.to_owned())).collect();
    outputs.sort_unstable();
    outputs.dedup();
    let (text, listed) = match (&ok[..], &refused[..], &skipped[..]) {
        ([], ..) => ("never succeeds".to_owned(), 0),
        (_, [], []) if outputs.is_empty() => ("always succeeds".to_owned(), 0),
        (_, [], []) => {
            (format!("always succeeds, and gives {}", list(&outputs, MOST_LISTED_STATES)), 0)
        }
        (_, _, []) if refused.len() < ok.len() => {
            (format!("is refused only {}", places(&refused)), refused.len())
        }
        (_, [], _) if skipped.len() < ok.len() => {
            (format!("succeeds, but is skipped {}", places(&skipped)), skipped.len())
        }
        (_, [], _) => (format!("succeeds {}, and is otherwise skipped", places(&ok)), ok.len()),
        _ => (format!("succeeds only {}", places(&ok)), ok.len()),
    };
    (text, listed <= MOST_LISTED_STATES)
}

/// Actions of which the same is said share a line.
fn joined(sentences: impl Iterator<Item = (String, String)>) -> Vec<String> {
    let mut groups: Vec<(Vec<String>, String)> = Vec::new();
    for (name, text) in sentences {
        match groups.iter_mut().find(|(_, known)| *known == text) {
            Some((names, _)) => names.push(name),
            None => groups.push((vec![name], text)),
        }
    }
    let line = |(names, text): &(Vec<String>, String)| match names.len() {
        1 => format!("{} {text}", list(names, 1)),
        _ => format!("each of {} {text}", list(names, MOST_NAMED)),
    };
    groups.iter().map(line).collect()
}
