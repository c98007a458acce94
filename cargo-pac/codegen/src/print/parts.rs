//! Finds the parts of the system of a driver that exists.

use crate::api::{DefId, Driver, Index, Ty};
use crate::plan::{Part, Role, pointed};
use quote::ToTokens;
use syn::{FnArg, Pat};

/// The values in a driver's system, by the names that its first parameter gives them.
pub fn parts_of(index: &Index, driver: &Driver, subject: DefId) -> Vec<Part> {
    let mut found = Vec::new();
    if let (Some(FnArg::Typed(first)), Some(system)) =
        (driver.function.sig.inputs.first(), driver.system())
    {
        bound(index, &first.pat, &system, subject, &mut found);
    }
    let mut parts: Vec<Part> = Vec::new();
    for (name, is_reference, ty) in found {
        let ty = pointed(&ty)
            .map(|it| it.1)
            .filter(|it| it.def() == Some(subject))
            .unwrap_or(&ty)
            .clone();
        let (role, ty) = match &ty {
            Ty::Named(name, args) if name.word() == "Handles" && args.len() == 1 => {
                (Role::Handles, args[0].clone())
            }
            _ if ty.def() != Some(subject) => (Role::Lent, ty),
            _ if parts.iter().any(|it| it.role == Role::Core) => (Role::Spare, ty),
            _ => (Role::Core, ty),
        };
        parts.push(Part { name, is_reference, ty, role });
    }
    parts
}

/// Adds to `found` each value that `pattern` binds: its name, whether that is a reference, and its type.
fn bound(
    index: &Index,
    pattern: &Pat,
    ty: &Ty,
    subject: DefId,
    found: &mut Vec<(String, bool, Ty)>,
) {
    let members: Vec<(String, Ty)> = match ty {
        Ty::Tuple(types) => {
            types.iter().enumerate().map(|(nth, ty)| (nth.to_string(), ty.clone())).collect()
        }
        _ if ty.def() == Some(subject) => Vec::new(),
        _ => index.fields(ty),
    };
    let is_system = members.iter().any(|(_, member)| member.def() == Some(subject));
    match pattern {
        Pat::Ident(it) if is_system => found.extend(
            members.into_iter().map(|(name, ty)| (format!("{}.{name}", it.ident), false, ty)),
        ),
        Pat::Ident(it) => found.push((it.ident.to_string(), true, ty.clone())),
        Pat::Tuple(syn::PatTuple { elems, .. })
        | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => {
            let leading = elems.iter().take_while(|it| !matches!(it, Pat::Rest(_)));
            leading
                .zip(&members)
                .for_each(|(pattern, (_, ty))| bound(index, pattern, ty, subject, found));
        }
        Pat::Struct(it) => {
            for field in &it.fields {
                let named = members
                    .iter()
                    .filter(|(name, _)| *name == field.member.to_token_stream().to_string());
                named.for_each(|(_, ty)| bound(index, &field.pat, ty, subject, found));
            }
        }
        _ => {}
    }
}
