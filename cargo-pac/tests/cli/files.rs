//! No command loses a file, and no file costs a verdict.
#![cfg(unix)]

use crate::assess::KETTLE;
use crate::project::{Output, Project};
use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};

const SUITE: &str = "{\"actions\": [\"fill\"], \"outcomes\": [\"ok\"]}\n";
/// As `--save-traces` writes it.
const SAVED: &str = "{\"actions\":[\"earlier\"],\"outcomes\":[\"ok\"]}\n";

/// Answers every request, and exits with failure before its answer number `$1`, if that is given.
const ECHO: &str = r#"n=0
while read -r line; do
    [ $((n += 1)) != "$1" ] || exit 1
    case "$line" in *reset*) echo '{}';; *) echo '{"outcome": "ok"}';; esac
done"#;

fn folder() -> Project {
    Project::empty().file("kettle.dot", KETTLE).file("s.json", SUITE).file("echo.sh", ECHO)
}

fn pac(folder: &Project, line: &str) -> Output {
    Output::of(folder.pac_command().args(line.split(' ')))
}

#[test]
fn no_output_is_an_input_by_any_name() {
    let folder = folder().file("sub/other", "");
    symlink("s.json", folder.path("soft.json")).unwrap();
    symlink(".", folder.path("here")).unwrap();
    fs::hard_link(folder.path("s.json"), folder.path("hard.json")).unwrap();
    let commands = [
        "--suite s.json --junit @",
        "accept --suite s.json --html @",
        "suggest --suite s.json --markdown @",
        "report s.json --junit @",
        "infer s.json --save-model @",
        "infer sub/other --test s.json --save-model @",
        "assess --model kettle.dot --suite s.json --junit @",
        "assess --model kettle.dot --suite s.json --save-traces @",
        "assess --model kettle.dot --suite s.json --baseline @ --accept",
        "assess --actions A --cache @ -- sh echo.sh s.json",
        "assess --actions A --save-model @ -- sh echo.sh --config=s.json",
    ];
    let names =
        ["s.json", "sub/../s.json", "new/../s.json", "here/s.json", "soft.json", "hard.json"];
    for command in commands {
        for name in names {
            pac(&folder, &command.replace('@', name)).exits(2).complains("named twice");
        }
    }
    let mut piped = folder.pac_command();
    piped.args(["infer", "-", "--save-model", "s.json"]);
    let piped = piped.stdin(File::open(folder.path("s.json")).unwrap()).output().unwrap();
    assert_eq!(piped.status.code(), Some(2));
    assert_eq!(folder.read("s.json"), SUITE);
}

#[test]
fn two_outputs_are_never_one_file_even_before_it_exists() {
    let folder = folder();
    symlink("out/r", folder.path("dangling")).unwrap();
    symlink(".", folder.path("here")).unwrap();
    for name in ["out/./r", "out/new/../r", "here/out/r", "dangling"] {
        pac(&folder, &format!("assess --model kettle.dot --junit out/r --save-traces {name}"))
            .exits(2)
            .complains("named twice");
    }
    assert!(!folder.path("out").exists());
}

#[test]
fn no_report_replaces_what_a_workspace_is_made_of() {
    for name in ["Cargo.toml", "src/lib.rs", "pac/lib/a.snapshot", "out/pac-results-1-of-1.json"] {
        let folder = Project::empty().file(name, "kept");
        for command in ["--junit", "report out --html"] {
            pac(&folder, &format!("{command} {name}")).exits(2).complains("choose another name");
        }
        assert_eq!(folder.read(name), "kept");
    }
}

#[test]
fn no_output_replaces_a_file_that_it_did_not_write() {
    let commands = [
        "--junit",
        "accept --html",
        "report out --markdown",
        "infer s.json --save-model",
        "assess --model kettle.dot --save-model",
        "assess --model kettle.dot --save-traces",
    ];
    let added_to = format!("{SAVED}{SUITE}");
    let texts = [
        SUITE,
        &added_to,
        KETTLE,
        "{\"actions\":[\"fill\"]}\n",
        "## Test adequacy\n\nOur notes.\n",
        "<!doctype html>\n<title>Home</title>",
        "\0",
    ];
    for text in texts {
        let folder = folder().file("mine", text);
        for command in commands {
            pac(&folder, &format!("{command} mine")).exits(2).complains("delete it, or choose");
        }
        assert_eq!(folder.read("mine"), text);
    }
}

#[test]
fn an_output_replaces_an_empty_file_or_an_earlier_one_of_its_kind() {
    let folder = folder().file("h", "");
    let assess = |flags: &str| pac(&folder, &format!("assess --model kettle.dot {flags}"));
    for _ in 0..2 {
        assess("--junit j --html h --markdown m --save-traces t").exits(0);
        for extension in ["dot", "json", "mmd", "svg"] {
            assess(&format!("--save-model model.{extension}")).exits(0);
        }
    }
    for flags in ["--junit t", "--html model.svg", "--save-model t", "--save-traces j"] {
        assess(flags).exits(2).complains("delete it, or choose");
    }
    // A run that ends in an error leaves no earlier pass to be taken for its result.
    pac(&folder, "assess --model missing.dot --junit j --save-traces t").exits(2);
    assert_eq!(["j", "t"].map(|it| folder.read(it).is_empty()), [true, false]);
}

