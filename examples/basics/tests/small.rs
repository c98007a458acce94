use pac_examples::door::{Door, DoorError};
use pac_examples::number::is_json_number;
use pac_examples::pin_pad::{Denied, PinPad};
use pac_runtime::{Action, pac_adequate};

#[derive(Action, Clone, Copy, Debug)]
enum DoorOp {
    Open,
    Close,
    Lock,
    Unlock,
}

#[pac_adequate(max_states = 3)]
fn door(door: &mut Door, op: DoorOp) -> Result<(), DoorError> {
    match op {
        DoorOp::Open => door.open(),
        DoorOp::Close => door.close(),
        DoorOp::Lock => door.lock(),
        DoorOp::Unlock => door.unlock(),
    }
}

#[derive(Action, Clone, Copy, Debug)]
enum PadOp {
    Enter(#[action(values = [1234, 9999])] u16),
    SignOut,
}

/// A wrong PIN seems to change nothing, until the fifth. `min_states` makes sure of the lock.
#[pac_adequate(init = PinPad::new(1234), min_states = 7)]
fn pin_pad(pad: &mut PinPad, op: PadOp) -> Result<(), Denied> {
    match op {
        PadOp::Enter(pin) => pad.enter(pin),
        PadOp::SignOut => pad.sign_out(),
    }
}

/// The actions are of a foreign type, and a refused sequence may be the start of an accepted one.
#[pac_adequate(actions = ['0', '7', '-', '+', '.', 'e'], max_states = 9)]
fn json_number(text: &[char]) -> bool {
    is_json_number(&String::from_iter(text))
}
