//! Guards predict an ordinary service: several tables with keys, and entities that calls name by their handles.

use pac_runtime::{Action, Adequacy, Handles, Pick, Verdict, reply};
use std::collections::BTreeMap;

#[test]
fn tables_that_share_their_keys_are_told_apart() {
    #[derive(Action, Clone, Debug)]
    enum Op {
        AddUser(u32, u32),
        HasUser(u32),
        RemoveUser(u32),
        AddTag(u32, u32),
        HasTag(u32),
        RemoveTag(u32),
        AddRoute(u32, u32),
        HasRoute(u32),
        RemoveRoute(u32),
        Clear,
    }
    let step = |rows: &mut BTreeMap<(char, u32), u32>, op| match op {
        Op::AddUser(key, value) => rows.insert(('u', key), value).is_none(),
        Op::HasUser(key) => rows.contains_key(&('u', key)),
        Op::RemoveUser(key) => rows.remove(&('u', key)).is_some(),
        Op::AddTag(key, value) => rows.insert(('t', key), value).is_none(),
        Op::HasTag(key) => rows.contains_key(&('t', key)),
        Op::RemoveTag(key) => rows.remove(&('t', key)).is_some(),
        Op::AddRoute(key, value) => rows.insert(('r', key), value).is_none(),
        Op::HasRoute(key) => rows.contains_key(&('r', key)),
        Op::RemoveRoute(key) => rows.remove(&('r', key)).is_some(),
        Op::Clear => {
            rows.clear();
            true
        }
    };
    let report = Adequacy::steps(Op::all, BTreeMap::new, step).run().unwrap();
    assert!(report.passed() && report.bcr_lower > Some(0.98), "{report}");
}

#[derive(Action, Clone, Debug)]
enum Op {
    Place,
    Pay(Pick),
    Ship(Pick),
    Return(Pick),
}

#[test]
fn an_order_is_followed_through_whichever_picks_name_it() {
    let step = |stages: &mut Handles<u8>, op| {
        let (order, from) = match op {
            Op::Place => return Some(reply!(stages.add(0))),
            Op::Pay(order) => (order, 0),
            Op::Ship(order) => (order, 1),
            Op::Return(order) => (order, 2),
        };
        let stage = stages.get_mut(order)?;
        let is_due = *stage == from;
        *stage += u8::from(is_due);
        Some(reply!(is_due))
    };
    let report = Adequacy::steps(Op::all, Handles::new, step).run().unwrap();
    assert!(report.passed() && report.bcr_lower > Some(0.98), "{report}");
}

#[test]
fn a_lookup_that_depends_on_the_answer_does_not_give_it_away() {
    type Lookup = fn(&mut [Handles<u8>; 2], Pick, bool);
    let lookups: [Lookup; 3] = [
        |[done, _], order, is_ok| _ = is_ok.then(|| done.get(order)),
        |[done, failed], order, is_ok| _ = if is_ok { done.get(order) } else { failed.get(order) },
        |[done, _], order, is_ok| {
            is_ok.then(|| done.add(0));
            done.get(order);
        },
    ];
    for look_up in lookups {
        let step = move |(tables, noise): &mut (_, u64), op| {
            let (Op::Pay(order) | Op::Ship(order) | Op::Return(order)) = op else { return true };
            *noise = pac_engine::text::stable_hash(&format!("{noise} {op:?}"));
            let is_ok = noise.count_ones() % 2 == 0;
            look_up(tables, order, is_ok);
            is_ok
        };
        let init = || {
            let mut tables = [Handles::new(), Handles::new()];
            tables.iter_mut().for_each(|it| _ = it.add(0));
            (tables, 0)
        };
        let report = Adequacy::steps(Op::all, init, step).budget(20_000).run().unwrap();
        assert!(report.verdict != Verdict::Adequate && report.bcr < Some(0.8), "{report}");
    }
}
