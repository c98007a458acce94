//! The words in a diagram: short ones in sight, whole ones on hover.

use super::bundle::{Bundle, Destination};
use super::scene::{Card, Scene};
use pac_engine::model::{Model, StateId, Symbol, Transition};
use pac_engine::text::{counted, printable, sequence};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

const NAME_COLUMNS: usize = 22;
const MOST_LABEL_LINES: usize = 3;
const MOST_CARD_LINES: usize = 6;

/// The width in pixels of `text` in the diagram's 12-pixel monospace font.
pub fn width(text: &str) -> f64 {
    text.width() as f64 * 7.25
}

fn shortened(text: &str) -> String {
    let text = printable(text);
    if text.width() <= NAME_COLUMNS {
        return text.into_owned();
    }
    let mut columns = 0;
    let fits = |c: &char| {
        columns += c.width().unwrap_or(0).max(1);
        columns < NAME_COLUMNS
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// The state's number, which lines on other cards refer to, and its name. A long name such as
/// "after A, B, C" is cut to its last step, since the arrows show the rest.
pub fn heading(card: &Card) -> String {
    let name = match card.name.as_deref() {
        None if card.state == StateId::START => "start".to_owned(),
        None => return card.state.0.to_string(),
        Some(name) => match name.strip_prefix("after ").filter(|_| name.width() > NAME_COLUMNS) {
            Some(way) => {
                let way = way.rsplit_once(" (state ").map_or(way, |(way, _)| way);
                let is_whole = |step: &str| step.matches('(').count() == step.matches(')').count();
                let last = way.rsplit_once(", ").map(|it| it.1).filter(|it| is_whole(it));
                format!("… {}", last.unwrap_or(way))
            }
            None => name.to_owned(),
        },
    };
    format!("{} {}", card.state.0, shortened(&name))
}

/// The lines beside an arrow.
pub fn label(model: &Model, bundle: &Bundle) -> Vec<String> {
    let count = bundle.symbols.len();
    let named = if count > MOST_LABEL_LINES { MOST_LABEL_LINES - 1 } else { count };
    let names = bundle.symbols[..named].iter().map(|&s| shortened(model.vocabulary.name(s)));
    names.chain((named < count).then(|| format!("+{} more", count - named))).collect()
}

/// The lines of a card under its heading, each with its bundle. Marked lines are never left out.
pub fn card_lines<'c>(model: &Model, card: &'c Card) -> Vec<(String, Option<&'c Bundle>)> {
    let marked = card.lines.iter().filter(|bundle| bundle.highlight.is_marked()).count();
    let mut room = MOST_CARD_LINES.saturating_sub(marked);
    let mut lines = Vec::new();
    let mut hidden = 0;
    for bundle in &card.lines {
        if bundle.highlight.is_marked() || room > 0 {
            room -= usize::from(!bundle.highlight.is_marked());
            lines.push((card_line(model, bundle), Some(bundle)));
        } else {
            hidden += bundle.symbols.len();
        }
    }
    lines.extend((hidden > 0).then(|| (format!("+{hidden} more"), None)));
    lines
}

fn card_line(model: &Model, bundle: &Bundle) -> String {
    let names: Vec<&str> = bundle.symbols.iter().map(|&s| model.vocabulary.name(s)).collect();
    let all = names.join(", ");
    let actions = match names.len() {
        count if count > 1 && all.width() > NAME_COLUMNS => counted(count, "action"),
        _ => shortened(&all),
    };
    match bundle.to {
        Destination::Other(target) => format!("{actions} → {}", target.0),
        _ if bundle.fails => format!("× {actions}"),
        Destination::Same => format!("↻ {actions}"),
        Destination::Nowhere => format!("■ {actions}"),
    }
}

/// "ok: Banner → 3".
fn effect(model: &Model, state: StateId, symbol: Symbol) -> String {
    let step = model.machine.step(state, symbol);
    if step == Transition::UNKNOWN {
        return "not observed".to_owned();
    }
    let reply = model.reply(state, symbol).map_or("unknown".to_owned(), |reply| reply.to_string());
    let is_dfa = model.machine.form().labels_states();
    match step.target {
        StateId::DEAD => format!("{reply}, ends"),
        target if target == state => reply,
        target if is_dfa && !step.label.is_ok() && model.machine.is_trap(target) => {
            format!("{reply} for good")
        }
        target => format!("{reply} → {}", target.0),
    }
}

/// What `symbols` do in `state`, a line for each effect, successes first.
pub fn effects(model: &Model, state: StateId, symbols: &[Symbol]) -> Vec<String> {
    let mut symbols = symbols.to_vec();
    symbols.sort_by_key(|&symbol| !model.machine.step(state, symbol).label.is_ok());
    let mut groups: Vec<(String, Vec<&str>)> = Vec::new();
    for symbol in symbols {
        let (effect, name) = (effect(model, state, symbol), model.vocabulary.name(symbol));
        match groups.iter_mut().find(|(known, _)| *known == effect) {
            Some((_, names)) => names.push(name),
            None => groups.push((effect, vec![name])),
        }
    }
    groups.iter().map(|(effect, names)| format!("{} — {effect}", names.join(", "))).collect()
}

/// All about the card at `place`: how to get there, and what each action does.
pub fn description(scene: &Scene, place: usize) -> Vec<String> {
    const LONGEST_WAY_SHOWN: usize = 16;
    let (model, state) = (scene.model, scene.cards[place].state);
    let mut way = Vec::new();
    let mut at = place;
    // Arrows are in the order of their sources, so the first one into a card is the tree's.
    while let Some(arrow) = scene.arrows.iter().find(|arrow| at > 0 && arrow.to == at) {
        way.insert(0, model.vocabulary.name(arrow.bundle.symbols[0]));
        at = if way.len() > LONGEST_WAY_SHOWN { 0 } else { arrow.from };
    }
    let name =
        scene.cards[place].name.as_ref().filter(|it| *it != "start" && !it.starts_with("after "));
    let name = name.map_or(String::new(), |name| format!(": {}", printable(name)));
    let heading = match way.len() {
        0 => format!("State {}{name}, the start", state.0),
        1..=LONGEST_WAY_SHOWN => format!("State {}{name}, after {}", state.0, sequence(&way)),
        _ => format!("State {}{name}", state.0),
    };
    let symbols: Vec<Symbol> = model.machine.symbols().collect();
    [vec![heading], effects(model, state, &symbols)].concat()
}

/// A class and a phrase for each convention that this scene uses.
pub fn legend(scene: &Scene) -> Vec<(&'static str, String)> {
    let on_a_card = |test: fn(&Bundle) -> bool| scene.cards.iter().flat_map(|c| &c.lines).any(test);
    let is_other = |bundle: &Bundle| matches!(bundle.to, Destination::Other(_));
    let is_untested = scene.bundles().any(|b| b.highlight.is_untested)
        || scene.cards.iter().any(|card| card.highlight.is_untested);
    let entries = [
        (scene.model.machine.form().labels_states(), "", "double border: accepting"),
        (on_a_card(|b| b.to == Destination::Same && !b.fails), "", "↻ stays"),
        (on_a_card(is_other), "", "→ 3: goes to state 3"),
        (on_a_card(|b| b.to == Destination::Nowhere && !b.fails), "", "■ ends"),
        (scene.bundles().any(|b| b.fails && !is_other(b)), "", "× not ok"),
        (scene.bundles().any(|b| b.fails && is_other(b)), "fails", "italic: not ok, yet moves"),
        (scene.bundles().any(|b| !b.highlight.witnesses.is_empty()), "witness", "━ witness"),
        (scene.bundles().any(|b| b.highlight.is_last), "witness last", "━ its last step"),
        (is_untested, "untested", "━ untested"),
    ];
    let used = entries.into_iter().filter(|entry| entry.0);
    let mut legend: Vec<_> = used.map(|(_, class, text)| (class, text.to_owned())).collect();
    if scene.left_out > 0 {
        legend.push(("last", format!("{} not drawn", counted(scene.left_out, "more state"))));
    }
    legend
}
