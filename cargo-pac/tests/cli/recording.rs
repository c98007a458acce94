//! Ordinary tests become a suite, with no change to any of them.

use crate::project::{Project, repository};
use serde_json::{Value, json};

const LIGHT: &str = r#"
#[cfg_attr(feature = "pac", pac_runtime::record)]
#[derive(Default)]
pub struct Light { is_on: bool }

#[cfg_attr(feature = "pac", pac_runtime::record)]
impl Light {
    pub fn on(&mut self) -> bool { !std::mem::replace(&mut self.is_on, true) }
    pub fn off(&mut self) -> bool { std::mem::take(&mut self.is_on) }
    pub fn dim(&mut self) {}
}

#[cfg(test)]
#[pac_runtime::pac_adequate(recorded = Light, actions = ["on", "off"])]
fn light(light: &mut Light, op: &'static str) -> bool {
    if op == "on" { light.on() } else { light.off() }
}
"#;

/// `more` goes on from the manifest's dev-dependencies.
fn with_feature(project: Project, more: &str) -> Project {
    let runtime = Value::from(repository().join("pac-runtime").to_str().unwrap());
    let manifest = format!(
        "{}{more}\n[dependencies.pac-runtime]\npath = {runtime}\noptional = true\n\n\
         [features]\npac = [\"dep:pac-runtime\"]\n",
        project.read("Cargo.toml")
    );
    project.file("Cargo.toml", &manifest)
}

/// A package with a recorded type and its driver, and no ordinary test.
#[cfg(unix)]
pub fn recorded_light(name: &str) -> Project {
    with_feature(Project::new(name), "").file("src/lib.rs", LIGHT)
}

fn light(test_body: &str) -> String {
    format!("{LIGHT}\n#[test]\nfn ordinary() {{ {test_body} }}")
}

