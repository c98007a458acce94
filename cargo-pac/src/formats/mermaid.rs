//! A model as a Mermaid flowchart, which GitHub and GitLab draw inside Markdown.

use pac_engine::model::{Model, StateId};
use pac_runtime::Outcome;
use std::collections::BTreeMap;

/// Mermaid's default `maxEdges` and `maxTextSize`, which a diagram can't raise for itself.
const MOST_EDGES: usize = 500;
const MOST_CHARACTERS: usize = 50_000;

/// Mermaid's entity codes, for everything that its syntax, HTML or Markdown might act on.
fn escape(text: &str) -> String {
    // An arrow with a blank label does not parse.
    let text = if text.trim().is_empty() { &format!("\"{text}\"") } else { text };
    let code = |c: char| match c.is_alphanumeric() || c == ' ' {
        true => c.to_string(),
        false => format!("#{};", u32::from(c)),
    };
    // Any line with `direction LR` in it is taken for that statement.
    String::from_iter(text.chars().map(code)).replace("direction ", "direction#32;")
}

/// Parallel steps share an arrow. Refusals that change nothing, and a DFA's sink, are left out.
pub fn write(model: &Model) -> String {
    let machine = &model.machine;
    let sink = machine.implied_sink();
    let mut lines = vec!["flowchart LR".to_owned(), "  start([start]) --> s0".to_owned()];
    for state in machine.states().filter(|&state| Some(state) != sink) {
        let number = state.0;
        lines.push(if machine.verdict(state).is_ok() {
            format!("  s{number}((({number})))")
        } else {
            format!("  s{number}(({number}))")
        });
        let mut arrows: BTreeMap<StateId, Vec<String>> = BTreeMap::new();
        for symbol in machine.symbols() {
            let (target, name) =
                (machine.step(state, symbol).target, model.vocabulary.name(symbol));
            let stays = [state, StateId::DEAD].contains(&target);
            let reply = model.reply(state, symbol).filter(|_| !machine.form().labels_states());
            let text = match reply.as_ref().map(|it| (it, it.outcome(), it.output())) {
                None if target == StateId::DEAD || Some(target) == sink => continue,
                None | Some((_, Outcome::Ok, None)) => name.to_owned(),
                Some((_, _, None)) if stays => continue,
                Some((reply, ..)) => format!("{name} / {reply}"),
            };
            arrows.entry(target).or_default().push(escape(&text));
        }
        for (target, texts) in arrows {
            let target = match target {
                StateId::DEAD => "stop([stop])".to_owned(),
                StateId(target) => format!("s{target}"),
            };
            lines.push(format!("  s{number} -->|\"{}\"| {target}", texts.join("<br>")));
        }
    }
    lines.join("\n") + "\n"
}

/// Why Mermaid will refuse what [`write`] gave, if it will.
pub fn excess(chart: &str) -> Option<String> {
    let (edges, characters) = (chart.matches(" -->").count(), chart.encode_utf16().count());
    (edges > MOST_EDGES || characters > MOST_CHARACTERS).then(|| format!(
        "Mermaid draws at most {MOST_EDGES} edges and {MOST_CHARACTERS} characters, and this has {edges} and {characters}; use .svg or .dot"
    ))
}

#[cfg(test)]
mod tests {
    use crate::formats::dot;

    #[test]
    fn a_blank_name_is_shown_in_quotes() {
        assert_eq!(["", " "].map(super::escape), ["#34;#34;", "#34; #34;"]);
    }

    #[test]
    fn a_name_is_no_statement() {
        assert_eq!(super::escape("set direction LR"), "set direction#32;LR");
    }

    #[test]
    fn the_edge_from_the_start_counts_towards_the_limit() {
        let excess = |states: usize| {
            let edges: String =
                (0..states).map(|it| format!("{it} -> {} [label=x];", it + 1)).collect();
            let model = dot::parse(&format!("digraph {{ __start0 -> 0; {edges} }}"), "f".as_ref());
            super::excess(&super::write(&model.unwrap()))
        };
        assert_eq!(excess(499), None);
        assert!(excess(500).unwrap().contains("this has 501"));
    }

    #[test]
    fn parallel_steps_share_an_arrow_and_names_stay_text() {
        let text = r#"digraph { __start0 -> a; a -> b [label="x"]; a -> b [label="\"|<y>"]; }"#;
        let drawn = super::write(&dot::parse(text, "f".as_ref()).unwrap());
        assert!(
            drawn.contains("s0 -->|\"x<br>#34;#124;#60;y#62;\"| s1\n")
                || drawn.contains("s0 -->|\"#34;#124;#60;y#62;<br>x\"| s1\n"),
            "{drawn}"
        );
    }
}
