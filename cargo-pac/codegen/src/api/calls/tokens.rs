//! Finds the calls in tokens that are no expressions, or that only an old edition can parse.

use proc_macro2::{Delimiter, Punct, Spacing, TokenStream, TokenTree};

pub enum Written {
    /// `a::b(..)`.
    Function(Vec<String>),
    /// `a::b`, which may be a function that is passed on.
    Value(Vec<String>),
    /// `.b(..)`.
    Method(String),
}

pub fn calls(tokens: TokenStream, found: &mut Vec<Written>) {
    let (mut path, mut marks, mut is_member) = (Vec::<String>::new(), String::new(), false);
    for token in tokens.into_iter().chain([Punct::new(';', Spacing::Alone).into()]) {
        match token {
            TokenTree::Punct(mark) => {
                if marks.is_empty()
                    && !is_member
                    && !path.is_empty()
                    && ",;".contains(mark.as_char())
                {
                    found.push(Written::Value(path.clone()));
                }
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
