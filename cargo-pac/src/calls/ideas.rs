//! A short sequence for each gap: a few steps that fill the object, the call, and a look at it.

use super::gaps::{Census, Circumstance, Gap};
use super::player::{Actions, Played, Player};
use super::traces::{Call, Effect, Subject};
use anyhow::Result;
use pac_engine::model::variant_of;
use pac_engine::random::Random;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

const MOST_STEPS: usize = 8;
const SET_UP: usize = 3;
const MOST_GAPS_TRIED: usize = 60;
const TRIES: usize = 100;
const FEW_SET_UPS: usize = 10;
/// The states on which ways to look are compared, and the steps to each.
const STATES: (usize, usize) = (10, 12);
/// Anything longer is seldom one idea.
const LONGEST_ACTION: usize = 48;
const MOST_CALLS: usize = 100;
/// A longer value tells no more.
const TELLING_VALUE: usize = 24;

pub struct Idea {
    pub gap: Gap,
    pub actions: Actions,
    /// The one that fills the gap. Those after it are to see what it did.
    pub step: usize,
    pub played: Played,
    /// The object looks different after it.
    pub changes: bool,
    fills: Vec<Gap>,
}

pub struct Inventor<'a> {
    player: &'a mut Player,
    gaps: &'a [Gap],
    walks: Vec<&'a Actions>,
    /// By variant.
    samples: BTreeMap<&'a str, Vec<&'a String>>,
    /// The action that shows most of the object, and leaves it as it is.
    look: Option<String>,
    set_ups: Vec<Actions>,
    random: Random,
}

impl<'a> Inventor<'a> {
    /// `starts` reach what `simple` walks may not.
    pub fn new(
        player: &'a mut Player,
        gaps: &'a [Gap],
        simple: &'a [Actions],
        starts: &'a [Actions],
        seed: u64,
    ) -> Self {
        let mut samples = BTreeMap::<_, Vec<_>>::new();
        for action in simple.iter().flatten().filter(|it| it.len() <= LONGEST_ACTION) {
            samples.entry(variant_of(action)).or_default().push(action);
        }
        let (walks, random) = (simple.iter().chain(starts).collect(), Random::new(seed));
        Self { player, gaps, walks, samples, look: None, set_ups: Vec::new(), random }
    }

    /// The most useful first.
    pub fn ideas(mut self, most: usize) -> Result<Vec<Idea>> {
        let start = |walk: &&Actions| walk.iter().take(STATES.1).cloned().collect();
        let looks = self.looks(self.walks.iter().take(STATES.0).map(start).collect())?;
        self.set_ups = self.best_set_ups(&looks)?;
        // These differ only in their arguments, which a mere size does not show.
        let filled = self.set_ups.iter().take(STATES.0).cloned().collect();
        self.look = self.looks(filled)?.into_iter().chain(looks).next();
        let mut open = self.gaps.to_vec();
        open.truncate(MOST_GAPS_TRIED.max(most));
        let mut all = Vec::new();
        for walk in self.walks.clone() {
            let played = self.player.play(walk)?;
            let census = Census::of(&self.player.subject, &played.traces);
            for gap in open.extract_if(.., |gap| census.fills(gap)).collect::<Vec<_>>() {
                let fills =
                    |subject: &Subject, it: &Played| Census::of(subject, &it.traces).fills(&gap);
                let witness = self.player.shrink(walk.clone(), fills)?;
                all.extend(self.flesh_out(gap, witness)?);
            }
        }
        let (mut chosen, mut filled) = (Vec::new(), BTreeSet::new());
        while chosen.len() < most {
            all.retain(|idea| !filled.contains(&idea.gap));
            let worth = |idea: &Idea| {
                let new = idea.fills.iter().filter(|gap| !filled.contains(*gap));
                (new.map(Gap::weight).sum::<usize>(), idea.changes, Reverse(idea.gap))
            };
            let Some(best) = (0..all.len()).max_by_key(|&at| worth(&all[at])) else { break };
            filled.extend(all[best].fills.iter().copied());
            chosen.push(all.swap_remove(best));
        }
        Ok(chosen)
    }

