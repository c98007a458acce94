//! Asks a model how the rules could be broken.

use super::Lab;
use crate::model::{Label, Machine, Symbol, Word};
use crate::rules::way_to_break;

impl Lab<'_> {
    /// For each rule that `machine` breaks within `max_len`, its place and a shortest way to.
    pub fn ways_to_break(&mut self, machine: &Machine) -> Vec<(usize, Word)> {
        if self.monitor.rules.is_empty() {
            return Vec::new();
        }
        let real: Word = machine.symbols().map(|symbol| self.real(symbol)).collect();
        // Under a lens, an output is a gist, which has no text.
        let (has_outputs, max_len) = (self.lens.is_none(), self.max_len());
        let mut ways = Vec::new();
        for (nth, watched) in self.monitor.in_focus() {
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
    pub fn challenge(&mut self, machine: &Machine) -> Result<(), super::Halt> {
        let ways = self.ways_to_break(machine);
        self.ask(ways.into_iter().map(|(_, way)| way).collect())
    }

    /// The actions of which a rule says that they never succeed.
    pub fn banned(&self) -> Vec<String> {
        let bans = || self.monitor.rules.iter().filter(|watched| watched.rule.is_ban());
        let is_banned = |name: &&String| bans().any(|watched| watched.fit(name, "").is_action);
        self.vocabulary.actions().iter().filter(is_banned).cloned().collect()
    }
}
