use pac_runtime::pac_adequate;

struct NoDefault;

#[pac_adequate]
fn no_init(_: &mut NoDefault, _: bool) {}

#[pac_adequate]
fn foreign_actions(_: &mut u8, _: std::path::PathBuf) {}

#[pac_adequate]
fn no_outcome(_: &mut u8, _: bool) -> usize {
    0
}

#[pac_adequate(observe = debug)]
fn no_output(_: &mut u8, _: bool) {}

#[pac_adequate(init = "zero")]
fn wrong_init(_: &mut u8, _: bool) {}

#[pac_adequate(max_states = "3")]
fn wrong_count(_: &mut u8, _: bool) {}

#[pac_adequate(timeout = true)]
fn wrong_timeout(_: &mut u8, _: bool) {}

#[pac_adequate(actions = ["on"])]
fn wrong_actions(_: &mut u8, _: bool) {}

#[derive(Default)]
struct NoDebug;

#[pac_adequate(view = debug)]
fn nothing_to_view(_: &mut NoDebug, _: bool) {}

#[pac_adequate(reference = itself)]
fn itself(_: &mut u8, _: bool) {}

fn main() {}