#[test]
fn what_is_printed_to_a_file_is_not_replaced() {
    let folder = folder();
    let status = |junit: &str| {
        let mut command = folder.pac_command();
        command.args(["assess", "--model", "kettle.dot", "--junit", junit]);
        Output::of(command.stdout(File::create(folder.path("log")).unwrap()))
    };
    status("log").exits(2).complains("where this command prints");
    status("/dev/stdout").exits(0);
    let log = folder.read("log");
    assert!(log.starts_with("adequate") && log.contains("<testsuites"), "{log}");
}

#[test]
fn a_replaced_file_keeps_its_permissions_and_its_link() {
    let folder = folder().file("private", SAVED);
    fs::set_permissions(folder.path("private"), PermissionsExt::from_mode(0o600)).unwrap();
    symlink("private", folder.path("traces")).unwrap();
    symlink("new/r.xml", folder.path("junit")).unwrap();
    symlink("loop", folder.path("loop")).unwrap();
    pac(&folder, "assess --model kettle.dot --save-traces traces --junit junit --html loop")
        .exits(0);
    assert!(folder.read("private").contains("fill"));
    assert!(folder.read("new/r.xml").contains("<testsuites"));
    assert_eq!(fs::metadata(folder.path("private")).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_program_that_answers_nothing_replaces_no_traces() {
    let folder = folder().file("traces", SAVED);
    for (program, status) in [("./mistyped", 2), ("sh mistyped.sh", 1), ("sh echo.sh 2", 1)] {
        pac(&folder, &format!("assess --actions A --save-traces traces -- {program}"))
            .exits(status);
        assert_eq!(folder.read("traces"), SAVED, "{program}");
    }
}

#[test]
fn a_cache_is_replaced_only_for_a_program_that_works() {
    let folder = folder().file("modem.sh", &format!("[ ! -e unplugged ] || exit 1\n{ECHO}"));
    let assess =
        |program| pac(&folder, &format!("assess --actions A,B --cache cache -- {program}"));
    assess("sh modem.sh");
    let answers = folder.read("cache");
    assert!(answers.lines().count() > 16);

    folder.write("unplugged", "");
    let failing =
        [("./mistyped", 2), ("sh mistyped.sh", 1), ("sh modem.sh", 1), ("sh echo.sh 9", 1)];
    for (program, status) in failing {
        assess(program).exits(status);
        assert_eq!(folder.read("cache"), answers, "{program}");
    }
    assess("sh echo.sh").prints("old answers were not used");
    assess("sh echo.sh").prints("came from earlier runs");
}

#[test]
fn a_file_that_is_no_cache_is_refused_and_kept() {
    for text in [SUITE, "notes", "# notes\n", "\n\nnotes", "pac snapshot 1\n", "\0"] {
        let folder = folder().file("other", text);
        pac(&folder, "assess --model kettle.dot --cache other").exits(2).complains("other:1");
        assert_eq!(folder.read("other"), text);
    }
}

#[test]
fn a_cache_that_can_take_no_more_costs_no_verdict() {
    let folder = folder();
    let limited = r#"trap '' XFSZ; ulimit -f 1; exec "$0" assess --model kettle.dot --cache cache"#;
    let mut shell = folder.command("sh".as_ref());
    Output::of(shell.args(["-c", limited]).arg(folder.pac_command().get_program()))
        .exits(2)
        .prints("adequate")
        .complains("error: cache: ");
    pac(&folder, "assess --model kettle.dot --cache cache").exits(0).prints("earlier runs");
}

#[test]
fn a_shard_that_cannot_be_kept_still_shows_its_verdict() {
    let spoiling = r#"
        #[pac_adequate]
        fn door(door: &mut Door, op: Op) -> bool {
            std::fs::create_dir_all("out/pac-results-1-of-1.json").unwrap();
            door.apply(op)
        }"#;
    let project = Project::with_drivers("files-shard", spoiling);
    pac(&project, "--results-dir out --junit r.xml")
        .exits(2)
        .prints("adequate")
        .complains("1-of-1");
    assert!(project.read("r.xml").contains("door"));
}

#[test]
fn an_unwritable_output_is_told_early_and_costs_nothing_else() {
    let outputs =
        [("--save-model", "m.dot"), ("--save-traces", "t"), ("--junit", "j"), ("--html", "h")];
    for (broken, broken_name) in outputs {
        let folder = folder();
        let flags = outputs.map(|(flag, name)| match flag == broken {
            true => format!("{flag} s.json/{name}"),
            false => format!("{flag} new/{name}"),
        });
        pac(&folder, &format!("assess --model kettle.dot {}", flags.join(" ")))
            .exits(2)
            .prints("adequate")
            .complains(&format!("warning: s.json/{broken_name} can't be written"))
            .complains(&format!("error: s.json/{broken_name}"));
        for (_, name) in outputs.iter().filter(|(flag, _)| *flag != broken) {
            assert!(!folder.read(&format!("new/{name}")).is_empty());
        }
    }
    let folder = folder();
    pac(
        &folder,
        "infer s.json --save-model s.json/a.dot --save-model s.json/b.dot --save-model m.dot",
    )
    .exits(2)
    .prints("from 1 trace")
    .complains("error: s.json/a.dot")
    .complains("error: s.json/b.dot");
    assert!(folder.read("m.dot").contains("digraph"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_disk_that_fills_up_with_traces_costs_no_verdict() {
    pac(&folder(), "assess --model kettle.dot --save-traces /dev/full")
        .exits(2)
        .prints("adequate")
        .complains("error: /dev/full");
}
