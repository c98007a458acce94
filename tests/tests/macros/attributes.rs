//! Other attributes on a driver, and unusual places and names for one.

use crate::door::{Door, Op};
use pac_runtime::{driver, pac_adequate};
use std::process::Command;

#[ignore = "listed by `ignored_drivers_are_listed_as_ignored`"]
#[pac_adequate]
fn ignored_above(door: &mut Door, op: Op) -> Result<(), Door> {
    door.apply(op)
}

#[pac_adequate]
#[cfg_attr(test, ignore = "listed by `ignored_drivers_are_listed_as_ignored`")]
fn ignored_on_condition(door: &mut Door, op: Op) -> Result<(), Door> {
    door.apply(op)
}

#[pac_adequate]
#[cfg_attr(not(test), ignore)]
fn not_ignored(door: &mut Door, op: Op) -> Result<(), Door> {
    door.apply(op)
}

#[test]
fn ignored_drivers_are_listed_as_ignored() {
    let mut this = Command::new(std::env::current_exe().unwrap());
    let listed = this
        .args(["attributes::", "--list", "--ignored", "--format=terse"])
        .output()
        .unwrap()
        .stdout;
    assert_eq!(
        String::from_utf8(listed).unwrap().lines().collect::<Vec<_>>(),
        [
            "attributes::ignored_above__pac_adequate: test",
            "attributes::ignored_on_condition__pac_adequate: test"
        ]
    );
}

#[pac_adequate]
#[cfg(not(test))]
fn configured_out(door: &mut NoSuchType, op: Op) {}

#[pac_adequate(max_states = 2)]
#[should_panic(expected = "inadequate")]
fn should_panic_sees_the_report(door: &mut Door, op: Op) -> Result<(), Door> {
    door.apply(op)
}

/// Above.
#[pac_adequate]
/// Below.
#[test]
fn a_test_attribute_below_is_absorbed(door: &mut Door, op: Op) -> Result<(), Door> {
    door.apply(op)
}

#[pac_adequate]
fn r#match(r#in: &mut Door, r#do: Op) -> Result<(), Door> {
    r#in.apply(r#do)
}

#[test]
fn a_raw_name_is_reported_without_its_prefix() {
    assert_eq!(driver!(r#match).run().unwrap().name, "match");
}

macro_rules! fragments {
    ($(#[$attribute:meta])* $name:ident, $system:ty, $run:ty, $states:expr, $sampler:expr, $krate:path) => {
        #[pac_adequate(min_states = $states, sampler = $sampler, observe = variant, crate = $krate)]
        $(#[$attribute])*
        fn $name(run: $run) {
            let mut system = <$system>::default();
            while let Some(op) = run.next() { run.report(system.apply(op)); }
        }
    };
}

fragments!(a_macro_may_pass_fragments, Door, &mut pac_runtime::Run<Op>, 3, steered, pac_runtime);
fragments!(
    #[should_panic(expected = "inconclusive")]
    a_macro_may_pass_attributes,
    Door,
    &mut pac_runtime::Run<Op>,
    4,
    steered,
    pac_runtime
);

#[no_implicit_prelude]
mod without_a_prelude {
    #[derive(::pac_runtime::Action, ::std::clone::Clone, ::std::fmt::Debug)]
    struct Set(#[action(values = [0, 1])] u8);

    #[::pac_runtime::pac_adequate]
    fn run(last: &mut u8, Set(next): Set) -> bool {
        ::std::mem::replace(last, next) != next
    }
}
