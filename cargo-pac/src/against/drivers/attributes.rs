//! What an item's attributes say of it.

use crate::api::{ATTRIBUTE, arguments};
use syn::{Attribute, Meta};

pub fn needs_test(attribute: &Attribute) -> bool {
    fn implies_test(condition: &Meta) -> bool {
        let is = |name| condition.path().is_ident(name);
        is("test")
            || is("all") && arguments(condition).iter().any(implies_test)
            || is("any") && {
                let choices = arguments(condition);
                !choices.is_empty() && choices.iter().all(implies_test)
            }
    }
    attribute.path().is_ident("cfg") && arguments(&attribute.meta).iter().any(implies_test)
}

/// Not under `cfg_attr`, where the function is also there without it.
pub fn marks_a_test(meta: &Meta) -> bool {
    meta.path().segments.last().is_some_and(|last| last.ident == "test" || last.ident == ATTRIBUTE)
}
