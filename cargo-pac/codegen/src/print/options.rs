//! Adds options to a driver's attribute, and leaves the rest of its file as it is.

use crate::api::ATTRIBUTE;
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::Visit;

/// The attributes of the functions of one name: where each one's name ends, and its options if it has a list.
struct Attributes<'n>(&'n str, Vec<(usize, Option<Group>)>);

impl Attributes<'_> {
    /// It may be inside a `cfg_attr`.
    fn search(&mut self, tokens: TokenStream) {
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            match (token, tokens.peek()) {
                (TokenTree::Ident(name), next) if name == ATTRIBUTE => {
                    let list = if let Some(TokenTree::Group(list)) = next {
                        Some(list.clone())
                    } else {
                        None
                    };
                    self.1.push((name.span().byte_range().end, list));
                }
                (TokenTree::Group(group), _) => self.search(group.stream()),
                _ => {}
            }
        }
    }
}

impl Visit<'_> for Attributes<'_> {
    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        if function.sig.ident == self.0 {
            function.attrs.iter().for_each(|it| self.search(it.meta.to_token_stream()));
        }
    }
}

fn has_key(list: &Group, key: &str) -> bool {
    let tokens = Vec::from_iter(list.stream().into_iter().map(|it| it.to_string()));
    let is_at = |at: usize| tokens[at] == key && (at == 0 || tokens[at - 1] == ",");
    (0..tokens.len()).any(is_at)
}

/// `text` with `option` first in the attribute of the driver `function`. `None` if the attribute
/// has that option already, with whatever value.
pub fn with_option(text: &str, function: &str, option: &str) -> syn::Result<Option<String>> {
    let mut attributes = Attributes(function, Vec::new());
    attributes.visit_file(&crate::source::parse(text)?);
    let (key, mut changed) = (option.split(' ').next().unwrap_or(option), text.to_owned());
    for (end, list) in attributes.1.into_iter().rev() {
        let Some(list) = list else {
            changed.insert_str(end, &format!("({option})"));
            continue;
        };
        let start = list.span_open().byte_range().end;
        // Where each option has a line of its own, so does this one.
        let space = &text[start..text.len() - text[start..].trim_start().len()];
        let added = match (list.stream().is_empty(), space.is_empty()) {
            _ if has_key(&list, key) => continue,
            (true, _) => option.to_owned(),
            (false, true) => format!("{option}, "),
            (false, false) => format!("{space}{option},"),
        };
        changed.insert_str(start, &added);
    }
    Ok(Some(changed).filter(|it| it != text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_option_is_added_to_any_form_of_the_attribute_once() {
        for (before, after) in [
            ("#[pac_adequate]", Some("#[pac_adequate(sandbox)]")),
            ("#[pac_adequate()]", Some("#[pac_adequate(sandbox)]")),
            (
                "#[p::pac_adequate(init = sandbox)]",
                Some("#[p::pac_adequate(sandbox, init = sandbox)]"),
            ),
            (
                "#[pac_adequate(\r\n  eps = 0.2,\r\n)]",
                Some("#[pac_adequate(\r\n  sandbox,\r\n  eps = 0.2,\r\n)]"),
            ),
            ("#[cfg_attr(test, pac_adequate)]", Some("#[cfg_attr(test, pac_adequate(sandbox))]")),
            ("#[pac_adequate(snapshot, sandbox = false)]", None),
        ] {
            let file = |attribute| {
                format!(
                    "\u{feff}// é\nmod m {{ {attribute} fn door() {{}} #[pac_adequate] fn other() {{}} }}"
                )
            };
            assert_eq!(with_option(&file(before), "door", "sandbox").unwrap(), after.map(file));
        }
    }
}
