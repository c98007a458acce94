//! Makes a reply of what a call returns: drains iterators, polls futures, and keeps handles.

use super::choose::value;
use super::names::is_name;
use super::{Draft, Reason, Role, Writer};
use crate::api::{Name, Ty};

/// Types of these names are iterators, though a macro may hide their `impl`.
const ITERATORS: [&str; 7] =
    ["Iter", "IterMut", "IntoIter", "Keys", "Values", "ValuesMut", "Drain"];
/// An `IndexMap`'s order is steady.
const UNORDERED: [&str; 4] = ["HashMap", "HashSet", "HashTable", "RawTable"];

/// `body`, which speaks of `it`, as a function.
fn function_of(pattern: &str, body: &str) -> String {
    match body.strip_suffix(&format!("({pattern})")).filter(|name| is_name(name)) {
        Some(name) => name.to_owned(),
        None => format!("|{pattern}| {body}"),
    }
}

impl Writer<'_> {
    /// An expression of the type `Reply`.
    pub(super) fn reply(
        &mut self,
        draft: &mut Draft,
        call: &str,
        ty: &Ty,
    ) -> Result<String, Reason> {
        let (call, ty) = match self.polled(call, ty) {
            // A closure, as for `may_panic`, can't await. The next attempt polls.
            Some((polled, output)) if self.may_await(draft) && polled.starts_with("polled(") => {
                let reply = self.reply(draft, "it", &output)?;
                return Ok(format!("awaited({call}).await.map_or(reply!(false), |it| {reply})"));
            }
            Some((polled, output)) => (polled, Ty::foreign("Option", [output])),
            None => (call.to_owned(), ty.clone()),
        };
        let is_io = matches!(&ty, Ty::Named(Name::Foreign(path), args) if path.contains("::io::") || path.contains("::fmt::")
            || matches!(args.get(1), Some(Ty::Named(Name::Foreign(error), _)) if error.contains("::io::")));
        // Writing to a vector never fails.
        let cores = Vec::from_iter(self.parts.iter().map(|part| part.ty.clone()));
        let is_io = is_io
            || (ty.standard().0 == "Result"
                && cores.iter().any(|it| self.implementation(it, "Write").is_some()));
        draft.call.can_refuse |= ["Option", "Result", "bool"].contains(&ty.standard().0) && !is_io;
        if let Some(used) =
            self.guarded(draft, ty.payload().map_or(&*call, |_| "it"), ty.payload().unwrap_or(&ty))
        {
            return Ok(match ty.standard().0 {
                "Option" => format!("{call}.map_or(reply!(false), |it| {used})"),
                "Result" => {
                    format!("{call}.map_or_else(|error| reply!(Err::<(), _>(error)), |it| {used})")
                }
                _ => used,
            });
        }
        let shown = self.shown(draft, &call, &ty).unwrap_or(call);
        let filled = draft.filled.join(", ");
        Ok(match ty.payload() {
            _ if filled.is_empty() => format!("reply!({shown})"),
            Some(_) if draft.attempt == 0 => format!("reply!({shown}.map(|it| (it, {filled})))"),
            _ if ty == Ty::unit() => {
                draft.setup.push(format!("{shown};"));
                if draft.filled.len() == 1 {
                    format!("reply!({filled})")
                } else {
                    format!("reply!(({filled}))")
                }
            }
            _ if draft.attempt == 0 => format!("reply!(({shown}, {filled}))"),
            _ => format!("reply!((format!(\"{{:?}}\", {shown}), {filled}))"),
        })
    }

    fn may_await(&self, draft: &Draft) -> bool {
        self.plan.has_runtime && self.nesting == 0 && draft.attempt == 0
    }

    /// Whether the order of its items may differ from run to run.
    pub(super) fn is_hashed(&self, ty: &Ty) -> bool {
        self.holds_any(ty, &UNORDERED)
    }

    /// With its output, if it is a future or the result of a poll.
    pub(super) fn polled(&mut self, call: &str, ty: &Ty) -> Option<(String, Ty)> {
        let output = match (ty, ty.standard()) {
            (_, ("Poll", [output])) => return Some((format!("ready({call})"), output.clone())),
            (Ty::Any(bounds), _) => {
                bounds.iter().find(|it| it.name.word() == "Future")?.assoc("Output").cloned()
            }
            (Ty::Named(name, _), _) if name.word().ends_with("Future") => None,
            _ if self.implementation(ty, "Future").is_some() => {
                Some(self.normalise(&Ty::Assoc(Box::new(ty.clone()), "Output".to_owned())))
            }
            _ => return None,
        };
        Some((format!("polled({call})"), output.unwrap_or(Ty::Unknown(String::new()))))
    }

    /// Its item, and whether it has two ends.
    pub(super) fn as_iterator(&mut self, ty: &Ty) -> Option<(Ty, bool)> {
        let unknown = || Ty::Unknown(String::new());
        match ty {
            Ty::Any(bounds) => {
                let bound = bounds.iter().find(|it| it.name.word().ends_with("Iterator"))?;
                Some((
                    bound.assoc("Item").cloned().unwrap_or_else(unknown),
                    bounds.iter().any(|it| it.name.word() == "DoubleEndedIterator"),
                ))
            }
            Ty::Named(Name::Def(def), _) if self.part(Role::Core, ty).is_none() => {
                let Some(block) = self.implementation(ty, "Iterator") else {
                    return ITERATORS.contains(&self.index.name(*def)).then(|| (unknown(), true));
                };
                let item = block
                    .types
                    .first()
                    .map_or_else(unknown, |(_, item)| item.substitute(&block.given(ty)));
                Some((
                    self.normalise(&item),
                    self.implementation(ty, "DoubleEndedIterator").is_some(),
                ))
            }
            Ty::Named(name, _) => {
                let is_one = ["Iter", "Drain", "Keys", "Values", "Chars"]
                    .iter()
                    .any(|it| name.word().contains(it));
                (is_one || matches!(name, Name::Foreign(path) if path.contains("::iter::")))
                    .then(|| (unknown(), true))
            }
            _ => None,
        }
    }

    /// Whether it holds a type whose name has one of these words.
    pub(super) fn holds_any(&self, ty: &Ty, words: &[&str]) -> bool {
        self.index.holds(ty, &|ty| {
            let name = match ty {
                Ty::Named(Name::Def(def), _) => self.index.name(*def),
                Ty::Named(name, _) => name.word(),
                _ => "",
            };
            words.iter().any(|word| name.contains(word))
        })
    }

    /// What to print in place of `value`. `None` if that is the value itself.
    fn shown(&mut self, draft: &mut Draft, code: &str, ty: &Ty) -> Option<String> {
        if let Some(inner) = ty.payload() {
            return Some(format!("{code}.map({})", self.mapping(draft, inner)?));
        }
        if let Some((item, has_two_ends)) = self.as_iterator(ty) {
            // Only what it lends is changed. Its handles are shown, and not kept.
            let parts = std::mem::take(&mut self.parts);
            let mapping = self.mapping(draft, &item).filter(|_| {
                draft.attempt < 2 && item.has(&|it| matches!(it, Ty::Ref { is_mut: true, .. }))
            });
            self.parts = parts;
            // In a hash order, the first few items differ from run to run, and all of them do not.
            let has_two_ends = has_two_ends && draft.attempt == 0;
            let is_hashed = !has_two_ends && self.parts.iter().any(|part| self.is_hashed(&part.ty));
            let items = mapping.map_or(code.to_owned(), |mapping| format!("{code}.map({mapping})"));
            return Some(match has_two_ends {
                true => format!("from_ends({items}, &{})", self.field(draft, "ends", "Vec<bool>")),
                false if is_hashed => format!("from_front({items}, 0)"),
                false => format!("from_front({items}, {})", self.field(draft, "first", "usize")),
            });
        }
        if let Some(handles) = self.part(Role::Handles, ty) {
            return Some(format!("{}.add({code})", handles.name));
        }
        if let Some(spare) = self.part(Role::Spare, ty) {
            return Some(format!("{} = {code}", spare.place));
        }
        match ty {
            Ty::Ref { is_mut: true, to, .. } if **to == value() => Some(format!("bump({code})")),
            // Such as a builder's own `&mut self`, whose `Debug` would pin its inside.
            Ty::Ref { to, .. }
                if self.part(Role::Core, to).is_some()
                    || (to.def().is_some()
                        && self.guards.iter().any(|it| it.def() == to.def())) =>
            {
                Some(format!("{{ let _ = {code}; }}"))
            }
            Ty::Pointer => Some(format!("{{ let _ = {code}; }}")),
            Ty::Tuple(_) => {
                let mapping = self.mapping(draft, ty)?;
                let (pattern, body) = mapping.strip_prefix('|')?.split_once("| ")?;
                Some(format!("{{ let {pattern} = {code}; {body} }}"))
            }
            _ => None,
        }
    }

    fn mapping(&mut self, draft: &mut Draft, ty: &Ty) -> Option<String> {
        let Ty::Tuple(parts) = ty else {
            return Some(function_of("it", &self.shown(draft, "it", ty)?));
        };
        let names: Vec<String> = ('a'..='z').take(parts.len()).map(String::from).collect();
        let shown: Vec<String> = names
            .iter()
            .zip(parts)
            .map(|(name, ty)| self.shown(draft, name, ty).unwrap_or(name.clone()))
            .collect();
        (shown != names).then(|| format!("|({})| ({})", names.join(", "), shown.join(", ")))
    }
}
