//! Finds the calls in tokens that are no expressions, such as the rules of a macro.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

pub enum Written {
    /// `a::b(..)`.
    Function(Vec<String>),
    /// `.b(..)`.
    Method(String),
    /// `b!(..)`.
    Macro(String),
}

pub fn calls(tokens: TokenStream, found: &mut Vec<Written>) {
    let (mut path, mut marks, mut is_member) = (Vec::<String>::new(), String::new(), false);
    for token in tokens {
        match token {
            TokenTree::Punct(mark) => {
                marks.push(mark.as_char());
                continue;
            }
            TokenTree::Ident(name) if marks == "::" && !path.is_empty() => {
                path.push(name.to_string())
            }
            TokenTree::Ident(name) => (path, is_member) = (vec![name.to_string()], marks == "."),
            TokenTree::Group(group) => {
                let is_call = marks.is_empty() && group.delimiter() == Delimiter::Parenthesis;
                match path.last().cloned() {
                    Some(name) if marks == "!" => found.push(Written::Macro(name)),
                    Some(name) if is_call && is_member => found.push(Written::Method(name)),
                    Some(_) if is_call => found.push(Written::Function(path.clone())),
                    _ => {}
                }
                path.clear();
                calls(group.stream(), found);
            }
            TokenTree::Literal(_) => path.clear(),
        }
        marks.clear();
    }
}
