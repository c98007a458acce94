//! A program with one of each thing that an application has: private types, a macro, `include!`,
//! domain types, a trait object, a future, and files.

mod till;

fn main() {
    till::run();
}
