use super::dialect::ColumnFlags;
use super::*;
use pac_engine::model::Label;
use pac_engine::random::Random;

const ABBADINGO: &str = "3 2\n1 2 a b\n0 1 b\n1 0\n";
const STAMINA: &str = "+ a b\n- b\n+\n";
const WHOLE: &str = "{\"actions\": [\"a\", \"b\"], \"accepted\": true}\n{\"actions\": [\"b\"], \"accepted\": false}\n{\"actions\": [], \"accepted\": true}\n";
const STEPS: &str = "{\"actions\": [\"a\", \"b\"], \"outcomes\": [\"ok\", \"ok\"]}\n{\"actions\": [\"b\", \"a\"], \"outcomes\": [\"refused\"]}\n";
const CSV: &str = "trace id,action,outcome\n1,a,ok\n2,b,refused\n1,b,ok\n";

pub(super) fn traces(bytes: impl AsRef<[u8]>) -> Result<Vec<String>, String> {
    read_with(bytes, &ColumnFlags::default()).map(|(traces, _)| traces)
}

/// Gives the traces in the order of the tree, where each comes after its prefixes.
pub(super) fn read_with(
    bytes: impl AsRef<[u8]>,
    columns: &ColumnFlags,
) -> Result<(Vec<String>, Remarks), String> {
    let dialect = Dialect { input_format: None, columns: columns.clone() };
    let mut vocabulary = Vocabulary::default();
    let (sample, remarks) = parse(&mut bytes.as_ref(), Path::new("f"), &dialect, &mut vocabulary)
        .map_err(|error| error.to_string())?;
    let replies = |labels: &[Label]| {
        labels
            .iter()
            .filter_map(|&label| vocabulary.reply(label))
            .map(|reply| reply.to_string())
            .collect::<Vec<_>>()
    };
    Ok((
        sample
            .cases_with_repeats()
            .map(|case| {
                format!(
                    "{} = {}",
                    vocabulary.names(&case.word).join(" "),
                    replies(&case.answer).join(" ")
                )
            })
            .collect(),
        remarks,
    ))
}

#[test]
fn each_format_gives_the_same_traces() {
    for text in [ABBADINGO, STAMINA, WHOLE, "4 2:0\n1 2:x a:0.5/d b/c\n-1 1 a:0.5/d\n0 1 b/c\n1 0"]
    {
        assert_eq!(traces(text).unwrap(), [" = ok", "a b = ok", "b = refused"], "{text}");
    }
    let titled = "Export of Monday\n\nid;Outcome;Case ID;Activity\n7;TRUE;x;a\n;;;\n8;Error;y;\"b\"\n9;ok;x; b \n";
    for text in [STEPS, CSV, "1\ta\tok\n1\tb\tok\n2\tb\trefused", titled] {
        assert_eq!(traces(text).unwrap(), ["a b = ok ok", "b = refused"], "{text}");
    }
}

#[test]
fn symbols_with_colons_and_slashes_are_not_merged_in_silence() {
    assert_eq!(
        traces("1 4\n1 4 /a /b http:get http:put").unwrap(),
        ["/a /b http:get http:put = ok"]
    );
    let merged = "1 2\n1 2 api/a api/b";
    assert!(traces(merged).unwrap_err().contains("`api/a`, `api/b` are taken for one action"));
    let guessing = ColumnFlags { accept_guesses: true, ..ColumnFlags::default() };
    assert_eq!(read_with(merged, &guessing).unwrap().0, ["api api = ok"]);
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    for text in [ABBADINGO, STAMINA, WHOLE, STEPS, CSV] {
        let clean = traces(text);
        assert_eq!(traces(format!("\u{feff}\r\n{}", text.replace('\n', " \r\n\r\n"))), clean);
        assert_eq!(traces(text.replace('\n', "\r").trim_end()), clean);
        assert_eq!(traces(text.replace(' ', "\t").replace("trace\tid", "trace id")), clean);
        assert_eq!(
            traces(
                format!("\u{feff}{text}")
                    .encode_utf16()
                    .flat_map(u16::to_le_bytes)
                    .collect::<Vec<u8>>()
            ),
            clean
        );
    }
}

