use pac_runtime::{driver, pac_adequate};

#[pac_adequate(max_state = 3)]
fn misspelt(_: &mut u8, _: bool) {}

#[pac_adequate(eps = 0.1, eps = 0.2)]
fn twice(_: &mut u8, _: bool) {}

#[pac_adequate(eps)]
fn no_value(_: &mut u8, _: bool) {}

#[pac_adequate(0.1)]
fn no_name(_: &mut u8, _: bool) {}

#[pac_adequate(eps = 10)]
fn percent(_: &mut u8, _: bool) {}

#[pac_adequate(budget = 0)]
fn zero(_: &mut u8, _: bool) {}

#[pac_adequate(refusal = stops)]
fn no_such_word(_: &mut u8, _: bool) {}

#[pac_adequate(timeout = "soon")]
fn no_such_unit(_: &mut u8, _: bool) {}

#[pac_adequate(crate = "pac_runtime")]
fn quoted_path(_: &mut u8, _: bool) {}

#[pac_adequate(runtime = executor())]
fn not_async(_: &mut u8, _: bool) {}

#[pac_adequate(init = 0)]
fn builds_its_own(_: &[bool]) {}

#[pac_adequate(refusal = ends)]
fn has_no_steps(_: &[bool]) {}

#[pac_adequate(observe = debug)]
fn never_reports(_: &mut pac_runtime::Run<bool>) {}

#[pac_adequate(rules = [only(true)])]
fn lacks_after(_: &[bool]) {}

#[pac_adequate(rules = [never(anything)])]
fn binds_a_name(_: &[bool]) {}

fn main() {
    let _ = driver!(misspelt).run();
}
