use pac_runtime::{Run, pac_adequate};

#[pac_adequate]
struct NotAFunction;

#[pac_adequate]
#[should_panic]
fn no_parameters() {}

#[pac_adequate]
fn too_many(_: &mut u8, _: bool, _: bool) {}

#[pac_adequate]
fn shared_system(_: &u8, _: bool) {}

#[pac_adequate]
fn owned_sequence(_: Vec<bool>) {}

#[pac_adequate]
fn generic<S>(_: &mut S, _: bool) {}

#[pac_adequate]
fn anonymous_generic(_: &mut impl Default, _: bool) {}

#[pac_adequate]
unsafe fn not_safe(_: &mut u8, _: bool) {}

#[pac_adequate]
fn script_with_a_result(_: &mut Run<bool>) -> bool {
    true
}

#[pac_adequate]
#[tokio::test]
async fn another_test_attribute(_: &mut u8, _: bool) {}

#[pac_adequate(seed = 1)]
#[pac_adequate(seed = 2)]
fn twice(_: &mut u8, _: bool) {}

impl NotAFunction {
    #[pac_adequate]
    fn method(&mut self, _: bool) {}
}

#[pac_adequate(view = debug)]
fn view_of_a_sequence(_: &[bool]) {}

fn main() {}
