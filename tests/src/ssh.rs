//! The example's SSH client, and its truth: a table written from the RFCs, not from the code.

#[path = "../../examples/basics/tests/ssh/driver.rs"]
mod driver;

use driver::Op::{self, *};
use pac_engine::model::{Label, Model, StateId, Symbol, Transition, Vocabulary};
use pac_examples::ssh::Client;
use pac_runtime::{Action, Adequacy};

#[rustfmt::skip]
const ALLOWED: [(u32, Op, u32); 25] = [
    (0, Connect, 1),
    (1, SendVersion, 2), (2, RecvVersion, 4), (1, RecvVersion, 3), (3, SendVersion, 4),
    (4, SendKexInit, 5), (5, RecvKexInit, 7), (4, RecvKexInit, 6), (6, SendKexInit, 7),
    (7, SendDhInit, 8), (8, RecvDhReply, 9),
    (9, SendNewKeys, 10), (10, RecvNewKeys, 12), (9, RecvNewKeys, 11), (11, SendNewKeys, 12),
    (12, SendServiceRequest, 13), (13, RecvServiceAccept, 14),
    (14, SendAuthRequest, 15), (15, RecvAuthFailure, 14), (15, RecvAuthSuccess, 16),
    (16, OpenChannel, 17), (17, Data, 17), (17, CloseChannel, 16),
    (16, Disconnect, 18), (17, Disconnect, 18),
];

pub fn truth() -> Model {
    let mut machine = crate::generate::idle(19, Op::all().len(), Label::REFUSED);
    for (from, op, to) in ALLOWED {
        machine.set(
            StateId(from),
            Symbol(op as u32),
            Transition { target: StateId(to), label: Label::OK },
        );
    }
    Model::new(&machine, &Vocabulary::with_actions(Op::all().iter().map(|op| format!("{op:?}"))))
}

pub fn steps() -> Adequacy {
    Adequacy::steps(Op::all, Client::default, driver::apply).max_states(19)
}

pub fn sequences() -> Adequacy {
    Adequacy::sequences(Op::all, driver::apply_all).max_states(19)
}
