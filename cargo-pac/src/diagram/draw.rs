//! A scene as SVG. It has no ids, so that any number of diagrams can share a page.

use super::bundle::{Bundle, Destination, Highlight};
use super::captions::{self, width};
use super::escape;
use super::layout::{Connector, Layout, Size};
use super::scene::{Arrow, Card, Scene};
use pac_engine::model::Model;
use pac_engine::text::counted;

const LINE: f64 = 15.0;
const HEADING: f64 = 26.0;
const PADDING: f64 = 8.0;
const MARGIN: f64 = 16.0;
const HEAD: f64 = 7.0;
const NARROWEST: f64 = 320.0;

pub fn draw(scene: &Scene, style: &str) -> String {
    let model = scene.model;
    let sizes: Vec<Size> = scene.cards.iter().map(|card| card_size(model, card)).collect();
    let edge = |arrow: &Arrow| {
        let text = text_size(captions::label(model, &arrow.bundle).iter());
        Connector {
            from: arrow.from,
            to: arrow.to,
            label: Size { width: text.width + 5.0, ..text },
        }
    };
    let layout = Layout::new(&sizes, &scene.arrows.iter().map(edge).collect::<Vec<_>>());
    let inner = layout.size.width.max(NARROWEST);
    let (legend, legend_height) = legend(scene, inner);
    let (width, height) = (inner + 2.0 * MARGIN, layout.size.height + legend_height + 2.0 * MARGIN);
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" class="pac-diagram" width="{width:.0}" height="{height:.0}" viewBox="0 0 {width:.0} {height:.0}" aria-label="Diagram of {}">{style}{legend}<g transform="translate({:.0} {:.0})">"#,
        counted(scene.cards.len(), "state"),
        (width - layout.size.width) / 2.0,
        MARGIN + legend_height,
    );
    for (arrow, route) in scene.arrows.iter().zip(&layout.routes) {
        svg += &draw_arrow(model, arrow, route, &layout);
    }
    for (place, &size) in sizes.iter().enumerate() {
        svg += &draw_card(scene, place, size, &layout);
    }
    svg + "</g></svg>\n"
}

fn text_size<'t>(lines: impl Iterator<Item = &'t String>) -> Size {
    lines.fold(Size::default(), |size, line| Size {
        width: size.width.max(width(line)),
        height: size.height + LINE,
    })
}

fn card_size(model: &Model, card: &Card) -> Size {
    let text = text_size(captions::card_lines(model, card).iter().map(|line| &line.0));
    Size {
        width: text.width.max(width(&captions::heading(card))).max(32.0) + 2.0 * PADDING,
        height: HEADING + text.height + if text.height > 0.0 { 3.0 } else { 0.0 },
    }
}

