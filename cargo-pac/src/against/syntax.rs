//! A crate's source as a tree of modules and items, each known to be test code or not.

use crate::source::Import;
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

/// The items of one file or one inline module, with the text that they stand in.
pub struct Module {
    pub file: PathBuf,
    /// All of the file, also for an inline module.
    pub text: Rc<str>,
    pub items: Vec<Item>,
    /// Where an item can be added.
    pub end: usize,
    pub is_inline: bool,
    /// It starts with `#![cfg(test)]`.
    pub is_test_only: bool,
}

/// One item of a module or of an `impl` block, with what it takes to move it to another file.
pub struct Item {
    pub kind: Kind,
    /// With its attributes.
    pub range: Range<usize>,
    /// Those that it defines or imports.
    pub names: Vec<String>,
    pub visibility: String,
    /// Its `#[cfg]` attributes, as text.
    pub conditions: String,
    /// A test, a driver, or under `cfg(test)`.
    pub is_test_only: bool,
    /// A test or a driver.
    pub is_test: bool,
    /// Its place decides what can use it, as for `macro_rules!`.
    pub defines_macros: bool,
    /// Every identifier in it, or in its header if it has items of its own.
    pub words: BTreeSet<String>,
    /// By `include!` and its like.
    pub includes: Vec<PathBuf>,
}

/// What sort of item an [`Item`] is, with the parts that only that sort has.
pub enum Kind {
    /// `None` if its file could not be found or parsed.
    Module(Option<Module>),
    Function {
        is_method: bool,
    },
    Type {
        derives_action: bool,
    },
    /// `keyword` is where `use` starts.
    Use {
        keyword: usize,
        imports: Vec<Import>,
    },
    /// `header` ends at the brace.
    Impl {
        header: Range<usize>,
        is_inherent: bool,
        members: Vec<Item>,
    },
    MacroCall,
    Other,
}

impl Module {
    /// Visits each item at any depth, with its module, and whether it is in test code.
    pub fn visit<'a>(&'a self, in_test: bool, visit: &mut impl FnMut(&'a Self, &'a Item, bool)) {
        for item in &self.items {
            let in_test = in_test || item.is_test_only;
            visit(self, item, in_test);
            match &item.kind {
                Kind::Module(Some(inner)) => inner.visit(in_test, visit),
                Kind::Impl { members, .. } => {
                    members.iter().for_each(|it| visit(self, it, in_test || it.is_test_only));
                }
                _ => {}
            }
        }
    }

    /// The identifiers that test code uses, or those that the rest does.
    pub fn words(&self, of_tests: bool) -> BTreeSet<String> {
        let mut words = BTreeSet::new();
        self.visit(false, &mut |_, item, in_test| {
            let only_declares =
                matches!(item.kind, Kind::Use { .. } | Kind::Type { derives_action: true });
            if in_test == of_tests && (of_tests || !only_declares) {
                words.extend(item.words.iter().cloned());
            }
        });
        words
    }

    /// The files that only test code brings in, or those that the rest does.
    pub fn files(&self, of_tests: bool) -> BTreeSet<PathBuf> {
        let mut files = BTreeSet::from_iter((!of_tests).then(|| self.file.clone()));
        self.visit(false, &mut |_, item, in_test| {
            if in_test == of_tests {
                files.extend(item.includes.iter().cloned());
                files.extend(item.module().filter(|it| !it.is_inline).map(|it| it.file.clone()));
            }
        });
        files
    }

    /// The actions of a driver that stands among the rest are test code, unless the rest uses them.
    pub fn claim_actions(&mut self, product: &BTreeSet<String>) {
        for item in &mut self.items {
            match &mut item.kind {
                Kind::Module(Some(inner)) => inner.claim_actions(product),
                Kind::Type { derives_action: true } => {
                    item.is_test_only |= !item.names.iter().any(|name| product.contains(name));
                }
                _ => {}
            }
        }
    }
}

impl Item {
    pub fn module(&self) -> Option<&Module> {
        match &self.kind {
            Kind::Module(module) => module.as_ref(),
            _ => None,
        }
    }

    /// Whether it, or an item of its module at any depth, is such.
    pub fn holds(&self, is_such: impl Fn(&Item) -> bool) -> bool {
        let mut found = is_such(self);
        if let Some(module) = self.module() {
            module.visit(false, &mut |_, item, _| found |= is_such(item));
        }
        found
    }
}
