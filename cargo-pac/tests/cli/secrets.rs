//! The environment reaches the tests, and no file.

use crate::project::{Output, Project};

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
