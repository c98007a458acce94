use pac_runtime::{Action, Reply, pac_adequate, reply};
use shapes::{Latch, Light, Receiver, Sender, Table};

#[derive(Action, Clone, Debug)]
enum Op {
    Insert(u8, u16),
    Remove(u8),
    Pop,
    GetMut(u8),
    Values(usize),
}

#[pac_adequate(claim = faults, learner = active, init = Table::new())]
fn table(table: &mut Table<u8>, op: Op) -> Reply {
    match op {
        Op::Insert(key, value) => reply!(table.insert(key, value)),
        Op::Remove(key) => reply!(table.remove(&key)),
        Op::Pop => reply!(table.pop()),
        Op::GetMut(key) => reply!(table.get_mut(&key).map(bump)),
        Op::Values(first) => reply!(from_front(table.values(), first)),
    }
}

fn bump(value: &mut u16) -> u16 {
    std::mem::replace(value, value.wrapping_add(1))
}

fn from_front<I: Iterator>(items: I, _: usize) -> Vec<I::Item> {
    items.collect()
}

#[pac_adequate(claim = faults, learner = active, init = shapes::channel())]
fn channel((sender, receiver): &mut (Sender, Receiver), sends: bool) -> bool {
    if sends { sender.send(1) }
    sends || receiver.receive().is_some()
}

#[derive(Action, Clone, Debug)]
enum Flip {
    Flip(bool),
}

#[pac_adequate]
fn latch(latch: &mut Latch, Flip::Flip(to): Flip) -> bool {
    latch.flip(to)
}

#[pac_adequate(claim = faults, learner = active)]
fn light(light: &mut Light, is_off: bool) -> bool {
    is_off && light.off()
}
