use super::{file, parsed, write};
use pac_engine::model::{Form, Label, Outcome, Reply, StateId, Symbol};
use pac_engine::random::Random;

const EVERY_CONSTRUCT: &str = r#"/* a gate */ DiGraph "g" {
# from a preprocessor
  rankdir = LR; graph [size="1,1"] // layout
  "__start0" -> -1.5
  subgraph cluster { edge [label="push" + " / " + "\"no\""]; -1.5:n -> é:p:sw -> c }
  { -1.5 é } -> c [color=red; weight=2][label="pa\
y/a/b"]
  c -> c [label=<x &amp; y | z&#124;<BR align="left"/><b>1</b> / &lt;2&gt;>]
}"#;

/// The replies to `actions`, separated by commas.
fn replies(text: &str, actions: &[&str]) -> String {
    let model = parsed(text).unwrap();
    let labels = model.machine.predict(&model.vocabulary.word(actions).unwrap());
    let reply = |label| model.vocabulary.reply(label).unwrap().to_string();
    labels.into_iter().map(reply).collect::<Vec<_>>().join(", ")
}

#[test]
fn the_whole_grammar_is_read() {
    assert_eq!(replies(EVERY_CONSTRUCT, &["push"; 3]), r#"ok: "no", ok: "no", refused"#);
    assert_eq!(
        replies(EVERY_CONSTRUCT, &["pay", "x & y", "z|"]),
        "ok: a/b, ok: 1 / <2>, ok: 1 / <2>"
    );
}

#[test]
fn a_file_saved_on_windows_reads_like_a_clean_one() {
    let saved = format!("\u{feff}{}", EVERY_CONSTRUCT.replace('\n', "\r\n"));
    let units = || saved.encode_utf16();
    let (little, big) = (units().flat_map(u16::to_le_bytes), units().flat_map(u16::to_be_bytes));
    for bytes in [saved.as_bytes().to_vec(), little.collect(), big.collect()] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        let model = crate::formats::dot::read(file.path()).unwrap();
        assert_eq!(model, parsed(EVERY_CONSTRUCT).unwrap());
    }
}

