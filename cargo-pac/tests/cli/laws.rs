//! Laws in a generated driver: found, pasted as plain Rust, accepted, and offered.

use crate::init::{bare, hurry};
use crate::project::{Output, assert_has};

/// `clear` forgets the length, the iterator's hint never falls, and `swap` checks no bounds.
const STACK: &str = "
#[derive(Clone, Debug, Default)]
pub struct Stack { items: Vec<u8>, len: usize }

pub struct Iter<'s> { items: &'s [u8], hint: usize }

impl Stack {
    pub fn push(&mut self, item: u8) { self.items.push(item); self.len += 1 }
    pub fn push_twice(&mut self, item: u8) { self.push(item); self.push(item) }
    pub fn pop(&mut self) -> Option<u8> { let item = self.items.pop()?; self.len -= 1; Some(item) }
    pub fn try_pop(&mut self) -> Result<u8, ()> { self.pop().ok_or(()) }
    pub fn clear(&mut self) { self.items.clear() }
    pub fn swap(&mut self, at: usize) { self.items.swap(0, at) }
    pub fn len(&self) -> usize { self.len }
    pub fn iter(&self) -> Iter<'_> { Iter { items: &self.items, hint: self.items.len() } }
}

impl Iterator for Iter<'_> {
    type Item = u8;
    fn next(&mut self) -> Option<u8> { self.items.split_off_first().copied() }
    fn size_hint(&self) -> (usize, Option<usize>) { (self.hint, None) }
}
";

#[test]
#[ignore = "slow"]
fn a_broken_law_is_found_pasted_and_accepted_and_a_new_way_to_break_it_fails() {
    let project = bare("laws_whole", "").file("src/lib.rs", STACK);
    project.pac(&["init", "Stack"]).exits(0).prints("; it checks 2 laws");
    hurry(&project, "tests/pac_stack.rs");
    (project.pac(&[]).exits(1))
        .prints("Clear` breaks the law `length(stack.len(), stack.iter())`: `stack.len()` is ")
        .prints("breaks the law `iterator(stack.iter())`: after `next()`, `size_hint()` is")
        .prints("(and 2 more faults)")
        .prints("cargo pac replay stack --rust");

    let plain = project.pac(&["replay", "stack", "--rust"]).exits(0).stdout.clone();
    assert_has(&plain, &["stack.clear();", "stack.swap(0);"]);
    assert!(!plain.contains("pac_"), "{plain}");
    project.write("tests/plain.rs", &plain);
    let cargo = || Output::of(project.command("cargo".as_ref()).args(["test", "--test=plain"]));
    cargo().prints("0 passed; 3 failed");
    let fixed = (STACK.replace("self.items.clear()", "*self = Self::default()"))
        .replace("(self.hint, None)", "(self.items.len().min(self.hint), None)")
        .replace("self.items.swap(0, at)", "if at < self.len { self.items.swap(0, at) }");
    project.write("src/lib.rs", &fixed);
    cargo().exits(0).prints("3 passed");
    project.pac(&["replay", "stack", "--rust"]).exits(2).complains("there is no fault to show");

    project.write("src/lib.rs", STACK);
    project.pac(&["accept", "--faults"]).exits(0);
    for seed in ["--seed=0", "--seed=1"] {
        project.pac(&[seed]).exits(0).prints("broken law `length`");
    }
    (project.pac(&["explain", "stack"]).exits(0))
        .prints("    refusal_changes_nothing(Op::TryPop), // ");
    project.write("src/lib.rs", &STACK.replace("self.len -= 1; ", ""));
    project.pac(&[]).exits(1).prints("Pop` breaks the law `length(");
}

#[test]
fn a_plain_test_has_the_arguments_of_the_start_and_the_buffer_that_a_call_filled() {
    let stream = "pub struct Stream(u8);
        impl Stream {
            pub fn new(start: u8) -> Self { assert!(start > 1); Self(start) }
            /// May be called any number of times.
            pub fn squeeze(&mut self, into: &mut [u8]) { into.fill(self.0); self.0 = self.0.wrapping_add(1) }
        }";
    let project = bare("laws_plain", "").file("src/lib.rs", stream);
    project.pac(&["init", "Stream"]).exits(0);
    let plain =
        project.pac(&["replay", "stream", "--rust", "Squeeze([0, 0])"]).exits(0).stdout.clone();
    project.write("tests/plain.rs", &plain);
    let cargo = || Output::of(project.command("cargo".as_ref()).args(["test", "--test=plain"]));
    cargo().prints("0 passed; 1 failed");
    project.write("src/lib.rs", &stream.replace("wrapping_add(1)", "wrapping_add(0)"));
    cargo().exits(0).prints("1 passed");
}
