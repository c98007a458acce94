//! The drivers that `commands.sh` runs. Frozen with it.

use pac_runtime::pac_adequate;

#[pac_adequate(snapshot, scenarios = [[true, false], [true]])]
fn switch(is_on: &mut bool, to: bool) -> bool {
    std::mem::replace(is_on, to) != to
}

#[pac_adequate]
#[ignore = "it has a fault"]
fn fuse(is_on: &mut bool, to: bool) {
    assert!(!(std::mem::replace(is_on, to) && to));
}
