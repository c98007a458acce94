use crate::assess::KETTLE;
use crate::project::{Output, Project};
use pac_engine::text::printable;
use pulldown_cmark::{Event, Options, Parser, Tag};

const HOSTILE: &str = "</title><script>window.hacked=1</script><img src=x> \"q\" 'r' &amp; 100%0A\
    \n::error::boom\r\n##[error]boom | `a` ``` *b* [c](d) ]]> \u{1b}[31m\0\u{202e}\u{ffff} é状態";

/// One test that passes and one that panics, with [`HOSTILE`] as action, output and message.
pub fn hostile_project(name: &str) -> Project {
    let drivers = format!(
        r#"
        const TEXT: &str = {HOSTILE:?};
        #[derive(Clone, Copy)]
        struct Named(&'static str);
        impl std::fmt::Debug for Named {{
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {{ f.write_str(self.0) }}
        }}
        #[pac_adequate(actions = [Named(TEXT), Named("<b>`")], observe = debug)]
        fn toggle(on: &mut bool, op: Named) -> Result<Named, Named> {{
            if *on == (op.0 == TEXT) {{ return Err(op) }}
            *on = !*on;
            Ok(op)
        }}
        #[pac_adequate(actions = [Named(TEXT), Named("<b>`")])]
        fn explodes(count: &mut u8, op: Named) {{
            *count += u8::from(op.0 == TEXT);
            assert!(*count < 2, "{{TEXT}}");
        }}"#
    );
    Project::with_drivers(name, &drivers)
}

fn assert_no_stray_command(log: &str) {
    assert!(!log.contains("##["), "{log}");
    assert!(!log.contains(|c: char| c.is_control() && c != '\n'), "{log}");
    assert!(!log.lines().any(|line| line.trim_start().starts_with("::error::")), "{log}");
}

#[test]
fn hostile_names_and_outputs_stay_text_in_every_format() {
    let project = hostile_project("hostile-reports");
    let files = ["--junit", "r.xml", "--html", "r.html", "--markdown", "r.md"];
    let mut command = project.pac_command();
    command.args(["--format", "github"]).args(files).env("GITHUB_STEP_SUMMARY", "step.md");
    project.write("step.md", "earlier\n");
    let log = Output::of(&mut command).exits(1).stdout;
    let [junit, html, markdown] = ["r.xml", "r.html", "r.md"].map(|file| project.read(file));
    for text in [&log, &junit, &html, &markdown] {
        assert_no_stray_command(text);
        assert!(text.contains("é状態"));
    }
    let shown = printable(HOSTILE).replace('\u{ffff}', r"\u{ffff}");

    let commands: Vec<&str> = log.lines().filter(|line| line.starts_with("::")).collect();
    assert!(commands[0].starts_with("::error title=cargo pac::failed: `explodes` has"), "{log}");
    assert!(commands[1].contains(",file=tests/door.rs,line=") && commands[1].contains("100%250A"));

    let xml = roxmltree::Document::parse(&junit).unwrap();
    let failure = xml.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert!(failure.attribute("message").unwrap().contains(&shown));
    assert_eq!(xml.descendants().filter(|node| node.has_tag_name("testcase")).count(), 2);

    assert_eq!((html.matches("<script").count(), html.matches("<img").count()), (1, 0));
    let diagram = &html[html.rfind("<svg xmlns").unwrap()..];
    let diagram = roxmltree::Document::parse(&diagram[..diagram.find("</svg>").unwrap() + 6]);
    let whole = format!("{shown} — ok: {shown} → 1");
    assert!(diagram.unwrap().descendants().any(|node| node.text() == Some(&whole)));

    assert_eq!(project.read("step.md"), format!("earlier\n\n{markdown}"));
    for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Html(tags) => assert!(tags.contains("details"), "{tags}"),
            Event::InlineHtml(_) | Event::Start(Tag::Link { .. } | Tag::Emphasis) => {
                panic!("{event:?} in {markdown}")
            }
            _ => {}
        }
    }

    assert_no_stray_command(&project.pac(&[]).exits(1).stdout);
    let json = project.pac(&["--format", "json"]).exits(1);
    assert_no_stray_command(&json.stdout);
    assert_eq!(json.json()["results"][0]["witness"][0], HOSTILE);
}

#[test]
fn every_format_gives_the_facts_and_says_that_a_pass_is_not_correctness() {
    let folder = Project::empty().file("kettle.dot", KETTLE);
    for format in ["human", "junit", "github", "markdown", "html"] {
        let output = folder.pac(&["assess", "--model", "kettle.dot", "--format", format]);
        output.exits(0).prints("a model with no states scores").prints("not that it is correct");
    }
}

#[test]
fn a_report_overwrites_no_input_and_an_unwritable_one_spares_the_rest() {
    let folder = Project::empty().file("kettle.dot", KETTLE);
    let assess =
        |flags: &[&str]| folder.pac(&[&["assess", "--model", "kettle.dot"], flags].concat());
    assess(&["--html", "kettle.dot"]).exits(2).complains("named twice");
    assess(&["--junit", "kettle.dot/r.xml", "--html", "new/r.html"]).exits(2).complains("r.xml");
    assert!(folder.read("new/r.html").contains("data-state"));
}
