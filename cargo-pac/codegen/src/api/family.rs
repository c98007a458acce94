//! The places in the source where calls on a type begin: its methods, those of the types that
//! belong with it, and those of what it lends.

use super::{DefId, Index, Method, Receiver, Ty};
use crate::source::Presence;
use std::ops::Range;
use std::path::PathBuf;
use syn::spanned::Spanned;
use syn::{ImplItem, Item, Signature, Visibility};

pub struct Family {
    /// The same for each of its types, from whichever target they are seen.
    pub subject: String,
    pub name: String,
    /// A clone of one of its objects is that object.
    pub is_shared: bool,
    pub sites: Vec<Site>,
}

pub struct Site {
    pub file: PathBuf,
    /// An attribute may go at its start.
    pub range: Range<usize>,
    pub role: Role,
    pub name: String,
    pub is_const: bool,
}

/// `pac-macros` knows these by their names in snake case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Object,
    Method,
    /// Of an `impl` for a reference to the type.
    ByRef,
    ByMut,
    Lent,
    /// It is no call, and the calls that it makes are not the test's, as with `drop`.
    Ignored,
    LentIgnored,
}

impl Index {
    /// `Err` says why calls on it can't be recorded.
    pub fn family(&self, def: DefId) -> Result<Family, String> {
        let members = self.pair_with(def).map_or(vec![def], Vec::from);
        let mut sites = Vec::new();
        for &member in &members {
            sites.push(self.object_site(member)?);
        }
        if let Some(problem) = self.problems(def.0).first() {
            return Err(format!("some of its source could not be read: {problem}"));
        }
        let subject = format!("{}:{}", sites[0].file.display(), sites[0].range.start);
        for &member in &members {
            sites.extend(self.method_sites(member, member != members[0], false));
        }
        let lent = self.lent_by(&members);
        sites.extend(lent.iter().flat_map(|&it| self.method_sites(it, true, true)));
        for future in self.defs(def.0).filter(|it| !lent.contains(it)) {
            sites.extend(self.polling_sites(future, &members));
        }
        let documented = self.documented(def.0);
        for function in self.defs(def.0).filter(|it| documented.contains(it)) {
            let gives = |it: Method| members.iter().any(|&member| builds(&it.output, member));
            if let Item::Fn(it) = self.item(function)
                && self.function(function).is_some_and(gives)
            {
                let (file, name) = (self.file(function).to_owned(), it.sig.ident.to_string());
                sites.push(site(file, &it.vis, &it.sig, &it.block, Role::Method, name));
            }
        }
        let is_shared = members.len() > 1 || self.is_counted(def);
        Ok(Family { subject, name: self.name(members[0]).to_owned(), is_shared, sites })
    }

    /// The two types that one function gives, as for a channel.
    fn pair_with(&self, def: DefId) -> Option<[DefId; 2]> {
        let own = self.methods(def);
        let all = self.defs(def.0).filter_map(|it| self.function(it)).chain(own);
        all.filter(|it| it.receiver == Receiver::None).find_map(|it| {
            let Ty::Tuple(parts) = it.output.unwrapped() else { return None };
            let [first, second] = &parts[..] else { return None };
            let pair = [first.def()?, second.def()?];
            let is_ours = |it: &DefId| it.0 == def.0 && matches!(self.item(*it), Item::Struct(_));
            (pair[0] != pair[1] && pair.contains(&def) && pair.iter().all(is_ours)).then_some(pair)
        })
    }

    fn object_site(&self, def: DefId) -> Result<Site, String> {
        let name = self.name(def).to_owned();
        let Item::Struct(item) = self.item(def) else {
            return Err(format!(
                "`{name}` is an enum, which has no room for a field to follow it by"
            ));
        };
        if self.has_standard_trait(def, "Copy") {
            return Err(format!("`{name}` is `Copy`, and a copy is made unseen"));
        }
        let Range { start, end } = item.span().byte_range();
        let (file, range) =
            (self.file(def).to_owned(), self.def(def).within_macro.unwrap_or(start)..end);
        Ok(Site { file, range, role: Role::Object, name, is_const: false })
    }

