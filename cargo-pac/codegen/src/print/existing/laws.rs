//! The lines of a driver's `laws = [..]`, as far as an update must know them.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::ToTokens;

/// One law in a driver's attribute.
pub(super) struct WrittenLaw {
    pub name: String,
    /// The variants that it is about, which are all that it names before `without`.
    pub subjects: Vec<String>,
    /// Just after its last argument, and what must come there before another pattern for `without`.
    pub end: usize,
    pub joint: &'static str,
}

/// The laws among `attributes`, for actions of the type `op`.
pub(super) fn read(attributes: &[syn::Attribute], op: &str) -> Vec<WrittenLaw> {
    let mut laws = Vec::new();
    attributes.iter().for_each(|it| collect(it.meta.to_token_stream(), false, op, &mut laws));
    laws
}

fn collect(tokens: TokenStream, is_in_list: bool, op: &str, laws: &mut Vec<WrittenLaw>) {
    let tokens = Vec::from_iter(tokens);
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else { continue };
        let before =
            |back: usize| at.checked_sub(back).map_or(String::new(), |it| tokens[it].to_string());
        match before(1) {
            name if is_in_list && name != "offer" => laws.extend(law(name, group, op)),
            _ => collect(group.stream(), is_in_list || before(2) == "laws", op, laws),
        }
    }
}

/// `None` if `without` is not its last argument, so that nothing can be added at its end.
fn law(name: String, arguments: &Group, op: &str) -> Option<WrittenLaw> {
    let mut tokens = Vec::from_iter(arguments.stream());
    tokens.pop_if(|it| it.to_string() == ",");
    let words = Vec::from_iter(tokens.iter().map(ToString::to_string));
    let without = words.iter().position(|it| it == "without");
    let (own, left_out) = words.split_at(without.unwrap_or(words.len()));
    let subjects = own.windows(4).filter(|it| it[0] == op).map(|it| it[3].clone()).collect();
    let joint = if without.is_some() { " | " } else { ", without = " };
    let end = tokens.last()?.span().byte_range().end;
    (!left_out.iter().any(|it| it == ",")).then_some(WrittenLaw { name, subjects, end, joint })
}