#[test]
fn each_object_leaves_its_trace_under_its_tests_name() {
    let more = "serde_json = \"1\"\n\n[[test]]\nname = \"custom\"\nharness = false\n\n\
                [dependencies.serde]\nversion = \"1\"\nfeatures = [\"derive\"]\n";
    let project = with_feature(Project::new("recorded-shapes"), more)
        .file("src/lib.rs", include_str!("recorded/lib.rs"))
        .file("tests/driver.rs", include_str!("recorded/driver.rs"))
        .file("tests/ordinary.rs", include_str!("recorded/ordinary.rs"))
        .file("tests/custom.rs", r#"fn main() { std::fs::write("started", "").unwrap() }"#);
    let output = project.pac(&["--test", "driver", "--format", "json"]).exits(0).json();
    let result = &output["results"][0];

    let line = |trace: &Value| {
        let why = trace["why"].as_str().unwrap();
        let why = why.trim_end_matches(" was ok in the test, but is refused in the driver");
        format!("{}: {why}", trace["name"].as_str().unwrap().trim_end_matches(" (test/ordinary)"))
    };
    let set_aside = result["suite"]["set_aside"].as_array().unwrap();
    let mut lines: Vec<String> = set_aside.iter().map(line).collect();
    lines.sort();
    let expected = [
        "arguments: `Enter(2), Enter(1), Show`",
        "asynchronous: `Open, Knock, Show`",
        "cloned: `Open, Close, Show`",
        "cloned: `Open, Show`",
        "failing: `Open, Show`",
        "moved_and_leaked: `Open, Show`",
        "replaced: `Open, Reset, Slam, Show`",
        "unit: `Open, Show`",
    ];
    assert_eq!(lines, expected);
    let unused = result["suite"]["unused"].to_string();
    assert!(unused.contains("20 in traces that are set aside"), "{unused}");
    let cut =
        json!([{"name": "forced (test/ordinary)", "why": "`force()`, which matches no action"}]);
    assert_eq!(result["suite"]["cut_short"], cut);
    assert!(!result["suite"]["redundant"].to_string().contains("forced"));
    let warnings = result["warnings"].to_string();
    assert!(warnings.contains("1 recorded test failed") && warnings.contains("failing"));
    // `Open` from `derives` and `forced`, and three steps from `pasted`, of 2 states by 8 actions.
    assert_eq!(result["suite"]["transition_coverage"], 4.0 / 16.0);
    assert!(!project.path("started").exists());
}

#[test]
fn ordinary_tests_run_only_for_a_selected_driver_that_asks() {
    let body = r#"std::fs::write("ran", "").unwrap(); Light::default().on();"#;
    let plain = "#[cfg(test)] #[pac_runtime::pac_adequate]\n\
                 fn plain(on: &mut bool, to: bool) -> bool { std::mem::replace(on, to) != to }";
    let project = with_feature(Project::new("recorded-on-demand"), "")
        .file("src/lib.rs", &(light(body) + plain));
    project.cargo(&["test", "light"]).exits(0);
    project.pac(&["plain"]).exits(0);
    assert!(!project.path("ran").exists());

    let has_nextest = project.cargo(&["nextest", "--version"]).status == Some(0);
    for runner in ["cargo"].into_iter().chain(has_nextest.then_some("nextest")) {
        let output = project.pac(&["light", "--runner", runner, "--format", "json"]).exits(0);
        assert_eq!(output.json()["results"][0]["suite"]["transition_coverage"], 0.25);
    }
}

#[test]
fn an_automatons_score_of_few_calls_stands_only_if_it_meets_the_gate() {
    let body = "let mut it = Light::default(); it.on(); it.dim(); it.off(); it.on(); it.off();";
    let project = with_feature(Project::new("recorded-thin"), "").file("src/lib.rs", &light(body));
    project.pac(&[]).exits(0).prints("in predicting single calls");
    project.pac(&["--min-transition-coverage=0.25"]).exits(0).prints("25% of the transitions");
}

#[test]
#[ignore = "slow"]
fn recording_nothing_is_an_error_that_names_its_cause() {
    let used = light("Light::default().on();");
    let project = Project::new("recorded-nothing").file("src/lib.rs", &used);
    project.pac(&[]).exits(2).prints("no feature `pac`");
    let project = with_feature(project, "");
    let cases = [
        (LIGHT.to_owned(), "has no ordinary"),
        (light(""), "none called"),
        (light("Light::default().dim();"), "that the driver never calls (`dim`)"),
        (used.replace("recorded = Light", "recorded = String"), "recorded_nothing::Light"),
    ];
    for (source, cause) in cases {
        project.write("src/lib.rs", &source);
        let output = project.pac(&["--format", "json"]).exits(2).json();
        let reason = output["results"][0]["reason"].as_str().unwrap();
        assert!(reason.contains("nothing was recorded") && reason.contains(cause), "{reason}");
    }
}

#[test]
#[ignore = "slow"]
fn a_generic_map_without_std_is_recorded_and_broken_recording_is_never_silent() {
    let map = r#"
        #![no_std]
        extern crate alloc;
        #[cfg_attr(feature = "pac", pac_runtime::record)]
        #[derive(Default)]
        pub struct Map<K> { keys: alloc::vec::Vec<K> }

        #[cfg_attr(feature = "pac", pac_runtime::record(put = ok("Put({key})")))]
        impl<K: core::hash::Hash + Eq> Map<K> {
            pub fn put(&mut self, key: K, _value: ()) -> Option<()> {
                let old = self.has(&key).then_some(());
                self.keys.push(key);
                old
            }
            pub fn has(&self, key: &K) -> bool { self.keys.contains(key) }
        }"#;
    let tests = r#"
        use recorded_map::Map;
        #[derive(pac_runtime::Action, Clone, Debug)]
        enum Op { Put(bool), Has(bool) }

        #[pac_runtime::pac_adequate(recorded = Map<bool>)]
        fn map(map: &mut Map<bool>, op: Op) -> bool {
            match op { Op::Put(key) => { map.put(key, ()); true } Op::Has(key) => map.has(&key) }
        }

        #[test]
        fn ordinary() {
            let mut map = Map::default();
            map.put("apple", ());
            assert!(map.has(&"apple") && !map.has(&"pear") && !map.has(&"fig"));
        }"#;
    let project = with_feature(Project::new("recorded-map"), "");
    let project = project.file("src/lib.rs", map).file("tests/map.rs", tests);
    let strict = || project.pac(&["--deny", "warnings"]);
    strict().exits(0).prints("18% of the transitions").prints("1 trace cut short: 1 at `has(_)`");

    project.write("src/lib.rs", &map.replace("ok(\"Put({key})\")", "\"Put({key})\""));
    strict().exits(0).prints("in predicting single calls").prints("used 4 of 4 recorded calls");
    project.pac(&["--min-transition-coverage=0.1"]).exits(1).prints("use min-suite-bcr");

    let replay = r#"#[test] fn pasted() { pac_runtime::driver!(map).replay(&["Put(true)"]); }"#;
    project.write("tests/map.rs", &(tests.replace("#[test]", "#[test] #[ignore]") + replay));
    strict().exits(1).prints("the suite holds only replays");
}

#[test]
fn what_cannot_be_recorded_is_refused_with_a_way_out() {
    let misuse = r#"
        #[cfg_attr(feature = "pac", pac_runtime::record)] pub enum A {}
        #[cfg_attr(feature = "pac", pac_runtime::record)] #[derive(Clone, Copy)] pub struct B {}
        #[cfg_attr(feature = "pac", pac_runtime::record)] pub struct C(pub u8);
        #[cfg_attr(feature = "pac", pac_runtime::record(gone = ignore))] impl Light {}
        #[cfg_attr(feature = "pac", pac_runtime::record(f = "F({y})"))] impl Light { pub fn f(&self) {} }
    "#;
    with_feature(Project::new("recorded-misuse"), "")
        .file("src/lib.rs", &(light("let _ = Light { is_on: true };") + misuse))
        .pac(&[])
        .exits(3)
        .complains("an enum has no room for a recorder; hold the value in a struct")
        .complains("a `Copy` type can't be recorded")
        .complains("only a struct with named fields")
        .complains("no method `gone`")
        .complains("no parameter `y`")
        .complains("run `cargo pac --existing-tests`, which needs no edit");
}

#[test]
fn the_storys_tests_score_low_and_a_suggestion_shows_an_unpaid_order_taken_for_paid() {
    let project = with_feature(Project::new("recorded-story"), "");
    for path in ["src/lib.rs", "tests/orders.rs", "tests/adequacy.rs"] {
        let source = std::fs::read_to_string(repository().join("examples/story").join(path));
        project.write(path, &source.unwrap().replace("pac_story", "recorded_story"));
    }
    let suite = || project.pac(&["--format", "json"]).exits(0).json()["results"][0]["suite"].take();
    let before = suite();
    assert!(before["bcr_upper"].as_f64().unwrap() < 0.5, "{before}");
    let lists =
        |key: &str| serde_json::from_value::<Vec<Vec<String>>>(before[key].clone()).unwrap();
    let is_taken_for_paid = |(actions, replies): (Vec<String>, Vec<String>)| {
        let succeeds = |name| actions.iter().zip(&replies).any(|(a, r)| a == name && r == "ok");
        (succeeds("Ship") || succeeds("Refund")) && !succeeds("Pay")
    };
    assert!(
        lists("suggestions").into_iter().zip(lists("replies")).any(is_taken_for_paid),
        "{before}"
    );

    let pasted = project.read("tests/adequacy.rs") + &project.pac(&["suggest"]).exits(0).stdout;
    project.write("tests/adequacy.rs", &pasted);
    let after = suite();
    assert_eq!(after["transition_coverage"], before["transition_coverage_with_suggestions"]);
}
