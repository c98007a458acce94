//! `rules = [..]`, on drivers that keep them, break them and never meet them.

use pac_runtime::{
    Action, Handles, Pick, PickOr, Reply, Report, Verdict, driver, pac_adequate, reply,
};

#[derive(Action, Clone, Copy, Debug)]
enum Op {
    Open,
    Close,
    Send(#[action(values = [1, 9])] u8),
    Jam,
    Eject,
}

#[derive(Default)]
struct Line {
    is_open: bool,
    is_jammed: bool,
}

fn step(line: &mut Line, op: Op) -> bool {
    match op {
        _ if line.is_jammed => false,
        Op::Open => !std::mem::replace(&mut line.is_open, true),
        Op::Close => std::mem::take(&mut line.is_open),
        Op::Send(size) => line.is_open || size == 9,
        Op::Jam => {
            line.is_jammed = line.is_open;
            line.is_jammed
        }
        Op::Eject => false,
    }
}

#[pac_adequate(rules = [
    never(Op::Send(size) if size < 5, after = Op::Close, until = Op::Open),
    only(Op::Close | Op::Jam, after = Op::Open, until = Op::Close),
    never(Op::Eject),
])]
fn kept(line: &mut Line, op: Op) -> bool {
    step(line, op)
}

#[pac_adequate(rules = [never(Op::Send(_), after = Op::Close, until = Op::Open)])]
#[should_panic(
    expected = "`Open, Close, Send(9)` breaks `never(Op::Send(_), after = Op::Close, until = Op::Open)`"
)]
fn broken(line: &mut Line, op: Op) -> bool {
    step(line, op)
}

#[pac_adequate(rules = [possible(Op::Close)])]
#[should_panic(expected = "`Open, Jam` breaks `possible(Op::Close)`")]
fn stuck(line: &mut Line, op: Op) -> bool {
    step(line, op)
}

fn warnings(report: &Report) -> String {
    report.warnings.join("\n")
}

#[test]
fn rules_that_hold_say_so_and_a_ban_excuses_its_action() {
    let report = driver!(kept).run().unwrap();
    assert_eq!(report.to_string().matches("holds on all of the model").count(), 3, "{report}");
    assert!(!warnings(&report).contains("never-succeeded"), "{report}");
}

#[test]
fn a_rule_that_checks_nothing_is_a_warning() {
    for rule in [
        "never(Open, after = Eject)",
        "only(Eject, after = Open)",
        "never(Open / late)",
        "only(Jam, after = Open, until = Eject)",
    ] {
        let report = driver!(kept).rule(rule).run().unwrap();
        assert!(report.passed() && warnings(&report).contains("[untriggered-rule]"), "{report}");
    }
}

#[test]
#[should_panic(expected = "breaks")]
fn a_replay_checks_the_rules() {
    driver!(broken).replay(&["Open", "Close", "Send(9)"]);
}

#[derive(Action, Clone, Debug)]
enum Queue {
    Put { item: u16 },
    Take,
    Seal,
}

#[pac_adequate(rules = [
    only(Queue::Take, after = Queue::Put { .. }),
    possible(Queue::Seal),
    possible(Queue::Put { .. }),
])]
fn unbounded((items, is_sealed): &mut (Vec<u16>, bool), op: Queue) -> bool {
    match op {
        Queue::Put { .. } if *is_sealed => return false,
        Queue::Put { item } => items.push(item),
        Queue::Take => return items.pop().is_some(),
        Queue::Seal => *is_sealed = true,
    }
    true
}

#[test]
fn without_a_closed_model_walks_are_counted_and_possible_is_undecided() {
    let report = driver!(unbounded).run().unwrap();
    assert!(report.to_string().contains("sequences that tried to break it"), "{report}");
    assert!(warnings(&report).contains("[undecided-rule]"), "{report}");
    assert!(warnings(&report).contains("succeed after `Seal` [no-way-back]"), "{report}");
}

#[pac_adequate(rules = [never(Queue::Put { item: 300.. }, after = Queue::Take)])]
#[ignore = "it fails"]
fn drawn(items: &mut (Vec<u16>, bool), op: Queue) -> bool {
    unbounded(items, op)
}

#[test]
fn a_pattern_sees_drawn_arguments_and_they_shrink_to_its_edge() {
    let report = driver!(drawn).run().unwrap();
    assert_eq!(report.verdict, Verdict::Fault);
    assert_eq!(report.witness.unwrap(), ["Put { item: 0 }", "Take", "Put { item: 300 }"]);
}