fn attributes(class: &str, highlight: &Highlight) -> String {
    let is_witness = !highlight.witnesses.is_empty();
    let flags = [
        (is_witness, " witness"),
        (highlight.is_last, " last"),
        (highlight.is_untested, " untested"),
    ];
    let classes: String = flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect();
    let numbers: String = highlight.witnesses.iter().map(|number| format!(" w{number}")).collect();
    format!(r#"class="{class}{classes}{numbers}""#)
}

fn bundle_attributes(class: &str, bundle: &Bundle) -> String {
    let class = format!("{class}{}", if bundle.fails { " fails" } else { "" });
    let common = attributes(&class, &bundle.highlight);
    match bundle.to {
        Destination::Other(to) => {
            format!(r#"{common} data-from="{}" data-to="{}""#, bundle.from.0, to.0)
        }
        _ => common,
    }
}

fn title(lines: &[String]) -> String {
    let lines: Vec<String> = lines.iter().map(|line| escape(line)).collect();
    format!("<title>{}</title>", lines.join("&#10;"))
}

fn draw_card(scene: &Scene, place: usize, size: Size, layout: &Layout) -> String {
    let (card, Size { width, height }) = (&scene.cards[place], size);
    let frame = |inset: f64| {
        let (width, height) = (width - 2.0 * inset, height - 2.0 * inset);
        format!(r#"<rect x="{inset}" y="{inset}" width="{width:.0}" height="{height:.0}" rx="8"/>"#)
    };
    let accepts = scene.model.machine.verdict(card.state).is_ok();
    let mut svg = format!(
        r#"<g {} data-state="{}" tabindex="0" transform="translate({:.0} {:.0})">{}{}{}<text class="name" x="{:.0}" y="17">{}</text>"#,
        attributes(if place == 0 { "state start" } else { "state" }, &card.highlight),
        card.state.0,
        layout.slots[place].x - width / 2.0,
        layout.top(place),
        title(&captions::description(scene, place)),
        frame(0.0),
        if accepts { frame(3.0) } else { String::new() },
        width / 2.0,
        escape(&captions::heading(card)),
    );
    for (row, (text, bundle)) in captions::card_lines(scene.model, card).iter().enumerate() {
        let attributes = bundle.map_or(r#"class="line""#.into(), |b| bundle_attributes("line", b));
        let y = HEADING + 8.0 + LINE * row as f64;
        svg += &format!(r#"<text {attributes} x="{PADDING}" y="{y}">{}</text>"#, escape(text));
    }
    svg + "</g>"
}

/// Straight down through each row, and an S between rows, so that it never touches a card.
fn draw_arrow(model: &Model, arrow: &Arrow, route: &[usize], layout: &Layout) -> String {
    let last = route.len() - 1;
    let (upper, lower) = (route[0], route[last]);
    let start = (layout.port(upper, route[1]), layout.top(upper) + layout.slots[upper].height);
    let end = (layout.port(lower, route[last - 1]), layout.top(lower));
    let is_down = arrow.to == lower;
    // The line stops where the head begins.
    let (first_y, last_y) = if is_down { (start.1, end.1 - HEAD) } else { (start.1 + HEAD, end.1) };
    let mut path = format!("M{:.0} {first_y:.0}", start.0);
    let (mut x, mut y) = (start.0, layout.band(upper).1.max(first_y));
    for &slot in &route[1..] {
        let (top, bottom) = layout.band(slot);
        let (next, top) =
            if slot == lower { (end.0, top.min(last_y)) } else { (layout.slots[slot].x, top) };
        let middle = (y + top) / 2.0;
        path += &format!("V{y:.0}C{x:.0} {middle:.0} {next:.0} {middle:.0} {next:.0} {top:.0}");
        (x, y) = (next, bottom);
    }
    let (tip, back) = if is_down { (end, -HEAD) } else { (start, HEAD) };
    let bundle = &arrow.bundle;
    let mut svg = format!(
        r#"<g {}>{}<path d="{path}V{last_y:.0}"/><path class="head" d="M{:.0} {:.0}l-4 {back}h8z"/>"#,
        bundle_attributes("arrow", bundle),
        title(&captions::effects(model, bundle.from, &bundle.symbols)),
        tip.0,
        tip.1,
    );
    for (row, text) in captions::label(model, bundle).iter().enumerate() {
        let x = layout.slots[route[1]].x + 5.0;
        let y = layout.top(route[1]) + 11.0 + LINE * row as f64;
        svg += &format!(r#"<text x="{x:.0}" y="{y:.0}">{}</text>"#, escape(text));
    }
    svg + "</g>"
}

/// The legend, wrapped to `room`, and its height.
fn legend(scene: &Scene, room: f64) -> (String, f64) {
    let (mut svg, mut x, mut y) = (String::new(), 0.0, 0.0);
    for (class, text) in captions::legend(scene) {
        if x > 0.0 && x + width(&text) > room {
            (x, y) = (0.0, y + LINE);
        }
        let (left, base) = (MARGIN + x, MARGIN + 6.0 + y);
        svg += &format!(r#"<text class="legend {class}" x="{left:.0}" y="{base}">{text}</text>"#);
        x += width(&text) + 20.0;
    }
    let height = if svg.is_empty() { 0.0 } else { y + LINE + PADDING };
    (svg, height)
}
