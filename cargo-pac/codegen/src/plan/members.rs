//! The methods of a type that a driver can call, with that type's own arguments filled in.

use super::{Planner, is_same};
use crate::api::{Block, Bound, Method, Name, Ty};
use std::rc::Rc;

/// The standard traits that get actions, and where each is if it must be imported.
const STANDARD: [(&str, &str); 27] = [
    ("AsRef", ""),
    ("BufRead", "std::io::BufRead"),
    ("Clone", ""),
    ("Debug", ""),
    ("Default", ""),
    ("Deref", ""),
    ("DerefMut", ""),
    ("Display", ""),
    ("DoubleEndedIterator", ""),
    ("ExactSizeIterator", ""),
    ("Extend", ""),
    ("From", ""),
    ("FromIterator", ""),
    ("FromStr", "std::str::FromStr"),
    ("Hash", ""),
    ("Hasher", "std::hash::Hasher"),
    ("Index", ""),
    ("IndexMut", ""),
    ("IntoIterator", ""),
    ("Iterator", ""),
    ("Ord", ""),
    ("PartialEq", ""),
    ("PartialOrd", ""),
    ("Read", "std::io::Read"),
    ("Seek", "std::io::Seek"),
    ("TryFrom", ""),
    ("Write", "std::io::Write"),
];

/// The traits of the binary operators. Each has a second, whose name ends in `Assign`.
const OPERATORS: [(&str, &str); 8] = [
    ("Add", "+"),
    ("Sub", "-"),
    ("Mul", "*"),
    ("BitAnd", "&"),
    ("BitOr", "|"),
    ("BitXor", "^"),
    ("Shl", "<<"),
    ("Shr", ">>"),
];

/// These crates' traits serve other tools, and say nothing of how a type behaves.
const TOOL_CRATES: [&str; 6] =
    ["rayon", "arbitrary", "quickcheck", "proptest", "defmt", "schemars"];

/// A trait in a module of such a name trusts its caller, as an `unsafe` function does.
const EXPERT_MODULES: [&str; 6] = ["hazmat", "raw", "guts", "internal", "private", "unchecked"];

/// A method, with what its block says about it.
#[derive(Clone)]
pub struct Member {
    pub method: Method,
    pub of_trait: Option<Bound>,
    /// The type that the block is for, which may be a reference.
    pub self_ty: Ty,
    /// The lifetimes of the block that the type itself has, so that its references must last.
    pub lasting: Vec<String>,
    pub is_derived: bool,
    /// The block is for the same type with other arguments.
    pub is_for_another: bool,
}

impl Member {
    /// A free function.
    pub fn of_function(method: Method) -> Self {
        let lasting = method.generics.lifetimes.clone();
        Self {
            method,
            of_trait: None,
            self_ty: Ty::unit(),
            lasting,
            is_derived: false,
            is_for_another: false,
        }
    }

    /// The name of its trait if that is of `std` or of serde, and else nothing.
    pub fn known_trait(&self) -> &str {
        let is_serde =
            |name: &Name| matches!(name, Name::Foreign(path) if path.starts_with("serde"));
        let name =
            self.of_trait.as_ref().map(|it| &it.name).filter(|it| it.is_standard() || is_serde(it));
        name.map_or("", Name::word)
    }

    /// Such as `+` or `+=`, if it is the method of an operator.
    pub fn operator(&self) -> Option<String> {
        let name = self.known_trait();
        let (_, sign) = OPERATORS.iter().find(|it| it.0 == name.trim_end_matches("Assign"))?;
        Some(format!("{sign}{}", if name.ends_with("Assign") { "=" } else { "" }))
    }
}

impl Planner<'_> {
    pub(super) fn members(&mut self, ty: &Ty) -> Rc<[Member]> {
        if let Some((_, known)) = self.members.iter().find(|it| it.0 == *ty) {
            return Rc::clone(known);
        }
        let blocks = ty.def().map(|def| self.index.blocks(def));
        let mut all = Vec::new();
        for block in blocks.iter().flat_map(|it| it.iter()).filter(|it| it.is_present) {
            all.extend(self.members_of_block(block, ty));
        }
        self.members.push((ty.clone(), all.into()));
        self.members(ty)
    }

    fn members_of_block(&mut self, block: &Block, ty: &Ty) -> Vec<Member> {
        let has_lifetimes = ty.def().is_some_and(|def| self.index.has_lifetimes(def));
        let lasting =
            Vec::from_iter(block.generics.lifetimes.iter().filter(|_| has_lifetimes).cloned());
        let member = |method: &Method| Member {
            method: method.clone(),
            of_trait: block.of_trait.clone(),
            self_ty: block.self_ty.clone(),
            lasting: lasting.clone(),
            is_derived: block.is_derived,
            is_for_another: !is_same(block.self_ty.without_refs(), ty),
        };
        let mut members = Vec::from_iter(block.methods.iter().map(member));
        members.retain(|it| self.paths.sees(it.method.visibility) && self.matters(it));
        if members.is_empty() {
            return members;
        }
        let mut given = block.given(ty);
        let mut open = block.generics.clone();
        open.params.retain(|param| !given.contains_key(&param.name));
        let chosen = self.choose(&open, &open.map_bounds(&|ty| ty.substitute(&given)), 0);
        given.extend(chosen);
        let own_type = |part: Ty| match &part {
            Ty::Assoc(base, name) if **base == Ty::Param("Self".to_owned()) => {
                block.types.iter().find(|it| it.0 == *name).map_or(part, |it| it.1.clone())
            }
            _ => part,
        };
        let filled = |ty: &Ty| self.normalise(&ty.map(&own_type).substitute(&given));
        for member in &mut members {
            member.method = member.method.map_types(&filled);
            member.of_trait = member.of_trait.as_ref().map(|it| it.map_types(&filled));
        }
        members
    }

    /// Whether its trait, if it has one, is one that a driver calls.
    fn matters(&self, member: &Member) -> bool {
        let Some(Bound { name, .. }) = &member.of_trait else { return true };
        match (name, member.known_trait()) {
            (Name::Def(def), _) => {
                let is_offered = self.index.is_exported(*def) || def.0 == self.paths.module.0;
                let is_for_experts =
                    |path: &str| path.split("::").any(|it| EXPERT_MODULES.contains(&it));
                is_offered
                    && self.paths.of(name).is_some_and(|path| !is_for_experts(&path))
                    && !TOOL_CRATES.contains(&self.index.origin(name).0)
            }
            (_, "Hash" | "Ord" | "PartialOrd" | "Debug") => !member.is_derived,
            (_, known) if name.is_standard() => {
                STANDARD.iter().any(|it| it.0 == known) || member.operator().is_some()
            }
            (_, known) => ["", "Serialize", "Deserialize"].contains(&known),
        }
    }

    /// The path of the trait that must be in scope for a call of `member`.
    pub(super) fn import_for(&self, member: &Member) -> Option<String> {
        let name = &member.of_trait.as_ref()?.name;
        match (name, member.known_trait()) {
            (Name::Foreign(path), "Write") if path.contains("fmt") => {
                Some("std::fmt::Write".to_owned())
            }
            // Before the 2021 edition, these are not in the prelude.
            (_, "FromIterator") if self.attempt > 0 => Some("std::iter::FromIterator".to_owned()),
            (_, "TryFrom") if self.attempt > 0 => Some("std::convert::TryFrom".to_owned()),
            (_, "") => self.paths.of(name),
            (_, known) => STANDARD
                .iter()
                .find(|it| it.0 == known && !it.1.is_empty())
                .map(|it| it.1.to_owned()),
        }
    }
}
