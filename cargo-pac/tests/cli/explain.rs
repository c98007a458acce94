//! `explain`, and rules on the command line and in the page.

use crate::project::{Project, repository};
use std::fs;

fn story(name: &str, options: &str) -> Project {
    let read = |path| fs::read_to_string(repository().join("examples/story").join(path)).unwrap();
    let library =
        read("src/lib.rs").replace("#[cfg_attr(feature = \"pac\", pac_runtime::record)]", "");
    let driver =
        read("tests/adequacy.rs").replace("pac_story", name).replace("recorded = Order", options);
    Project::new(name).file("src/lib.rs", &library).file("tests/order.rs", &driver)
}

#[test]
fn the_storys_bug_comes_first_its_offers_hold_and_one_rule_makes_it_a_fault() {
    let project = story("explained", "view = debug");
    let output = project
        .pac(&["explain", "order"])
        .exits(0)
        .prints("`Release` succeeds only in the state `Held`");
    let second = output.stdout.lines().nth(1).unwrap();
    assert!(
        second.contains("`Pay` first, but `Hold, Release, Ship` succeeds without it"),
        "{second}"
    );

    let driver = project.read("tests/order.rs");
    let with = |rules: &str| driver.replace("view = debug", &format!("view = debug, {rules}"));
    project
        .write("tests/order.rs", &with(&output.stdout[output.stdout.find("rules = [").unwrap()..]));
    let result = &project.pac(&["--format=json", "--deny=warnings"]).exits(0).json()["results"][0];
    assert!(result["rules"].as_array().unwrap().iter().all(|rule| rule["status"] == "holds"));

    project.write("tests/order.rs", &with("rules = [only(Op::Ship, after = Op::Pay)]"));
    project
        .pac(&["--html=r.html"])
        .exits(1)
        .prints("`Hold, Release, Ship` breaks `only(Op::Ship, after = Op::Pay)`");
    let page = project.read("r.html");
    assert!(page.contains(" Held</text>") && page.contains("Order { status: Shipped }"), "{page}");
}

#[test]
#[ignore = "slow"]
fn guards_name_the_view_and_stay_text_in_the_page() {
    let driver = "
        #[derive(pac_runtime::Action, Clone, Debug)]
        enum Op { Push, Pop, Get(#[action(range = 0..=6)] usize) }
        #[pac_runtime::pac_adequate(learner = active, view = |stack| (stack.len(), stack.len() < 3))]
        fn explains(stack: &mut Vec<()>, op: Op) -> bool {
            match op {
                Op::Push => { stack.push(()); true }
                Op::Pop => stack.pop().is_some(),
                Op::Get(at) => stack.get(at).is_some(),
            }
        }";
    let project = Project::new("guarded").file("tests/stack.rs", driver);
    project
        .pac(&["explain", "explains", "--html=r.html"])
        .exits(0)
        .prints("`Pop` is refused when `stack.len()` is 0 (right on all")
        .prints("`Get` is refused when its argument is at least `stack.len()` (right on all");
    assert!(project.read("r.html").contains("<code>Pop</code> is refused when"));
}

#[test]
fn assess_takes_rules_about_outputs_and_refuses_one_about_no_action() {
    let model = r#"digraph { __start0 -> a; a -> b [label="coin/click"]; a -> a [label="push/no"];
        b -> a [label="push/turn"]; b -> b [label="coin/back"] }"#;
    let project = Project::empty().file("m.dot", model);
    let assess = |rule| project.pac(&["assess", "--model=m.dot", "--rule", rule]);
    assess("only(push / turn, after = coin, until = push)")
        .exits(0)
        .prints("holds on all of the model");
    assess("never(_ / back)").exits(1).prints("`coin, coin` breaks");
    assess("never(kick)").exits(2).complains("there is no action `kick`");
    project.pac(&["assess", "--model=m.dot", "--explain"]).exits(0).prints("`start`, `after coin`");
}
