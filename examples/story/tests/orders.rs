//! Ordinary tests, which know nothing of recording.

use pac_story::{NotNow, Order, Status};

fn paid() -> Order {
    let mut order = Order::default();
    order.pay().unwrap();
    order
}

#[test]
fn a_paid_order_is_shipped_and_delivered() {
    let mut order = paid();
    order.ship().unwrap();
    order.deliver().unwrap();
    assert_eq!(order.status(), Status::Delivered);
}

#[test]
fn an_unpaid_order_is_not_shipped() {
    assert_eq!(Order::default().ship(), Err(NotNow(Status::Placed)));
}

#[test]
fn a_held_order_ships_only_after_its_release() {
    let mut order = paid();
    order.hold().unwrap();
    assert_eq!(order.ship(), Err(NotNow(Status::Held)));
    order.release().unwrap();
    assert_eq!(order.ship(), Ok(()));
}

#[test]
fn a_refund_closes_the_order() {
    let mut order = paid();
    order.refund().unwrap();
    assert_eq!(order.status(), Status::Closed);
}