#[test]
fn plain_labels_keep_their_entities_bars_and_backslashes() {
    let model = parsed(&file(r#"a -> a [label=" |x&amp;\n| / y"]"#)).unwrap();
    assert_eq!(model.vocabulary.actions(), [r"|x&amp;\n|"]);
}

#[test]
fn each_row_or_line_of_an_html_label_can_be_a_transition() {
    let row = |input, output| format!("<tr><td>{input}</td><td>/</td><td>{output}</td></tr>");
    let table = format!("<table>\n{}\n{}\n</table>", row("x", 1), row("y", 2));
    for label in [&table, "x / 1<br/>y / 2<br/>"] {
        let text = file(&format!("a -> a [label=<{label}>]"));
        assert_eq!(replies(&text, &["x", "y"]), "ok: 1, ok: 2");
    }
}

#[test]
fn a_moore_step_has_the_output_of_its_target() {
    for (a, b) in [("{ a | off }", "{ b | on }"), ("a|off", "b|on"), ("0 / off", "1 / on")] {
        let text = file(&format!("a [label=\"{a}\"] b [label=\"{b}\"] a -> b -> a [label=x]"));
        assert_eq!(replies(&text, &["x", "x"]), "ok: on, ok: off");
    }
}

#[test]
fn a_missing_transition_refuses_and_ends() {
    for statements in
        ["a -> b [label=x]", "a -> b [label=\"x/1\"]", "a, b [shape=doublecircle] a -> b [label=x]"]
    {
        let model = parsed(&file(statements)).unwrap();
        assert_eq!(model.machine.form(), Form::Steps);
        assert_eq!(model.machine.step(StateId(1), Symbol(0)).target, StateId::DEAD);
        let refusal = Reply::new(Outcome::Refused).ending(true);
        assert_eq!(model.reply(StateId(1), Symbol(0)), Some(refusal));
    }
}

#[test]
fn a_partial_dfa_gets_one_rejecting_sink() {
    let partial = "node [shape=doublecircle] a -> b [label=x] b -> b [label=y]";
    for text in [file(partial), file(&format!("a -> trap [label=y] {partial}"))] {
        let machine = parsed(&text).unwrap().machine;
        assert_eq!((machine.form(), machine.state_count()), (Form::Sequences, 3));
        let sink = machine.rejecting_sink().unwrap();
        assert_eq!(machine.step(sink, Symbol(0)).target, sink);
        assert_eq!(machine.verdict(sink), Label::REFUSED);
        assert_eq!(replies(&text, &["x", "y"]), "ok");
        assert_eq!(replies(&text, &["x", "x"]), "refused");
    }
}

#[test]
fn a_repeated_edge_or_start_counts_once() {
    let edge = "a -> a [label=\"x/1\"]";
    let twice = parsed(&file(&format!("{edge} {edge} __start1 -> a")));
    assert_eq!(twice.unwrap(), parsed(&file(edge)).unwrap());
}

#[test]
fn a_hidden_node_or_an_attribute_can_mark_the_start() {
    for start in ["init [shape=point] init -> b", "b [initial=true]"] {
        let text = format!("digraph {{ a -> b [label=\"x/1\"] b -> a [label=\"x/2\"] {start} }}");
        assert_eq!(replies(&text, &["x"]), "ok: 2");
    }
}

#[test]
fn an_error_names_its_line_and_cause() {
    let many = |count, each: fn(usize) -> String| (0..count).map(each).collect::<String>();
    let nodes = |count| many(count, |n| format!("n{n} "));
    let loops = |count| many(count, |n| format!("a -> a [label={n}] "));
    let long = "x".repeat(30_000);
    for (text, line, cause) in [
        (file("a -> a [label=x]\na -> b [label=x]"), 3, "for `x` on lines 2 and 3"),
        (file("a -> a [label=\"x/1\"]\na -> a [label=\"x/2\"]"), 3, "not deterministic"),
        ("\ndigraph { a -> a [label=x] }".into(), 2, "no start state"),
        (file("__start0 -> b"), 2, "two start states: `a` on line 1, and `b` on line 2"),
        (file("a -> __start0 [label=x]"), 2, "only marks the start"),
        ("graph { a -- b }".into(), 1, "undirected"),
        (file("a -- b"), 2, "undirected"),
        (file("{ edge [label=x] }\na -> b"), 3, "from `a` to `b` has no label"),
        (file("a -> b [label=\"/1\"]"), 2, "no label that names an input"),
        (file("a -> a [label=x]\na -> a [label=\"y/1\"]"), 3, "mixed kinds"),
        (file("a [label=\"a|1\"]\na -> b [label=x]"), 3, "state `b` has none"),
        (file("a [shape=record label=\"a|1\"]\na -> a [label=\"x/1\"]"), 2, "mixed kinds"),
        (file("a -> a [label=\"x/fine\" pac_reply=ends]"), 2, "found `fine`"),
        (file("a -> a [label=x/1]"), 2, "quote a label"),
        (file("a [label=\"x]"), 2, "no closing `\"`"),
        (file("a [label=<x]"), 2, "no closing `>`"),
        (file("/* x"), 2, "no closing `*/`"),
        (file("") + "digraph {}", 3, "its one graph"),
        (file(""), 1, "no transitions"),
        (String::new(), 1, "expected `digraph`, found the end of the file"),
        (file(&"{".repeat(100_000)), 2, "limit of 64"),
        (file(&format!("{{{0}}} -> {{{0}}}", nodes(1_500))), 2, "limit of 2,000,000 edges"),
        (file(&format!("{{{0}}} -> {{{0}}} [label={long}]", nodes(100))), 2, "limit of 256 MiB"),
        (file(&loops(4_097)), 2, "limit of 4,096 actions"),
        (file(&(loops(4_000) + &nodes(4_000))), 1, "limit of 16,000,000"),
    ] {
        let error = parsed(&text).unwrap_err();
        assert!(error.starts_with(&format!("m.dot:{line}: ")) && error.contains(cause), "{error}");
    }
}

#[test]
fn a_damaged_file_is_refused_with_a_line_or_read_and_never_panics() {
    let moore = file("a [label=<{a|1}>] b [label=\"b/2\"] a -> b -> a [label=x]");
    let saved = write(&parsed(EVERY_CONSTRUCT).unwrap());
    let marks: Vec<char> = "\"\\<>{}[]&#;/|*+-=:,\n\0é".chars().collect();
    let (mut random, mut accepted) = (Random::new(1), 0);
    for sample in [EVERY_CONSTRUCT, &moore, &saved].into_iter().cycle().take(3_000) {
        let mut chars: Vec<char> = sample.chars().collect();
        for _ in 0..random.between(1, 3) {
            let at = random.below(chars.len());
            let cut = at..chars.len().min(at + random.below(4));
            let mark = random.pick(&marks).copied().filter(|_| !random.one_in(3));
            chars.splice(cut, mark);
        }
        let text = String::from_iter(chars);
        match parsed(&text) {
            Ok(model) => {
                accepted += 1;
                assert_eq!(parsed(&write(&model)).unwrap().differences(&model, 1), [], "{text}");
            }
            Err(error) => assert!(error.split(':').nth(1).unwrap().parse::<usize>().is_ok()),
        }
    }
    assert!((100..2_900).contains(&accepted), "{accepted}");
}

#[test]
fn a_strict_graph_keeps_the_last_of_parallel_edges_and_says_so() {
    let strict =
        format!("strict {}", file("a -> b [label=\"x/1\"]\na -> b [label=\"y/2\"]; a -> b"));
    let (model, warnings) = crate::formats::dot::parse_and_warn(&strict, "f".as_ref()).unwrap();
    assert_eq!(Ok(model), parsed(&file(r#"a -> b [label="y/2"]"#)));
    assert!(warnings[0].contains("on line 3 replaces that on line 2"));
}

#[test]
fn a_reopened_subgraph_has_its_defaults_and_its_members() {
    let reopened = r#"subgraph s { edge [label="x/1"]; b } subgraph s { a -> b }
        subgraph t { c } b -> subgraph t {} [label="y/2"]"#;
    assert_eq!(
        parsed(&file(reopened)),
        parsed(&file(r#"a -> b [label="x/1"]; b -> c [label="y/2"]"#))
    );
    let elsewhere =
        r#"edge [label="y/2"]; { subgraph s { edge [label="x/1"] } } subgraph s { a -> b }"#;
    assert_eq!(parsed(&file(elsewhere)), parsed(&file(r#"a -> b [label="y/2"]"#)));
}

#[test]
fn nodes_that_differ_only_in_unicode_form_get_a_warning() {
    let warnings = |other: &str| {
        let text = format!("digraph {{ __start0 -> caf\u{e9}; caf\u{e9} -> {other} [label=x]; }}");
        crate::formats::dot::parse_and_warn(&text, "f".as_ref()).unwrap().1
    };
    assert!(warnings("cafe\u{301}")[0].contains("only in Unicode form"));
    assert!(warnings("Caf\u{e9}").is_empty());
}
