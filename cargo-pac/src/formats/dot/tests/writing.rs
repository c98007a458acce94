use super::{file, parsed, write};
use pac_engine::model::{
    Form, Label, Machine, Model, Outcome, Reply, StateId, Transition, Vocabulary,
};
use pac_engine::random::Random;

fn awkward_text(random: &mut Random) -> String {
    let pieces: Vec<&str> =
        "a,ok,/,\",\\,|,<,>,\n,\r,\t,\0, ,\u{a0},é,😀,&,;,&amp;,&empty;,&#47;,: ,\
                             ->,{,},__start0 ->,doublecircle,label="
            .split(',')
            .collect();
    (0..random.below(4)).map(|_| *random.pick(&pieces).unwrap()).collect()
}

fn any_label(random: &mut Random, vocabulary: &mut Vocabulary) -> Label {
    if random.one_in(6) {
        return Label::UNKNOWN;
    }
    let outcome = *random.pick(&[Outcome::Ok, Outcome::Refused, Outcome::Skipped]).unwrap();
    let reply = Reply::new(outcome).with_output(awkward_text(random));
    vocabulary.label(&reply.ending(random.one_in(4)))
}

fn any_model(random: &mut Random) -> Model {
    let form = if random.one_in(2) { Form::Steps } else { Form::Sequences };
    let mut vocabulary =
        Vocabulary::with_actions((0..random.below(5)).map(|_| awkward_text(random)));
    let mut machine = Machine::new(form, random.between(1, 5), vocabulary.actions().len());
    let all_ok = random.one_in(5);
    let mut label =
        |random: &mut _| if all_ok { Label::OK } else { any_label(random, &mut vocabulary) };
    for state in machine.states().filter(|_| form.labels_states()) {
        machine.set_verdict(state, label(random));
    }
    for state in machine.states() {
        for symbol in machine.symbols() {
            let target = StateId::new(random.below(machine.state_count()));
            let target = if random.one_in(6) { StateId::DEAD } else { target };
            let label = if !form.labels_states() { label(random) } else { machine.verdict(target) };
            machine.set(state, symbol, Transition { target, label });
        }
    }
    Model::new(&machine, &vocabulary)
}

#[test]
fn any_model_reads_back_with_its_form_actions_and_behaviour() {
    let mut random = Random::new(1);
    for _ in 0..1_000 {
        let model = any_model(&mut random);
        let text = write(&model);
        let read = parsed(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(read.machine.form(), model.machine.form(), "{text}");
        assert_eq!(read.vocabulary.actions(), model.vocabulary.actions(), "{text}");
        assert_eq!(read.differences(&model, 1), [], "{text}");
    }
}

#[test]
fn a_mealy_machine_is_written_with_plain_labels() {
    let model = parsed(&file(r#"a -> b [label="x(1, 2) / A & B / C"]"#)).unwrap();
    let expected = r#"strict digraph model {
  __start0 [label="", shape=none, pac_form=steps, pac_actions="x(1, 2)"];
  s0 [label="s0", shape=circle];
  s1 [label="s1", shape=circle];
  __start0 -> s0;
  s0 -> s1 [label="x(1, 2)/A & B / C"];
}
"#;
    assert_eq!(write(&model), expected);
}

#[test]
fn parallel_transitions_are_drawn_as_one_edge_and_keep_a_line_each() {
    let model = parsed(&file(r#"a -> a [label="x/1"]; a -> a [label="y/2"]"#)).unwrap();
    let text = write(&model);
    let (first, last) = (r#"  s0 -> s0 [label="x/1"];"#, r#"[label="y/2", label="x/1\ny/2"];"#);
    assert!(text.contains(first) && text.contains(last), "{text}");
    // As Graphviz would write it back.
    assert_eq!(parsed(&text.replace(first, "")).unwrap(), model);
}

#[test]
fn an_acceptor_is_written_as_an_acceptor() {
    let text = write(&parsed(&file("a -> b [label=x]")).unwrap());
    assert!(text.contains(r#"s1 [label="s1", shape=doublecircle];"#), "{text}");
    assert!(text.contains(r#"s0 -> s1 [label="x"];"#), "{text}");
}

#[test]
fn long_text_is_written_in_pieces_that_graphviz_takes() {
    let output = "\\".repeat(20_000);
    let model = parsed(&file(&format!("a -> a [label=\"xy/{output}\"]"))).unwrap();
    let text = write(&model);
    assert!(text.split('"').all(|piece| piece.len() < 16_384));
    assert_eq!(parsed(&text).unwrap(), model);
}
