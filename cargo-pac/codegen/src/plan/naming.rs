//! Names for variants and variables that a person would choose.

use super::{Arm, Planner};
use crate::api::Ty;
use heck::{ToSnakeCase, ToUpperCamelCase};

/// The names that a driver's file gives to other things.
pub const RESERVED: [&str; 21] = [
    "Op", "System", "drawn", "fresh", "view", "runtime", "op", "ops", "replies", "step", "it",
    "error", "require", "constant", "choose", "Option", "Result", "Vec", "String", "Box",
    "Default",
];

/// `wish`, or else the first variation of it that is an identifier and is not taken.
pub fn free(wish: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let varied = match wish.starts_with(char::is_uppercase) {
        true => ["Other", "Third"].map(|it| format!("{it}{wish}")),
        false => ["other", "third"].map(|it| format!("{it}_{wish}")),
    };
    let is_word =
        |name: &str| !RESERVED.contains(&name) && syn::parse_str::<syn::Ident>(name).is_ok();
    let first = if is_word(wish) || wish.starts_with(char::is_uppercase) {
        wish.to_owned()
    } else {
        format!("the_{wish}")
    };
    let numbered = (4..).map(|nth| format!("{wish}{nth}"));
    let mut all = [first].into_iter().chain(varied).chain(numbered);
    all.find(|name| is_word(name) && !is_taken(name)).unwrap_or_default()
}

/// Gives each arm a variant that no other has, and that is not `taken`.
pub fn make_unique(arms: &mut [Arm], taken: &[String]) {
    let mut taken = [taken, &["Self".to_owned()]].concat();
    for arm in arms.iter_mut().filter(|arm| !arm.steps.is_empty()) {
        let own =
            [&arm.variant].into_iter().chain(&arm.longer_names).find(|it| !taken.contains(it));
        arm.variant = own
            .cloned()
            .unwrap_or_else(|| free(&arm.variant, |name| taken.iter().any(|it| it == name)));
        taken.push(arm.variant.clone());
    }
}

/// Whether one of `words` is a whole word of the snake-case `name`.
pub fn has_word(name: &str, words: &[&str]) -> bool {
    name.split('_').any(|word| words.contains(&word))
}

/// The name of a parameter without `r#` and outer underscores, or `value` if that leaves nothing.
pub fn plain_name(parameter: &str) -> &str {
    match parameter.trim_start_matches("r#").trim_matches('_') {
        "" => "value",
        name => name,
    }
}

/// The name of a method or a parameter, as that of a variant.
pub fn camel(name: &str) -> String {
    name.trim_start_matches("r#").to_upper_camel_case()
}

impl Planner<'_> {
    /// A word or two that tell `ty` from the others that a method may be for, such as `Slice`.
    pub(super) fn describe(&self, ty: &Ty) -> String {
        match ty {
            Ty::Named(name, _) => camel(self.index.origin(name).1),
            Ty::Ref { to, .. } if matches!(**to, Ty::Slice(_)) || to.is("str") => self.describe(to),
            Ty::Ref { is_mut: true, to, .. } => format!("Mut{}", self.describe(to)),
            Ty::Ref { to, .. } if to.def().is_some() || matches!(**to, Ty::Array(..)) => {
                format!("{}Ref", self.describe(to))
            }
            Ty::Ref { .. } => "Refs".to_owned(),
            Ty::Slice(_) => "Slice".to_owned(),
            Ty::Array(..) => "Array".to_owned(),
            Ty::Tuple(parts) if parts.iter().any(|it| matches!(it, Ty::Ref { .. })) => {
                "Refs".to_owned()
            }
            Ty::Tuple(_) => "Tuple".to_owned(),
            _ => String::new(),
        }
    }

    /// The name of its type as that of a variable, such as `order_id`.
    pub(super) fn variable_for(&self, ty: &Ty) -> String {
        match ty.without_refs() {
            Ty::Named(name, _) => self.index.origin(name).1.to_snake_case(),
            _ => "value".to_owned(),
        }
    }

    /// The last word of that, such as `cache` for an `LruCache`.
    pub(super) fn noun(&self, ty: &Ty) -> String {
        let name = self.variable_for(ty);
        let is_noun =
            |it: &&str| it.len() > 2 && *it != "mut" && syn::parse_str::<syn::Ident>(it).is_ok();
        name.rsplit('_').next().filter(is_noun).unwrap_or(&name).to_owned()
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::driver;

    #[test]
    fn methods_of_one_name_are_told_apart_by_words() {
        driver(
            "#[derive(Default)] pub struct Subject;
            impl Subject { pub fn flush(&mut self) {} }
            impl Extend<u8> for Subject { fn extend<I: IntoIterator<Item = u8>>(&mut self, items: I) {} }
            impl<'a> Extend<&'a u8> for Subject { fn extend<I: IntoIterator<Item = &'a u8>>(&mut self, items: I) {} }
            impl From<&str> for Subject { fn from(text: &str) -> Self { Self } }
            impl From<Vec<u8>> for Subject { fn from(bytes: Vec<u8>) -> Self { Self } }",
        )
        .has(&["Extend(Vec<u8>)", "ExtendRefs(Vec<u8>)", "FromStr(String)", "FromVec(Vec<u8>)"]);
    }
}
