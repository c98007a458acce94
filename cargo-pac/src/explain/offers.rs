//! Rules that hold today, and account for the most refusals.

use super::graph::StepGraph;
use pac_runtime::Outcome;
use std::cmp::Reverse;

const MOST_OFFERS: usize = 5;
const MOST_POSSIBLE: usize = 2;
/// The most steps to follow in all. Rules with `until` are not tried if they would take more.
const MOST_WORK: usize = 100_000_000;
/// On walks, a rule is believed once chance would have broken it this many times.
const UNLIKELY: f64 = 30.0;

/// The part of a `never` or `only` rule that says when it applies. The lesser of two is preferred.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Condition {
    until: Option<usize>,
    is_never: bool,
    after: usize,
}

/// How often the steps of one group succeeded, and how often they were refused.
#[derive(Clone, Copy, Default)]
struct Count {
    ok: usize,
    refused: usize,
    /// The refusals at places where the rule always forbids it.
    accounted: usize,
}

pub fn find(graph: &StepGraph) -> Vec<String> {
    if graph.patterns.is_empty() {
        return Vec::new();
    }
    let mut all = vec![Count::default(); graph.names.len()];
    graph.edges.iter().flatten().for_each(|edge| all[graph.groups[edge.action]].add(edge.outcome));
    let working: Vec<usize> = (0..all.len()).filter(|&group| all[group].ok > 0).collect();
    let mut offers: Vec<(usize, Condition, Vec<&str>)> = Vec::new();
    for (pattern, best) in graph.patterns.iter().zip(best_conditions(graph, &all, &working)) {
        let Some((worth, condition)) = best else { continue };
        match offers.iter_mut().find(|offer| offer.1 == condition) {
            Some(offer) => {
                offer.0 += worth;
                offer.2.push(pattern);
            }
            None => offers.push((worth, condition, vec![pattern])),
        }
    }
    offers.sort_by_key(|&(worth, condition, _)| (Reverse(worth), condition));
    let text =
        |(_, Condition { until, is_never, after }, patterns): &(usize, Condition, Vec<&str>)| {
            let until =
                until.map_or(String::new(), |until| format!(", until = {}", graph.patterns[until]));
            let sort = if *is_never { "never" } else { "only" };
            format!("{sort}({}, after = {}{until})", patterns.join(" | "), graph.patterns[*after])
        };
    let possible = (working
        .iter()
        .filter(|&&it| graph.is_whole && all[it].refused > 0 && is_possible(graph, it)))
    .map(|&group| format!("possible({})", graph.patterns[group]));
    offers.iter().take(MOST_OFFERS).map(text).chain(possible.take(MOST_POSSIBLE)).collect()
}

/// By group, the condition that holds and is worth most.
fn best_conditions(
    graph: &StepGraph,
    all: &[Count],
    working: &[usize],
) -> Vec<Option<(usize, Condition)>> {
    let work = 4 * working.len() * graph.edges.iter().map(Vec::len).sum::<usize>();
    let untils = working.iter().filter(|_| work * working.len() <= MOST_WORK).map(|&it| Some(it));
    let starts =
        [false, true].into_iter().flat_map(|it| working.iter().map(move |&after| (it, after)));
    let mut best: Vec<Option<(usize, Condition)>> = vec![None; all.len()];
    for until in [None].into_iter().chain(untils).filter(|_| work <= MOST_WORK) {
        for (is_never, after) in starts.clone().filter(|&(_, after)| until != Some(after)) {
            let condition = Condition { until, is_never, after };
            let forbidden = while_forbidden(graph, condition);
            for &group in
                working.iter().filter(|&&it| forbidden[it].ok == 0 && forbidden[it].refused > 0)
            {
                let (Count { refused, accounted, .. }, own) = (forbidden[group], all[group]);
                let chance = own.ok as f64 / (own.ok + own.refused) as f64;
                // A rule without `until` is preferred, and next one whose `until` is the action itself.
                let weight = until.map_or(5, |until| if until == group { 4 } else { 3 });
                let worth = weight * (refused + 2 * accounted);
                let is_believed = graph.is_whole || refused as f64 * chance >= UNLIKELY;
                if is_believed && best[group].is_none_or(|it| worth > it.0) {
                    best[group] = Some((worth, condition));
                }
            }
        }
    }
    best
}

impl Count {
    fn add(&mut self, outcome: Outcome) {
        self.ok += usize::from(outcome == Outcome::Ok);
        self.refused += usize::from(outcome == Outcome::Refused);
    }
}

/// By group, its steps from the places that can be reached with `condition` forbidding it.
fn while_forbidden(
    graph: &StepGraph,
    Condition { until, is_never, after }: Condition,
) -> Vec<Count> {
    let (mut counts, mut seen) =
        (vec![Count::default(); graph.names.len()], vec![[false; 2]; graph.edges.len()]);
    let mut open = vec![(0, !is_never)];
    while let Some((place, is_forbidden)) = open.pop() {
        if std::mem::replace(&mut seen[place][usize::from(is_forbidden)], true) {
            continue;
        }
        for edge in &graph.edges[place] {
            if is_forbidden {
                counts[graph.groups[edge.action]].add(edge.outcome);
            }
            let next = match graph.success(edge) {
                Some(group) if group == after => is_never,
                Some(group) if Some(group) == until => !is_never,
                _ => is_forbidden,
            };
            open.extend(edge.to.map(|to| (to, next)));
        }
    }
    let refusals = graph.edges.iter().flatten().filter(|edge| edge.outcome == Outcome::Refused);
    for edge in refusals.filter(|edge| seen[edge.from] == [false, true]) {
        counts[graph.groups[edge.action]].accounted += 1;
    }
    counts
}

fn is_possible(graph: &StepGraph, group: usize) -> bool {
    let mut recovers: Vec<bool> = graph.edges.iter().map(Vec::is_empty).collect();
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for edge in graph.edges.iter().flatten().rev() {
            let helps =
                graph.success(edge) == Some(group) || edge.to.is_some_and(|to| recovers[to]);
            has_grown |= helps && !std::mem::replace(&mut recovers[edge.from], true);
        }
    }
    !recovers.contains(&false)
}
