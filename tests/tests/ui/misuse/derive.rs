use pac_runtime::{Action, pac_adequate};

#[derive(Action, Clone, Debug)]
enum Empty {}

#[derive(Action, Clone, Debug)]
enum OnTheVariant {
    #[action(values = [1])]
    Send(u8),
}

#[derive(Action, Clone, Debug)]
struct NoValues(#[action(values = [])] u8);

#[derive(Action, Clone, Debug)]
struct Misspelt(#[action(value = [1])] u8);

#[derive(Action, Clone, Debug)]
struct Twice(#[action(values = [1], values = [2])] u8);

#[derive(Action, Clone, Debug)]
struct Recursive(Option<Box<Recursive>>);

#[derive(Action, Clone, Debug)]
struct Foreign(std::path::PathBuf);

#[derive(Action, Clone, Debug)]
struct NoNumber(#[action(range = 0..3)] bool);

#[derive(Action, Clone, Debug)]
struct NoLength(#[action(len = 0..3)] u8);

#[derive(Action, Clone, Debug)]
struct ListedAndDrawn(#[action(values = [1], range = 0..3)] u8);

#[derive(Action, Clone, Debug)]
struct WrongType(#[action(values = ["one"])] u8);

#[pac_adequate]
fn a_user_of_a_failed_derive_adds_no_error(_: &mut u8, _: NoValues) {}

fn main() {}
