//! Asks a model how the rules could be broken.

use super::{Drawn, Executor};
use crate::collections::{CollectVec, SortedSet};
use crate::data::Datum;
use crate::model::{Label, Machine, Symbol, Word};
use crate::rules::{Pattern, Roles, way_to_break};

/// Each argument of a sample adds at most this many actions with the values that rules spell.
const MOST_VARIATIONS: usize = 256;

impl Executor<'_> {
    /// For each rule that `machine` breaks within `max_len`, its place and a shortest way to.
    pub fn ways_to_break(&mut self, machine: &Machine) -> Vec<(usize, Word)> {
        if self.monitor.rules.is_empty() {
            return Vec::new();
        }
        let real: Word = machine.symbols().map(|symbol| self.real(symbol)).collect_vec();
        self.ways_through(machine, &real)
    }

    /// As [`Self::ways_to_break`], where `real` has the action for each of the machine's.
    pub fn ways_through(&mut self, machine: &Machine, real: &[Symbol]) -> Vec<(usize, Word)> {
        // Under a sub-alphabet, an output is a reply class, which has no text.
        let (has_outputs, max_len) = (self.sub_alphabet.is_none(), self.max_len());
        let mut ways = Vec::new();
        // A model does not know which handle a pick picks, so a rule for each entity is left to walks.
        for (nth, watched) in self.monitor.breakable().filter(|it| it.1.rule.same.is_none()) {
            let rule = watched.rule.clone();
            let mut roles = |symbol: Symbol, label| {
                let label = if has_outputs { label } else { Label::OK };
                watched.roles(&self.vocabulary, real[symbol.index()], label)
            };
            let way = way_to_break(&rule, machine, &mut roles);
            ways.extend(way.filter(|way| way.len() <= max_len).map(|way| (nth, way)));
        }
        ways
    }

    /// Runs those ways. Either a rule is broken, or the tree now shows the model to be wrong.
    pub fn challenge(&mut self, machine: &Machine) -> Result<(), super::Stop> {
        let ways = self.ways_to_break(machine);
        self.ask(ways.into_iter().map(|(_, way)| way).collect_vec())
    }

    /// The samples, with each value that a rule spells in place of each argument that can take it.
    pub fn spelt_actions(&self) -> Vec<Datum> {
        let Some(Drawn { shape, sample_values, .. }) = &self.drawn else { return Vec::new() };
        let patterns = self.monitor.rules.iter().flat_map(|watched| watched.rule.patterns());
        let (literals, mut spelt) =
            (patterns.flat_map(Pattern::literals).collect_vec(), SortedSet::new());
        for action in sample_values.actions(shape).iter().filter(|_| !literals.is_empty()) {
            let mut variations = vec![action.clone()];
            for slot in shape.slots(action) {
                let values: Vec<Datum> =
                    literals.iter().filter_map(|it| slot.shape(shape).parse(it)).collect_vec();
                let varied = variations
                    .iter()
                    .flat_map(|it| values.iter().map(|value| slot.set(it, value.clone())));
                variations.extend(varied.take(MOST_VARIATIONS).collect_vec());
            }
            spelt.extend(variations.into_iter().skip(1).filter(|it| shape.admits(it)));
        }
        let matters = |action: &Datum| {
            let name = shape.name(action);
            self.monitor.rules.iter().any(|watched| watched.fit(&name, "") != Roles::default())
        };
        spelt.into_iter().filter(matters).collect_vec()
    }

    /// `machine` with more actions: drawn ones that behave as a sample does, and that the rules
    /// tell from it. And the real action for each.
    pub fn with_drawn_roles(&mut self, machine: &Machine) -> (Machine, Word) {
        let mut columns: Vec<(Symbol, Symbol)> = machine.symbols().map(|it| (it, it)).collect_vec();
        let mut seen = SortedSet::new();
        for symbol in Symbol::all(self.statistics.outcomes.len()).filter(|_| self.drawn.is_some()) {
            let Self { monitor, vocabulary, .. } = self;
            let roles: Vec<Roles> = monitor
                .rules
                .iter_mut()
                .map(|it| it.roles(vocabulary, symbol, Label::OK))
                .collect_vec();
            let Ok(&[sample]) = self.modelled_word(&[self.vocabulary.name(symbol)]).as_deref()
            else {
                continue;
            };
            if seen.insert((sample, roles)) && self.vocabulary.is_drawn(symbol) {
                columns.push((symbol, sample));
            }
        }
        let (real, samples): (Word, Word) = columns.into_iter().unzip();
        (machine.with_actions(&samples), real)
    }

    /// The actions of which a rule says that they never succeed.
    pub fn banned(&self) -> Vec<String> {
        let bans = || self.monitor.rules.iter().filter(|watched| watched.rule.is_ban());
        let is_banned = |name: &&String| bans().any(|watched| watched.fit(name, "").is_action);
        self.vocabulary.actions().iter().filter(is_banned).cloned().collect_vec()
    }
}
