//! Takes out test code that does not compile at the other revision.
//!
//! A branch adds a method and a test of it, and the drivers beside that test must still be compared.
//! A function or a type gives way to one of the same name that nothing can use. So whatever needs it
//! fails in turn, and never comes to mean something else.

use crate::against::syntax::{Item, Kind, Module};
use crate::source::{Edits, Import};

/// In every stand-in, and so in the errors that only follow from one.
pub const STAND_IN: &str = "NOT_AT_THAT_REVISION";
/// The errors of a name that is missing, or is a stand-in.
const UNKNOWN_NAME: [&str; 5] = ["E0107", "E0405", "E0412", "E0425", "E0433"];

/// A place at which the compiler reported an error.
pub struct ErrorSite {
    /// The last byte of what the compiler pointed at.
    pub at: usize,
    pub code: String,
}

/// The file's text without the test code that is blamed.
pub fn prune(file: &Module, is_all_test: bool, sites: &[ErrorSite]) -> String {
    let mut edits = Edits::default();
    prune_items(&file.items, is_all_test, sites, &mut edits);
    edits.apply(&file.text)
}

fn prune_items(items: &[Item], in_test: bool, sites: &[ErrorSite], edits: &mut Edits) {
    for item in items.iter().filter(|item| sites.iter().any(|it| item.range.contains(&it.at))) {
        let in_test = in_test || item.is_test_only;
        // No caller gives these parameters, and they can't be inferred.
        let stand_in = |keyword: &str, rest: &str| {
            let (visibility, name) = (&item.visibility, item.names.concat());
            let parameters = format!("const {STAND_IN}: char, const {STAND_IN}_EITHER: char");
            format!("#[cfg(test)] {visibility} {keyword} {name}<{parameters}>{rest} {{}}")
        };
        match &item.kind {
            Kind::Module(Some(inner)) => prune_items(&inner.items, in_test, sites, edits),
            Kind::Impl { header, is_inherent, members } => {
                let is_for_nothing = (sites.iter())
                    .any(|it| header.contains(&it.at) && UNKNOWN_NAME.contains(&it.code.as_str()));
                // Any other impl of a trait stays, since one such as `Drop` acts without being named.
                if in_test && is_for_nothing {
                    edits.remove(&item.range);
                } else if *is_inherent {
                    prune_items(members, in_test, sites, edits);
                }
            }
            _ if !in_test => {}
            Kind::Function { is_method } => {
                edits.replace(
                    &item.range,
                    stand_in("fn", if *is_method { "(&self)" } else { "()" }),
                );
            }
            Kind::Type { .. } => edits.replace(&item.range, stand_in("enum", "")),
            Kind::Use { keyword, imports } => {
                let sound = imports.iter().filter(|import| {
                    !sites.iter().any(|it| import.spans.iter().any(|at| at.contains(&it.at)))
                });
                let mut paths: Vec<String> = sound.map(Import::text).collect();
                if paths.len() == imports.len() {
                    paths.clear();
                }
                edits
                    .replace(&(*keyword..item.range.end), format!("use {{{}}};", paths.join(", ")));
            }
            Kind::MacroCall => edits.remove(&item.range),
            Kind::Module(None) | Kind::Other => {}
        }
    }
}
