use pac_runtime::{Action, pac_adequate};
use undo::{Add, Record};

#[derive(Action, Clone, Copy, Debug)]
pub(super) enum Op {
    Edit,
    Undo,
    Redo,
    SetSaved,
    ClearSaved,
    IsSaved,
    Revert,
    Clear,
}

pub(super) type System = (Record<Add>, String);

#[pac_adequate]
#[ignore = "a benchmark"]
pub(super) fn driver((record, text): &mut System, op: Op) -> bool {
    match op {
        Op::Edit => record.edit(text, Add('a')),
        Op::Undo => return record.undo(text).is_some(),
        Op::Redo => return record.redo(text).is_some(),
        Op::SetSaved => record.set_saved(),
        Op::ClearSaved => record.clear_saved(),
        Op::IsSaved => return record.is_saved(),
        Op::Revert => return !record.revert(text).is_empty(),
        Op::Clear => record.clear(),
    }
    true
}
