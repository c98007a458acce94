//! GitHub-flavoured Markdown, for a step summary or a pull request's comment.

use super::content::{self, CAVEAT, FIGURES};
use crate::gate::{Summary, TestId, TestResult};
use crate::terminal;
use pac_engine::text::{counted, printable};

/// At most `limit` bytes. Whole pieces are dropped from the end, where the passes are.
pub fn render(summary: &Summary, limit: usize) -> String {
    const ROOM_FOR_APOLOGY: usize = 128;
    let (passes, failures): (Vec<_>, Vec<_>) = summary.results.iter().partition(|r| r.passed());
    let mut pieces = vec![
        format!("## Test adequacy\n\n{CAVEAT}\n\n"),
        format!("**{}**\n\n", prose(&summary.headline())),
    ];
    for (kind, lines) in [("Problem", &summary.problems), ("Note", &summary.notes)] {
        pieces.extend(lines.iter().map(|line| format!("**{kind}:** {}\n\n", prose(line))));
    }
    pieces.extend(failures.into_iter().map(section));
    pieces.extend(passes.iter().filter_map(|it| {
        let unreached = it.code.as_ref()?.describe_unreached()?;
        Some(format!("\n**Never ran** in {}: {}\n", literal(&it.report.name), prose(&unreached)))
    }));
    pieces.push(format!(
        "\n| result | test | target | {} |\n|---|---|---|{}\n",
        FIGURES.join(" | "),
        "--:|".repeat(FIGURES.len())
    ));
    pieces.extend(summary.results.iter().map(|result| {
        let mark = if result.passed() { "✅" } else { "❌" };
        let mut status = format!("{mark} {}", content::standing(result));
        status
            .extend(content::despite_score(result).map(|reason| format!("; {}", literal(&reason))));
        row(&status, &result.id(), content::figures(result))
    }));
    pieces.extend(summary.ignored.iter().map(|test| row("ignored", test, Default::default())));
    pieces.extend(content::claims(summary).iter().map(|line| format!("\n{line}\n")));
    pieces.extend(content::aggregates(summary).iter().map(|line| format!("\n{}\n", literal(line))));
    pieces.extend(passes.into_iter().map(section));

    let mut text = String::new();
    for (done, piece) in pieces.iter().enumerate() {
        let piece = &terminal::defused(piece);
        if text.len() + piece.len() + ROOM_FOR_APOLOGY > limit {
            let rest = counted(pieces.len() - done, "more part");
            return text + &format!("\n{rest} did not fit; `--markdown FILE` writes them all.\n");
        }
        text += piece;
    }
    text
}

fn row(status: &str, test: &TestId, figures: [String; FIGURES.len()]) -> String {
    let target = literal(&format!("{} {}", test.package, test.target));
    format!("| {status} | {} | {target} | {} |\n", literal(&test.name), figures.join(" | "))
}

fn section(result: &TestResult) -> String {
    let text = content::plain(result);
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let name = crate::diagram::escape(&result.id().to_string());
    let open = if result.passed() { "" } else { " open" };
    format!(
        "\n<details{open}><summary>{}: <code>{name}</code></summary>\n\n{fence}text\n{text}\n{fence}\n\n</details>\n",
        content::standing(result)
    )
}

/// A message whose own backticks quote names. They stay code spans, in which GitHub links no
/// `@name` or address, unless a name's backticks make the pairing unclear.
fn prose(text: &str) -> String {
    let text = printable(text);
    let parts: Vec<&str> = text.split('`').collect();
    if parts.len().is_multiple_of(2) || text.contains("``") {
        return literal(&text);
    }
    let part = |(place, part): (usize, &&str)| match place % 2 {
        0 => literal(part),
        _ => format!("`{part}`"),
    };
    let joined: String = parts.iter().enumerate().map(part).collect();
    if joined.contains("``") { literal(&text) } else { joined }
}

/// Inline text with no meaning as markup. It must not start a line.
fn literal(text: &str) -> String {
    let escape = |c: char| {
        let is_markup = c.is_ascii_punctuation() && !" ,;-/'\"%=?".contains(c);
        is_markup.then_some('\\').into_iter().chain([c])
    };
    // GitHub makes an emoji of `:door:` whether it is escaped or not, but not in a code span.
    let word = |word: &str| match word.matches(':').count() > 1 && !word.contains(['`', '|', '\\'])
    {
        true => format!("`{word}`"),
        false => word.chars().flat_map(escape).collect(),
    };
    printable(text).split(' ').map(word).collect::<Vec<_>>().join(" ")
}