#[test]
fn joined_exports_bring_no_step_named_for_a_column() {
    let export = |id: usize| format!("\u{feff}\"case\",\"action\"\r\n{id},a\r\n{id},b\r\n");
    assert_eq!(traces(export(1) + &export(2)).unwrap(), ["a b = ok ok"; 2]);
}

#[test]
fn an_error_gives_the_file_the_line_and_the_cause() {
    for (text, error) in [
        ("+ a b c\n+ a\n\n- a\n", "f:4: this contradicts line 2: `a` is refused here and ok there"),
        (
            "id,action,outcome\n1,a,ok\n2,a,ok\n1,b,ok\n\n2,b,refused\n",
            "f:6: this contradicts line 4: `a, b` is refused",
        ),
        ("2 2\n1 3 0 1\n", "f:2: the length is given as 3, but 2 symbols follow"),
        ("1 2\nyes 1 0\n", "f:2: the label must be 1, 0"),
        ("1 1 0\n", "f:1: expected the header"),
        ("1 2\n-1 1 0\n", "f: none of its sequences has a label"),
        ("+ a\n+a\n", "f:2: expected `+`"),
        ("{\"actions\": [\"a\"]}", "f:1: there is neither `outcomes` nor `accepted`"),
        ("{\"actions\": [\"a\"], \"outcomes\": [\"fine\"]}", "f:1: unknown variant `fine`"),
        (&format!("{WHOLE}{STEPS}"), "f:4: one of this line and line 1 judges each step"),
        ("id,action,outcome\n1,a,0\n", "f:2: the outcome `0` could be"),
        ("id,action,outcome\n1,Send(1,2),ok\n", "f:2: this row has 4 cells"),
        ("hello\n", "f:1: this is in no known format"),
        (" \n", "f: there is no trace in it"),
    ] {
        let got = traces(text).unwrap_err();
        assert!(got.starts_with(error), "{got}");
    }
    assert!(traces(b"+ a\n+ caf\xe9\n").unwrap_err().starts_with("f:2: this is not UTF-8"));
}

#[test]
fn a_damaged_file_is_read_or_refused_with_its_name() {
    const PIECES: [&str; 14] = [
        "\n",
        "\r",
        " ",
        ",",
        "\"",
        ":",
        "/",
        "-1",
        "99999999999999999999",
        "é",
        "\u{feff}",
        "[",
        "null",
        "\0",
    ];
    let mut random = Random::new(1);
    for round in 0..20_000 {
        let mut bytes = [ABBADINGO, STAMINA, WHOLE, STEPS, CSV][round % 5].as_bytes().to_vec();
        for _ in 0..random.between(1, 3) {
            let start = random.below(bytes.len() + 1);
            let end = (start + random.below(6)).min(bytes.len());
            bytes.splice(
                start..end,
                PIECES[random.below(PIECES.len())].bytes().skip(random.below(8) / 7),
            );
        }
        assert!(
            traces(&bytes)
                .map_or_else(|error| error.starts_with("f:"), |traces| !traces.is_empty()),
            "{bytes:?}"
        );
    }
}

#[test]
fn a_file_that_is_large_enough_to_be_sorted_loses_no_trace_and_no_line() {
    let mut random = Random::new(1);
    let row = |step: usize| format!("{},{},ok\n", step / 20, random.below(9));
    let text: String = (0..100_000).map(row).collect();
    let read = |text: &str| {
        let vocabulary = &mut Vocabulary::default();
        let read = parse(&mut text.as_bytes(), Path::new("f"), &Dialect::default(), vocabulary);
        read.map(|(sample, _)| sample.cases().map(|(case, _)| case.word.len()).sum::<usize>())
    };
    assert_eq!(read(&text).unwrap(), 100_000);
    let error = read(&format!("{text}x,new,ok\ny,new,refused\n")).unwrap_err().to_string();
    assert!(error.starts_with("f:100002: this contradicts line 100001"), "{error}");
}
