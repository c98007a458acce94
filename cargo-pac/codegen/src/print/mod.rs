//! Writes a [`Plan`] as Rust: as a new file, or as additions to a driver that exists.
//!
//! A [`Printer`] starts from the driver's own actions. An import, a mirror type, a stub or a function
//! is printed when something first needs it, so the file holds nothing that is not used.

mod actions;
mod examples;
mod existing;
mod file;
mod laws;
mod lines;
mod mirrors;
mod names;
mod options;
mod parts;
mod results;
mod scope;
mod stubs;
mod values;

pub use existing::{Additions, Existing, new_methods};
pub use file::NewFile;
pub use options::with_option;
pub use parts::parts_of;

use crate::api::{Index, Paths};
use crate::plan::{PartId, Piece, Plan, free};
use lines::{Item, Lines, Owner};
use std::collections::{BTreeMap, BTreeSet};

/// A method that a comment with this start names is not added by an update.
const LEFT_OUT: &str = "Not called:";
/// Starts the comment that lists what was written once. An update does not add it again.
const WRITTEN: &str =
    "Leave this list as it is, so that `cargo pac init --update` restores nothing you delete:";

/// Prints one plan once.
pub struct Printer<'p> {
    index: &'p Index,
    paths: &'p Paths<'p>,
    plan: &'p Plan,
    /// The name by which the driver's crate knows `pac-runtime`.
    runtime: &'p str,
    /// The path that each imported name stands for. A trait that is imported only for its methods has
    /// its path for a name.
    imports: BTreeMap<String, String>,
    /// The names that the file imports, and those that it defines, before anything is added.
    imported: BTreeSet<String>,
    defined: BTreeSet<String>,
    /// In the order in which they were first needed.
    items: Vec<(Item, Support)>,
    /// What is being printed, and who has needed each item.
    owner: Owner,
    users: BTreeMap<Item, BTreeSet<Owner>>,
    /// The methods and the variants that have been printed.
    written: BTreeSet<String>,
    /// A declaration inside `mod drawn` is being printed.
    is_in_drawn: bool,
}

/// A printed [`Item`], and what its users must know of it.
#[derive(Clone, Default)]
struct Support {
    /// The name of its type, and the name of its function.
    name: String,
    function: String,
    /// What goes inside `mod drawn`.
    drawn: Lines,
    lines: Lines,
    /// The parts that its function takes.
    parts: BTreeSet<PartId>,
    can_fail: bool,
    is_async: bool,
    /// How many actions of the model a field of its type makes.
    listed: usize,
}

/// A driver's file, and what the compiler's complaints about it mean for the plan.
pub struct Printed {
    pub text: String,
    /// The first segment of each path that it uses.
    pub crates: BTreeSet<String>,
    /// The variants of its arguments that it never passes.
    pub undrawn: BTreeSet<String>,
    lines: Lines,
    users: BTreeMap<Item, BTreeSet<Owner>>,
}

impl<'p> Printer<'p> {
    pub fn new(index: &'p Index, paths: &'p Paths<'p>, plan: &'p Plan, runtime: &'p str) -> Self {
        let (imports, imported, defined, items, users, written) = Default::default();
        Self {
            index,
            paths,
            plan,
            runtime,
            imports,
            imported,
            defined,
            items,
            owner: Owner::Nobody,
            users,
            written,
            is_in_drawn: false,
        }
    }

    /// Does `work` on behalf of `owner`.
    fn owned_by<T>(&mut self, owner: &Owner, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (
            std::mem::replace(&mut self.owner, owner.clone()),
            std::mem::take(&mut self.is_in_drawn),
        );
        let result = work(self);
        (self.owner, self.is_in_drawn) = outer;
        result
    }

    fn note_use(&mut self, item: &Item) {
        self.users.entry(item.clone()).or_default().insert(self.owner.clone());
    }

    /// The `item`, which `print` prints if this is its first use. It has its `names` before that, since
    /// it may mention itself.
    fn support(
        &mut self,
        item: Item,
        names: [String; 2],
        print: impl FnOnce(&mut Self, Support) -> Support,
    ) -> Support {
        self.note_use(&item);
        if let Some((_, known)) = self.items.iter().find(|it| it.0 == item) {
            return known.clone();
        }
        let is_rival = |it: &Item| matches!(it, Item::Mirror(_)) == matches!(item, Item::Mirror(_));
        let is_taken = |name: &str| {
            self.items
                .iter()
                .any(|(other, it)| is_rival(other) && (it.name == name || it.function == name))
                || !matches!(item, Item::Mirror(_)) && self.imports.contains_key(name)
        };
        let [name, function] =
            names.map(|wish| if wish.is_empty() { wish } else { free(&wish, is_taken) });
        let (place, named) = (self.items.len(), Support { name, function, ..Support::default() });
        self.items.push((item.clone(), named.clone()));
        self.items[place].1 = self.owned_by(&Owner::Item(item), |printer| print(printer, named));
        self.items[place].1.clone()
    }

    /// The items that the file does not define yet: what goes inside `mod drawn`, and what goes after it.
    fn new_items(&self) -> (Lines, Lines) {
        let (mut drawn, mut rest) = (Lines::default(), Lines::default());
        let is_mirror = |item: &Item| matches!(item, Item::Mirror(_));
        let mut items = Vec::from_iter(&self.items);
        items.sort_by_key(|(item, _)| !is_mirror(item));
        for (item, support) in items {
            let name = if is_mirror(item) {
                format!("drawn::{}", support.name)
            } else {
                support.name.clone()
            };
            if !self.defined.contains(&name) {
                drawn.append(support.drawn.clone());
                rest.append(support.lines.clone());
            }
        }
        (drawn, rest)
    }

    fn finish(self, lines: Lines) -> Printed {
        let paths = self
            .users
            .keys()
            .filter_map(|item| if let Item::Import(path) = item { Some(path) } else { None });
        let crates = paths.filter_map(|path| Some(path.split_once("::")?.0.to_owned())).collect();
        let mirrors = self.users.keys().filter_map(|item| {
            if let Item::Mirror(id) = item { Some(&self.plan.mirrors[id.0]) } else { None }
        });
        let undrawn = mirrors
            .flat_map(|mirror| mirror.undrawn().map(|it| format!("{}::{it}", mirror.name)))
            .collect();
        Printed { text: lines.text.clone(), crates, undrawn, lines, users: self.users }
    }
}

impl Printed {
    /// The pieces to give up if the compiler refuses the text at `byte`: the piece that the text is of,
    /// or those that need the item which it is of.
    pub fn culprits(&self, byte: usize) -> BTreeSet<Piece> {
        let (mut waiting, mut seen, mut pieces) =
            (vec![self.lines.owner(byte)], BTreeSet::new(), BTreeSet::new());
        while let Some(owner) = waiting.pop() {
            match owner {
                Owner::Piece(piece) => _ = pieces.insert(*piece),
                Owner::Item(item) if seen.insert(item) => {
                    waiting.extend(self.users.get(item).into_iter().flatten())
                }
                _ => {}
            }
        }
        pieces
    }

    /// Whether the text at `byte` is shared. An error there spoils the pieces that use it, so their own errors mean nothing.
    pub fn is_shared(&self, byte: usize) -> bool {
        matches!(self.lines.owner(byte), Owner::Item(_) | Owner::Piece(Piece::Start))
    }
}
