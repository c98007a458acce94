use bimap::BiBTreeMap;
use pac_runtime::{Action, pac_adequate};

#[derive(Action, Clone, Copy, Debug)]
pub(super) enum Op {
    Insert(#[action(values = 0..4)] u8, #[action(values = 10..14)] u8),
    InsertNew(#[action(values = 0..4)] u8, #[action(values = 10..14)] u8),
    RemoveLeft(#[action(values = 0..4)] u8),
    RemoveRight(#[action(values = 10..14)] u8),
    HasLeft(#[action(values = 0..4)] u8),
    HasRight(#[action(values = 10..14)] u8),
}

pub(super) type System = BiBTreeMap<u8, u8>;

#[pac_adequate]
#[ignore = "a benchmark"]
pub(super) fn driver(map: &mut System, op: Op) -> bool {
    match op {
        Op::Insert(left, right) => !map.insert(left, right).did_overwrite(),
        Op::InsertNew(left, right) => map.insert_no_overwrite(left, right).is_ok(),
        Op::RemoveLeft(left) => map.remove_by_left(&left).is_some(),
        Op::RemoveRight(right) => map.remove_by_right(&right).is_some(),
        Op::HasLeft(left) => map.contains_left(&left),
        Op::HasRight(right) => map.contains_right(&right),
    }
}
