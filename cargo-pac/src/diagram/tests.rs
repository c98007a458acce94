use super::layout::{Connector, Layout, Size};
use super::scene::MOST_STATES;
use super::*;
use crate::formats::dot;
use pac_engine::model::{Form, Label, Machine, StateId, Symbol, Transition, Vocabulary};
use std::path::Path;

fn door() -> Model {
    let mut machine = Machine::new(Form::Steps, 2, 3);
    let mut set = |from, symbol, to, label| {
        machine.set(StateId(from), Symbol(symbol), Transition { target: StateId(to), label });
    };
    set(0, 0, 1, Label::OK);
    set(0, 1, 1, Label::OK);
    set(0, 2, 0, Label::REFUSED);
    set(1, 2, 0, Label::REFUSED);
    Model::new(&machine, &Vocabulary::with_actions(["Push", "Pull", "Shut"]))
}

fn witness(names: &[&str]) -> Marks {
    Marks { witnesses: vec![names.iter().map(|&name| name.into()).collect()], ..Marks::default() }
}

#[test]
fn parallel_steps_share_an_arrow_and_only_refusals_that_move_get_one() {
    let svg = inline_svg(&door(), &Marks::default());
    assert_eq!(svg.matches(r#"class="arrow""#).count(), 1);
    assert_eq!(svg.matches(r#"class="arrow fails" data-from="1""#).count(), 1);
    assert!(svg.contains("Shut — refused</title>") && svg.contains("Push, Pull — not observed"));
    assert!(!svg.contains("× Shut") && !svg.contains("untested"));
}

#[test]
fn a_witness_unfolds_its_refusal_and_stops_at_an_unknown_action() {
    assert!(inline_svg(&door(), &witness(&["Shut"])).contains("× Shut"));
    let svg = inline_svg(&door(), &witness(&["Pull", "Gone", "Shut"]));
    assert!(svg.contains(r#"w0" data-from="0" data-to="1"><title>Pull — ok"#));
    assert!(!svg.contains("last"));
}

#[test]
fn untested_parts_are_coloured_and_explained() {
    let marks = Marks {
        untested_states: [StateId(1)].into(),
        untested_transitions: [(StateId(0), Symbol(1))].into(),
        ..Marks::default()
    };
    let svg = inline_svg(&door(), &marks);
    for class in ["state", "arrow", "legend"] {
        assert_eq!(svg.matches(&format!(r#"class="{class} untested""#)).count(), 1, "{class}");
    }
}

#[test]
fn a_rejecting_sink_is_hidden() {
    let text = "digraph { __start0 -> a; a [shape=doublecircle]; a -> a [label=x];
        a -> sink [label=y]; sink -> sink [label=x]; sink -> sink [label=y] }";
    let svg = svg(&dot::parse(text, Path::new("a.dot")).unwrap());
    assert_eq!(svg.matches("data-state").count(), 1);
}

#[test]
fn a_model_past_the_limit_is_cut_and_says_so() {
    let states = MOST_STATES + 50;
    let mut machine = Machine::new(Form::Steps, states, 2);
    for state in machine.states() {
        for symbol in machine.symbols() {
            let target = StateId::new((2 * state.index() + 1 + symbol.index()) % states);
            machine.set(state, symbol, Transition { target, label: Label::OK });
        }
    }
    let model = Model::new(&machine, &Vocabulary::with_actions(["a", "b"]));
    let svg = svg(&model);
    assert_eq!(svg.matches("data-state").count(), MOST_STATES);
    assert!(svg.contains("50 more states not drawn"));
}

#[test]
fn nothing_in_a_row_overlaps() {
    let size = |n: usize| Size { width: 30.0 + (n * 37 % 90) as f64, height: 20.0 };
    for count in 2..14 {
        let pairs = (0..count).flat_map(|from| [1, 3, 7].map(|k| (from, (from * k + 1) % count)));
        let edge = |(from, to)| Connector { from, to, label: size(from + to) };
        let edges: Vec<Connector> = pairs.filter(|(from, to)| from != to).map(edge).collect();
        let layout = Layout::new(&(0..count).map(size).collect::<Vec<_>>(), &edges);
        for (place, a) in layout.slots.iter().enumerate() {
            for b in layout.slots[..place].iter().filter(|b| b.row == a.row) {
                assert!(a.x + a.right < b.x - b.left || b.x + b.right < a.x - a.left);
            }
        }
    }
}
