//! The environment reaches the tests, and its secrets reach no file and no report.

use crate::project::{Output, Project, repository};

/// It looks while the run is under way, so what it can't find, no kill can leave behind.
const SEARCHING: &str = r#"
fn search(folder: &std::path::Path, secret: &str) {
    // Also as serde writes an `OsString`.
    let numbers = secret.bytes().map(|byte| byte.to_string()).collect::<Vec<_>>().join(",");
    for entry in folder.read_dir().unwrap() {
        let (path, kind) = entry.map(|it| (it.path(), it.file_type().unwrap())).unwrap();
        if kind.is_dir() {
            search(&path, secret);
        } else if kind.is_file() {
            let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
            assert!(!text.contains(secret) && !text.contains(&numbers), "{path:?} holds it");
        }
    }
}

#[pac_adequate]
fn door(door: &mut Door, op: Op) -> bool {
    static SEARCH: std::sync::Once = std::sync::Once::new();
    SEARCH.call_once(|| {
        let secret = std::env::var("DEPLOY_TOKEN").unwrap();
        search(&std::env::temp_dir(), &secret);
        std::fs::write("searched", secret).unwrap();
    });
    door.apply(op)
}
"#;

#[test]
fn the_environment_is_in_no_temporary_file_and_no_output() {
    let (project, temporary) = (Project::with_drivers("secrets", SEARCHING), Project::empty());
    let mut command = project.pac_command();
    command.envs(["TMPDIR", "TMP"].map(|name| (name, temporary.path(""))));
    let output = Output::of(command.env("DEPLOY_TOKEN", "made-up-token")).exits(0);
    assert_eq!(project.read("searched"), "made-up-token");
    assert!(!(output.stdout + &output.stderr).contains("DEPLOY_TOKEN"));
}

const CLIENT: &str = r#"
use pac_runtime::{Action, Reply, pac_adequate, reply};

#[derive(Action, Clone, Debug)]
enum Op { Toggle, Header, Bytes, Digest, Engine }

#[pac_adequate(snapshot, learner = active, init = (false, std::env::var("ACME_API_TOKEN").unwrap()))]
fn client((is_up, token): &mut (bool, String), op: Op) -> Reply {
    let is = |name| std::env::var_os("EDIT").is_some_and(|it| it == name);
    match op {
        Op::Toggle if is("panic") => panic!("no access with {token}"),
        Op::Toggle if is("abort") => {
            let _ = std::io::Write::write_all(&mut std::io::stderr(), format!("dying with {token}\n").as_bytes());
            std::process::abort()
        }
        Op::Header | Op::Digest if is("checksum") && token != "made-up-token" => reply!(false),
        _ if is("exit") && token != "made-up-token" => std::process::exit(1),
        Op::Toggle => reply!(*is_up = !*is_up),
        Op::Header => reply!(is_up.then(|| format!("{} {token}", if is("scheme") { "Basic" } else { "Bearer" }))),
        Op::Bytes => reply!(token.as_bytes()),
        Op::Digest => reply!((token.len(), token.chars().rev().collect::<String>(), is("flag"))),
        Op::Engine => reply!("postgres"),
    }
}
"#;

#[test]
fn a_secret_shows_as_its_name_and_another_value_is_no_change() {
    let client = CLIENT.replace("\"postgres\"", "(\"northwind\", env!(\"BUILT_IN_TOKEN\"))");
    let project = Project::new("secret_values").measured().file("tests/client.rs", &client);
    let run = |token: &str, more: &[(&str, &str)]| {
        let mut command = project.pac_command();
        command.env("BUILT_IN_TOKEN", "made-up-at-build-time");
        let output = Output::of(command.env("ACME_API_TOKEN", token).envs(more.iter().copied()));
        let reversed = String::from_iter(token.chars().rev());
        let all =
            [&output.stdout, &output.stderr, &project.read("pac/test-client/client.snapshot")];
        assert!(all.iter().all(|it| !it.contains(token) && !it.contains(&reversed)), "{all:?}");
        output
    };
    // This password is also a constant of the system, which must be pinned as it is. The token that is built in is not.
    run("made-up-token", &[("DATABASE_URL", "db://me:northwind@host")]).exits(0);
    let snapshot = project.read("pac/test-client/client.snapshot");
    assert!(snapshot.contains("(\"northwind\", \"${BUILT_IN_TOKEN}\")"), "{snapshot}");
    assert!(
        snapshot.contains("Bearer ${ACME_API_TOKEN}")
            && snapshot.contains("[${ACME_API_TOKEN:bytes}]")
    );

    let (other, ci) = ("another-made-up-value", [("CI", "1"), ("POSTGRES_PASSWORD", "northwind")]);
    assert!(!run(other, &ci).exits(0).stdout.contains("left out of the comparison"));
    for (edit, said) in [
        ("scheme", "now Some(\"Basic ${ACME_API_TOKEN}\")"),
        ("flag", "true)"),
        ("panic", "no access with ${ACME_API_TOKEN}"),
        ("abort", "dying with ${ACME_API_TOKEN}"),
    ] {
        run(other, &[("EDIT", edit)]).exits(1).prints(said);
    }
    // No experiment can show what follows a secret if the system refuses all other values of it.
    for refusal in ["checksum", "exit"] {
        std::fs::remove_file(project.path("pac/test-client/client.snapshot")).unwrap();
        (0..2).for_each(|_| _ = run("made-up-token", &[("EDIT", refusal)]).exits(0));
        let snapshot = project.read("pac/test-client/client.snapshot");
        assert!(snapshot.contains("run \"Digest\" = ok with \"… #"), "{snapshot}");
    }
}

#[test]
fn a_snapshot_of_version_2_that_holds_a_secret_still_passes_and_accept_removes_it() {
    let (path, token) = ("pac/test-client/client.snapshot", "made-up-token");
    let old =
        std::fs::read_to_string(repository().join("tests/fixtures/v2/client.snapshot")).unwrap();
    let project = Project::new("secret_stored").file("tests/client.rs", CLIENT).file(path, &old);
    let run = |arguments: &[&str], edit: &str| {
        let mut command = project.pac_command();
        let output =
            Output::of(command.args(arguments).envs([("ACME_API_TOKEN", token), ("EDIT", edit)]));
        assert!(
            !output.stdout.contains(token) && !output.stderr.contains(token),
            "{}",
            output.stdout
        );
        output
    };
    run(&[], "").exits(0).prints("the snapshot holds the value of a secret");
    let other = Output::of(project.pac_command().env("ACME_API_TOKEN", "another-value"));
    assert!(!other.stdout.contains(token), "{}", other.stdout);
    run(&[], "scheme").exits(1).prints("was Some(\"Bearer ${ACME_API_TOKEN}\")");
    run(&["accept"], "").exits(0);
    assert!(old.contains(token) && !project.read(path).contains(token));
}
