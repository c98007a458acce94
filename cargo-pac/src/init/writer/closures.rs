//! Closures as arguments. None keeps state that decides anything, so a hash order has no say.

use super::names::is_drawn;
use super::{Draft, Reason, Writer};
use crate::api::{Bound, Ty};

const NAMES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

impl Writer<'_> {
    pub(super) fn closure(&mut self, draft: &mut Draft, bound: &Bound) -> Result<String, Reason> {
        let (count, output) = (
            bound.args.len().min(NAMES.len()),
            bound.assoc("Output").cloned().unwrap_or(Ty::unit()),
        );
        let using = |is_used: &dyn Fn(usize) -> bool| {
            let names = (0..count).map(|nth| if is_used(nth) { NAMES[nth] } else { "_" });
            format!("|{}|", Vec::from_iter(names).join(", "))
        };
        let (all, none, looks) =
            (using(&|_| true), using(&|_| false), count > 0 && draft.attempt == 0);
        let seen = if count == 1 {
            NAMES[0].to_owned()
        } else {
            format!("({})", NAMES[..count].join(", "))
        };
        let changeable = bound
            .args
            .iter()
            .position(|it| matches!(it, Ty::Ref { is_mut: true, to, .. } if is_drawn(to)));
        Ok(match (output.standard().0, changeable) {
            ("bool", _) if looks => {
                format!("{all} choose({}, {seen})", self.field(draft, "salt", "u8"))
            }
            ("Ordering", _) if count >= 2 => {
                format!(
                    "{} Ord::cmp({1}a, {1}{2})",
                    using(&|nth| nth == 0 || nth == count / 2),
                    if matches!(bound.args[0], Ty::Ref { .. }) { "" } else { "&" },
                    NAMES[count / 2]
                )
            }
            (_, Some(nth)) if output == Ty::unit() => {
                let value = self.argument(draft, "value", bound.args[nth].without_refs())?;
                format!(
                    "{} *{} = {value}{}",
                    using(&|it| it == nth),
                    NAMES[nth],
                    if draft.attempt == 0 { "" } else { ".clone()" }
                )
            }
            _ if output == Ty::unit() && looks && bound.name.word() != "Fn" => {
                let log = self.variable(draft, "seen");
                draft.setup.push(format!("let mut {log} = Vec::new();"));
                draft.filled.push(log.clone());
                format!("{all} {log}.push(format!(\"{{:?}}\", {seen}))")
            }
            _ if output == Ty::unit() => format!("{none} ()"),
            _ => {
                let result = self.argument(draft, "result", &output)?;
                if draft.attempt == 0 {
                    format!("{none} {result}")
                } else {
                    format!("move {none} {result}.clone()")
                }
            }
        })
    }
}