    /// Another of the same variant.
    fn like(&mut self, action: &str) -> String {
        let samples = self.samples.get(variant_of(action)).map_or(&[][..], Vec::as_slice);
        self.random.pick(samples).map_or(action.to_owned(), |it| (*it).clone())
    }

    fn count(&self, played: &Played, test: fn(Effect) -> bool) -> usize {
        played.calls().filter(|call| test(self.player.subject.effect(call.method))).count()
    }

    /// Of each variant, an action that tells some of the states apart and changes none. The best first.
    fn looks(&mut self, states: Vec<Actions>) -> Result<Actions> {
        let candidates = self.samples.values().flat_map(|samples| samples.iter().take(4).copied());
        let mut best = BTreeMap::new();
        for action in candidates.collect::<BTreeSet<_>>() {
            let alone = self.player.play(&vec![action.clone()])?;
            if alone.replies.is_empty() || self.count(&alone, Effect::is_change) > 0 {
                continue;
            }
            let (mut seen, mut is_steady) = (BTreeSet::new(), true);
            for state in &states {
                let twice = [&state[..], &[action.clone(), action.clone()]].concat();
                let [first, again] = [self.player.play(&twice)?, self.player.play(&twice)?];
                let said = first.said(state.len());
                is_steady &= [first, again].iter().all(|it| it.said(state.len() + 1) == said);
                // The way to a state may end in a fault.
                seen.extend((!said.is_empty()).then_some(said));
            }
            let lengths = || seen.iter().map(String::len);
            let growth = lengths().max().unwrap_or(0).saturating_sub(alone.said(0).len());
            let name = Reverse(variant_of(action).len());
            let rating = (seen.len(), growth > 0, name, growth, action);
            if is_steady && seen.len() > 1 {
                let own = best.entry(variant_of(action)).or_insert(rating);
                *own = rating.max(*own);
            }
        }
        Ok(BTreeSet::from_iter(best.into_values())
            .into_iter()
            .rev()
            .map(|it| it.4.clone())
            .collect())
    }

    /// Steps of the plainest variant that adds to what the looks show.
    fn best_set_ups(&mut self, looks: &Actions) -> Result<Vec<Actions>> {
        let mut best = None;
        for variant in self.samples.keys().copied().collect::<Vec<_>>() {
            let tried = self.set_ups_of(variant, looks, FEW_SET_UPS)?;
            let Some((_, _, played)) = tried.first() else { continue };
            let is_tested = played.calls().all(|call| {
                let is_its =
                    |gap: &Gap| gap.method == call.method && gap.circumstance == Circumstance::Any;
                !self.player.subject.effect(call.method).is_change()
                    || !self.gaps.iter().any(is_its)
            });
            let length =
                tried.iter().flat_map(|it| &it.0).map(String::len).sum::<usize>() / tried.len();
            best =
                best.max(Some((tried.iter().any(|it| it.1), is_tested, Reverse(length), variant)));
        }
        let Some((.., variant)) = best else { return Ok(Vec::new()) };
        Ok(self.set_ups_of(variant, looks, TRIES)?.into_iter().map(|it| it.0).collect())
    }

    /// Those in which each step shows, and none starts anew. Each with whether the object grows.
    fn set_ups_of(
        &mut self,
        variant: &str,
        looks: &Actions,
        tries: usize,
    ) -> Result<Vec<(Actions, bool, Played)>> {
        let (idle, mut good) =
            (self.player.play(&looks.iter().take(1).cloned().collect())?, Vec::new());
        for _ in 0..tries {
            let steps: Actions = (0..SET_UP).map(|_| self.like(variant)).collect();
            let looked = steps.iter().flat_map(|step| [step].into_iter().chain(looks));
            let played = self.player.play(&looks.iter().chain(looked).cloned().collect())?;
            let seen = |nth: usize| {
                (0..looks.len())
                    .map(|look| played.said(nth * (looks.len() + 1) + look))
                    .collect::<String>()
            };
            let seen: Vec<String> = (0..=SET_UP).map(seen).collect();
            let alone = self.player.play(&steps)?;
            let builds = |it| self.count(it, |effect| effect == Effect::Builds);
            let is_anew = builds(&alone) > builds(&idle);
            if BTreeSet::from_iter(&seen).len() == seen.len() && !is_anew {
                let grows = seen[..SET_UP].is_sorted_by(|a, b| a.len() + 2 < b.len());
                good.push((steps, grows, alone));
            }
        }
        Ok(good)
    }

