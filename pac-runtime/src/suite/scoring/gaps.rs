//! What a suite leaves out, in words.

use crate::collections::{CollectVec, Order};
use crate::model::{Label, Machine, Paths, StateId, Symbol, Vocabulary};
use crate::text;

const MOST_NAMED: usize = 12;
const MOST_SENTENCES: usize = 100;

/// What the tests never do with an action or a method.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    AnyCall,
    Refusal,
    Success,
    /// A call in one situation, which `when` gives in words such as "at the start".
    Call {
        when: String,
    },
}

/// Writes a sentence for each run of equal omissions, with the names that it concerns.
pub fn describe_gaps(gaps: &[(Omission, &str)]) -> Vec<String> {
    let sentence = |gaps: &[(Omission, &str)]| {
        let names = text::list(&gaps.iter().map(|(_, name)| name).collect_vec(), MOST_NAMED);
        let is = if gaps.len() == 1 { "is" } else { "are" };
        match &gaps[0].0 {
            Omission::AnyCall => format!("no test calls {names}"),
            Omission::Refusal => format!("{names} {is} never refused"),
            Omission::Success => format!("{names} {is} only ever refused"),
            Omission::Call { when } => format!("no test calls {names} {when}"),
        }
    };
    let runs = gaps.chunk_by(|a, b| a.0 == b.0).flat_map(|run| run.chunks(MOST_NAMED));
    runs.take(MOST_SENTENCES).map(sentence).collect_vec()
}

/// Describes the transitions of a closed model that no test takes, the widest gaps first.
pub(super) fn describe_untaken(
    machine: &Machine,
    vocabulary: &Vocabulary,
    untaken: &[(StateId, Symbol)],
) -> Vec<String> {
    let mut missed = vec![Vec::new(); machine.action_count()];
    untaken.iter().for_each(|&(state, symbol)| missed[symbol.index()].push(state));
    let (mut gaps, mut by_state) = (Vec::new(), Vec::new());
    for (symbol, missed) in machine.symbols().zip(missed) {
        let name = vocabulary.name(symbol);
        let is_all_missed = |is: fn(Label) -> bool| {
            let has = |state: &StateId| is(machine.step(*state, symbol).label);
            let count = missed.iter().copied().filter(has).count();
            count > 0 && count == machine.states().filter(has).count()
        };
        if is_all_missed(Label::is_scored) {
            gaps.push((Omission::AnyCall, name));
        } else if is_all_missed(Label::is_refused) {
            gaps.push((Omission::Refusal, name));
        } else if is_all_missed(Label::is_ok) {
            gaps.push((Omission::Success, name));
        } else {
            by_state.extend(missed.iter().map(|&state| (state, name)));
        }
    }
    gaps.order_by(|a, b| a.0.cmp(&b.0));
    by_state.order_by_key(|&(state, _)| state);
    let paths = Paths::new(machine, StateId::START);
    for (state, name) in by_state.into_iter().take(MOST_SENTENCES * MOST_NAMED) {
        let when = match paths.to(state).unwrap_or_default() {
            way if way.is_empty() => "at the start".to_owned(),
            way => format!("after {}", text::sequence(&vocabulary.names(&way))),
        };
        gaps.push((Omission::Call { when }, name));
    }
    describe_gaps(&gaps)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_names_that_share_a_gap_share_a_sentence() {
        let when = |when: &str| Omission::Call { when: when.to_owned() };
        let gaps = [
            (Omission::Refusal, "Pay"),
            (Omission::Refusal, "Ship"),
            (Omission::Success, "Refund"),
            (when("at the start"), "Hold"),
            (when("after `Pay`"), "Hold"),
        ];
        let sentences = [
            "`Pay`, `Ship` are never refused",
            "`Refund` is only ever refused",
            "no test calls `Hold` at the start",
            "no test calls `Hold` after `Pay`",
        ];
        assert_eq!(describe_gaps(&gaps), sentences);
    }
}
