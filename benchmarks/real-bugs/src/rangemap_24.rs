//! jeffparsons/rangemap#24: touching ranges with one value are not always joined.
use pac_runtime::Action;
use rangemap::RangeMap;
use std::ops::Range;

#[derive(Action, Clone, Debug)]
pub enum Op {
    Insert(#[action(values = [0..2, 1..3, 2..4, 0..4])] Range<usize>, bool),
    Remove(#[action(values = [0..2, 1..3, 2..4, 0..4])] Range<usize>),
    Get(#[action(values = [0, 1, 2, 3])] usize),
    Gaps,
}

pub struct System {
    map: RangeMap<usize, bool>,
    model: [Option<bool>; 4],
}

impl Default for System {
    fn default() -> Self {
        Self { map: RangeMap::new(), model: [None; 4] }
    }
}

pub fn driver(System { map, model }: &mut System, op: Op) -> bool {
    let ok = match op {
        Op::Insert(range, value) => {
            model[range.clone()].fill(Some(value));
            map.insert(range, value);
            true
        }
        Op::Remove(range) => {
            model[range.clone()].fill(None);
            map.remove(range);
            true
        }
        Op::Get(key) => crate::same(map.get(&key).copied(), model[key]).is_some(),
        Op::Gaps => {
            let free = model.iter().filter(|cell| cell.is_none()).count();
            crate::same(map.gaps(&(0..4)).flatten().count(), free) > 0
        }
    };
    let runs = model.chunk_by(PartialEq::eq).filter_map(|run| Some((run.len(), run[0]?)));
    let ranges = map.iter().map(|(range, value)| (range.len(), *value));
    assert_eq!(ranges.collect::<Vec<_>>(), runs.collect::<Vec<_>>());
    ok
}