    /// The most telling of many sequences that end as `witness` does.
    fn flesh_out(&mut self, gap: Gap, witness: Actions) -> Result<Option<Idea>> {
        let builds = self.player.subject.effect(gap.method) == Effect::Builds;
        let mut best = None;
        for nth in 0..=TRIES {
            let set_up = self.random.pick(&self.set_ups).cloned().unwrap_or_default();
            let kept = if nth % 2 == 0 { 1 } else { self.random.between(1, witness.len().max(1)) };
            let end = &witness[witness.len().saturating_sub(kept)..];
            let end: Actions = end
                .iter()
                .map(|it| if nth % 4 == 0 { it.clone() } else { self.like(it) })
                .collect();
            let (before, after) = match nth {
                0 => (witness.clone(), Vec::new()),
                _ if builds => (end, set_up.into_iter().take(2).collect()),
                _ => ([set_up, end].concat(), Vec::new()),
            };
            let Some(idea) = self.attempt(gap, before, after)? else { continue };
            let text = idea.actions.concat();
            let numbers = text.split(|it: char| !it.is_ascii_digit()).collect::<BTreeSet<_>>();
            let rating = (
                nth > 0,
                Reverse(idea.step),
                idea.changes,
                idea.fills.iter().map(Gap::weight).sum::<usize>(),
                idea.played.said(idea.step).len().min(TELLING_VALUE),
                numbers.len(),
                Reverse(text.len()),
            );
            if best.as_ref().is_none_or(|(most, _)| rating > *most) {
                best = Some((rating, idea));
            }
        }
        Ok(best.map(|(_, idea)| idea))
    }

    /// `None` unless the last of `before` fills the gap, in a test that is short enough.
    fn attempt(&mut self, gap: Gap, before: Actions, after: Actions) -> Result<Option<Idea>> {
        let Some((last, earlier)) = before.split_last() else { return Ok(None) };
        let (step, look) = (earlier.len(), Vec::from_iter(self.look.clone()));
        let played = self.player.play(&before)?;
        let census = Census::of(&self.player.subject, &played.traces);
        let panics = played.calls().filter(|call| call.has_panicked).count();
        let is_own = |call: &Call| call.has_panicked && call.method == gap.method;
        let may_panic = usize::from(!gap.is_ok && played.calls().any(is_own));
        if !census.fills(&gap) || panics > may_panic || played.calls().count() > MOST_CALLS {
            return Ok(None);
        }
        let first = self.player.play(&[earlier, &look].concat())?;
        let around = self.player.play(&[&before[..], &look].concat())?;
        let changes = !look.is_empty() && first.said(step) != around.said(step + 1);
        let could_change = |it| self.count(it, |effect| effect != Effect::Reads);
        let is_looked_at = panics == 0
            && look.iter().any(|look| variant_of(look) != variant_of(last))
            && (changes || could_change(&around) > could_change(&first) || !after.is_empty());
        let start = self.player.play(&earlier.to_vec())?;
        let start = Census::of(&self.player.subject, &start.traces);
        let fills = self
            .gaps
            .iter()
            .copied()
            .filter(|it| *it == gap || census.fills(it) && !start.fills(it))
            .collect();
        let actions = if is_looked_at { [before, after, look].concat() } else { before };
        let played = self.player.play(&actions)?;
        let is_whole = !played.replies.is_empty() && actions.len() <= MOST_STEPS;
        Ok(is_whole.then_some(Idea { gap, actions, step, played, changes, fills }))
    }
}
