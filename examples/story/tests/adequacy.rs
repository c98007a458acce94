use pac_runtime::{Action, pac_adequate};
use pac_story::{NotNow, Order};

#[derive(Action, Clone, Copy, Debug)]
enum Op {
    Pay,
    Hold,
    Release,
    Ship,
    Deliver,
    Refund,
}

#[pac_adequate(recorded = Order)]
fn order(order: &mut Order, op: Op) -> Result<(), NotNow> {
    match op {
        Op::Pay => order.pay(),
        Op::Hold => order.hold(),
        Op::Release => order.release(),
        Op::Ship => order.ship(),
        Op::Deliver => order.deliver(),
        Op::Refund => order.refund(),
    }
}