#[derive(Action, Clone, Debug)]
enum Till {
    Pay,
    Refund(u32),
}

fn till(is_paid: &mut bool, op: Till) -> bool {
    match op {
        Till::Pay => !std::mem::replace(is_paid, true),
        Till::Refund(sum) => std::mem::take(is_paid) || sum == 7_777,
    }
}

#[pac_adequate(rules = [never(Till::Refund(123_456))])]
#[should_panic(expected = "`Pay, Refund(123456)` breaks")]
fn spelt_value_that_is_like_any_other(is_paid: &mut bool, op: Till) -> bool {
    till(is_paid, op)
}

#[pac_adequate(rules = [only(Till::Refund(0 | 7_777), after = Till::Pay)])]
#[should_panic(expected = "`Refund(7777)` breaks")]
fn spelt_value_that_is_special(is_paid: &mut bool, op: Till) -> bool {
    till(is_paid, op)
}

#[pac_adequate(rules = [never(Till::Refund(sum) if 100 / sum > 100)])]
#[should_panic(expected = "panics on `Refund(0)`")]
fn guard_that_panics(is_paid: &mut bool, op: Till) -> bool {
    till(is_paid, op)
}

#[test]
fn a_way_back_that_takes_waiting_is_no_fault() {
    let step = |cooling: &mut u32, op| match op {
        Op::Jam => std::mem::replace(cooling, 300) == 0,
        Op::Open => std::mem::replace(cooling, cooling.saturating_sub(1)) == 0,
        _ => *cooling == 0,
    };
    let report =
        pac_runtime::Adequacy::steps(Op::all, || 0, step).rule("possible(Close)").run().unwrap();
    assert!(
        report.verdict != Verdict::Fault && warnings(&report).contains("[undecided-rule]"),
        "{report}"
    );
}

#[derive(Action, Clone, Copy, Debug)]
enum Order {
    Place,
    Cancel(Pick),
    Ship(Pick),
    Forget(Pick),
    Reopen,
}

/// Whether each order is cancelled, and the places of those that are not forgotten.
type Orders = (Vec<bool>, Handles<usize>);

fn orders((are_cancelled, ids): &mut Orders, op: Order, checked: usize) -> Option<Reply> {
    Some(match op {
        Order::Place => reply!((ids.add(are_cancelled.len()), are_cancelled.push(false))),
        Order::Cancel(id) => reply!(are_cancelled[*ids.get(id)?] = true),
        Order::Ship(id) => reply!(ids.get(id).map(|&id| id >= checked || !are_cancelled[id])?),
        Order::Forget(id) => reply!(ids.take(id)?),
        Order::Reopen => reply!(are_cancelled.fill(false)),
    })
}

#[pac_adequate(
    claim = faults,
    rules = [never(Order::Ship(id), after = Order::Cancel(id), until = Order::Reopen, same = id)],
)]
fn careful(system: &mut Orders, op: Order) -> Option<Reply> {
    orders(system, op, usize::MAX)
}

#[pac_adequate(claim = faults, rules = [never(Order::Ship(id), after = Order::Cancel(id), until = Order::Reopen, same = id)])]
#[ignore = "it ships any cancelled order but the first"]
fn careless(system: &mut Orders, op: Order) -> Option<Reply> {
    orders(system, op, 1)
}

#[test]
fn a_rule_for_each_entity_is_about_the_handle_that_was_picked() {
    let report = driver!(careful).run().unwrap();
    assert!(
        report.passed() && report.warnings.is_empty() && report.details.rules[0].walks > 0,
        "{report}"
    );
    let report = driver!(careless).run().unwrap();
    assert_eq!(report.witness.unwrap(), ["Place", "Place", "Cancel(Pick(1))", "Ship(Pick(1))"]);
}

#[derive(Action, Clone, Copy, Debug)]
enum Door {
    Make,
    Unlock(PickOr<u8>),
    Open(PickOr<u8>),
}

/// A door may be unlocked by its number before it is made.
#[pac_adequate(claim = faults, rules = [only(Door::Open(id), after = Door::Unlock(id), same = id)])]
fn doors((unlocked, ids): &mut (Vec<u8>, Handles<u8>), op: Door) -> Option<Reply> {
    Some(match op {
        Door::Make => reply!(ids.add(ids.len() as u8 % 2)),
        Door::Unlock(id) => reply!(unlocked.push(id.among(ids)?)),
        Door::Open(id) => reply!(unlocked.contains(&id.among(ids)?)),
    })
}
