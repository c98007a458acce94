//! Each misuse of a macro is one compile error, on the token at fault.
//! `TRYBUILD=overwrite` rewrites the expected messages.

#[test]
fn each_misuse_is_one_error_on_the_right_token() {
    trybuild::TestCases::new().compile_fail("tests/ui/misuse/*.rs");
}