    /// The iterators, entries and guards that their methods return, and those that these lead to.
    fn lent_by(&self, members: &[DefId]) -> Vec<DefId> {
        let (mut all, mut done) = (members.to_vec(), 0);
        while let Some(&def) = all.get(done) {
            done += 1;
            let mut types = Vec::new();
            for block in self.blocks(def).iter() {
                let methods = block.methods.iter().filter(|it| it.receiver != Receiver::None);
                types.extend(methods.map(|it| it.output.clone()));
                types.extend(block.types.iter().map(|it| it.1.clone()));
            }
            if matches!(self.item(def), Item::Enum(_)) {
                types.extend(self.field_types(def));
            }
            for found in types.iter().flat_map(Ty::defs).filter(|it| it.0 == def.0) {
                let iterates = || self.has_standard_trait(found, "Iterator");
                if !all.contains(&found) && (self.has_lifetimes(found) || iterates()) {
                    all.push(found);
                }
            }
        }
        all.split_off(members.len())
    }

    /// Where a future that borrows one of `members` is polled. A macro may hide which method returns
    /// it, and the calls that it makes are still not the test's.
    fn polling_sites(&self, def: DefId, members: &[DefId]) -> Vec<Site> {
        let borrows = |ty: &Ty| matches!(ty, Ty::Ref { to, .. } if to.def().is_some_and(|it| members.contains(&it)));
        if !self.fields(&Ty::of(def)).iter().any(|it| it.1.has(&borrows)) {
            return Vec::new();
        }
        let polls = self.methods(def).into_iter().filter(|it| it.output.is("Poll"));
        let names = Vec::from_iter(polls.map(|it| format!("{}::{}", self.name(def), it.name)));
        let sites = self.method_sites(def, true, true).into_iter();
        let polling = sites.filter(|site| names.contains(&site.name));
        polling.map(|site| Site { role: Role::LentIgnored, ..site }).collect()
    }

    fn method_sites(&self, def: DefId, is_prefixed: bool, is_lent: bool) -> Vec<Site> {
        let (mut sites, conditions) = (Vec::new(), &self.source(def.0).conditions);
        for (scope, block) in self.impls_of(def.0, Some(def)) {
            let of_trait = block.item.trait_.as_ref().and_then(|(path, _)| path.segments.last());
            let of_trait = of_trait.map(|segment| segment.ident.to_string());
            let self_ty = scope.ty(&block.item.self_ty);
            for member in block.item.items.iter().filter(|_| block.presence == Presence::Present) {
                let ImplItem::Fn(it) = member else { continue };
                let is_built = || builds(&scope.output(&it.sig.output), def);
                // A derived one has no place in the source.
                if it.sig.ident.span().byte_range().is_empty()
                    || conditions.presence(&it.attrs) != Presence::Present
                    || of_trait.is_none() && !matches!(it.vis, Visibility::Public(_))
                    || it.sig.receiver().is_none() && (is_lent || !is_built())
                {
                    continue;
                }
                let role = match (of_trait.as_deref() == Some("Drop"), is_lent, &self_ty) {
                    (true, true, _) => Role::LentIgnored,
                    (true, ..) => Role::Ignored,
                    (_, true, _) => Role::Lent,
                    (.., Ty::Ref { is_mut: true, .. }) => Role::ByMut,
                    (.., Ty::Ref { .. }) => Role::ByRef,
                    _ => Role::Method,
                };
                let name = match (it.sig.ident.to_string(), &of_trait) {
                    (own, _) if is_prefixed => format!("{}::{own}", self.name(def)),
                    (own, Some(of_trait)) if own == "fmt" => format!("{of_trait}::{own}"),
                    (own, _) if role == Role::ByRef => format!("(&{})::{own}", self.name(def)),
                    (own, _) if role == Role::ByMut => format!("(&mut {})::{own}", self.name(def)),
                    (own, _) => own,
                };
                let file = self.module(scope.module).file.path.clone();
                sites.push(site(file, &it.vis, &it.sig, &it.block, role, name));
            }
        }
        sites
    }
}

fn site(
    file: PathBuf,
    visibility: &Visibility,
    signature: &Signature,
    body: &syn::Block,
    role: Role,
    name: String,
) -> Site {
    let start = match visibility {
        Visibility::Inherited => signature.span(),
        written => written.span(),
    };
    let range = start.byte_range().start..body.span().byte_range().end;
    Site { file, range, role, name, is_const: signature.constness.is_some() }
}

fn builds(output: &Ty, def: DefId) -> bool {
    let is_it = |ty: &Ty| ty.def() == Some(def) || *ty == Ty::Param("Self".to_owned());
    match output.unwrapped() {
        Ty::Tuple(parts) => parts.iter().any(is_it),
        whole => is_it(whole),
    }
}
