//! Arguments that the runtime draws as they are, and how large their numbers may be.

use super::Argument;
use crate::api::{Effect, NumberUse, Ty};
use crate::plan::{Planner, Setting, Value};

const RANGES: [&str; 6] =
    ["Range", "RangeInclusive", "RangeFrom", "RangeTo", "RangeToInclusive", "Bound"];

/// Whether it implements `Action`.
pub fn is_drawn(ty: &Ty) -> bool {
    match (ty, ty.standard()) {
        (Ty::Tuple(parts), _) => parts.len() <= 6 && parts.iter().all(is_drawn),
        (Ty::Array(item, len), _) => is_drawn(item) && matches!(**len, Ty::Const(_)),
        (_, ("bool" | "char" | "f32" | "f64" | "String" | "Duration" | "RangeFull", [])) => true,
        (_, (name, [inner])) => {
            (["Vec", "Option"].contains(&name) || RANGES.contains(&name)) && is_drawn(inner)
        }
        _ => ty.is_integer(),
    }
}

/// Whether an argument of this type, which is used so, may be multiplied with another to size an allocation.
pub fn is_size(ty: &Ty, number_use: NumberUse) -> bool {
    number_use != NumberUse::Plain && ty.is_integer() || ty.is_non_zero()
}

/// The number or the text in it, if a setting on its field can reach that.
fn scalar(ty: &Ty) -> &Ty {
    match ty.standard() {
        (name, [inner]) if name == "Option" || RANGES.contains(&name) => scalar(inner),
        _ => ty,
    }
}

/// The range to draw an integer of this type from, where the runtime's own would not do.
fn range(argument: &Argument, number: &str, is_private: bool) -> Option<&'static str> {
    let (is_signed, bits) = (number.starts_with('i'), &number[1..]);
    let is_count = argument.name.starts_with("num_") || argument.name.ends_with("count");
    let [unsigned, signed] = match (argument.number_use, bits) {
        // Nobody sets a system up with fewer than none of something.
        _ if is_signed && is_count && argument.is_for_start => ["0..=64"; 2],
        (NumberUse::Exponent, _) => ["0..=12", "0..=12"],
        (NumberUse::Size, _) if argument.has_several_sizes => ["0..=64", "-64..=64"],
        (NumberUse::Size, "8" | "size") => return None,
        (NumberUse::Size, _) => ["0..=4096", "-4096..=4096"],
        (NumberUse::Plain, "size") => ["0..=1 << 32", "-(1 << 32)..=1 << 32"],
        // Anyone may pass a public method the largest number, but no program has such an amount or id.
        (NumberUse::Plain, "64" | "128") if is_private || argument.is_domain => {
            ["0..=1 << 32", "-(1 << 32)..=1 << 32"]
        }
        (NumberUse::Plain, _) => return None,
    };
    Some(if is_signed { signed } else { unsigned })
}

impl Planner<'_> {
    /// The rule for a type that implements `Action`.
    pub(super) fn drawn(&mut self, argument: &Argument, ty: &Ty) -> Option<Value> {
        let own = scalar(ty);
        let names_file = argument.effects.contains(&Effect::Files) || self.has_folder;
        let has_text = ty.has(&|it| it.is("String") || it.is("char"));
        // The parts of a tuple or a list each need a setting of their own.
        let needs_parts = names_file && has_text
            || matches!(ty, Ty::Tuple(_)) && argument.number_use != NumberUse::Plain;
        if !is_drawn(ty) || *ty == Ty::unit() || needs_parts && !own.is("String") && !own.is("char")
        {
            return None;
        }
        let is_modest = |it: &(u64, u64)| own.is_integer() && it.1 <= 64 && self.attempt < 2;
        let documented =
            argument.range.filter(is_modest).map(|(low, high)| format!("{low}..={high}"));
        // The work is in proportion to a range's width, and it may lie anywhere.
        if ty.is("Range")
            && (own.is("u32") || own.is("u64"))
            && argument.number_use == NumberUse::Size
            && self.attempt == 0
        {
            let drawn = |name, range: &str| {
                Value::drawn(name, own.clone(), Setting::Range(range.to_owned()))
            };
            return Some(Value::code(
                "$0..$0 + $1",
                [drawn("start", "0..=1 << 17"), drawn("width", "0..=4096")],
            ));
        }
        let setting = match own.standard().0 {
            "String" if names_file && argument.examples.iter().all(|it| !is_harmless(it)) => {
                Setting::FileName
            }
            "String" => {
                let mut examples = argument.examples.clone();
                let compared = self.index.texts_compared_with(self.subject.0, &argument.name);
                // Such a text is a special case, so an ordinary one comes before it.
                examples
                    .extend((examples.is_empty() && !compared.is_empty()).then(|| "a".to_owned()));
                examples.extend(compared);
                let mut seen = std::collections::BTreeSet::new();
                examples.retain(|it| seen.insert(it.clone()) && (!names_file || is_harmless(it)));
                match examples.is_empty() {
                    true => Setting::None,
                    false if names_file => Setting::Values(
                        examples
                            .iter()
                            .map(|it| Value::code(format!("{it:?}.to_owned()"), []))
                            .collect(),
                    ),
                    false => Setting::Examples(examples),
                }
            }
            "Duration" if argument.is_for_waiting && self.attempt == 0 => {
                Setting::Range("..=std::time::Duration::from_millis(250)".into())
            }
            "char" if names_file => Setting::Range("'a'..='z'".into()),
            _ if documented.is_some() => Setting::Range(documented.unwrap_or_default()),
            number
                if own.is_integer()
                    && (self.attempt < 2 || argument.number_use != NumberUse::Plain) =>
            {
                range(argument, number, !self.index.is_exported(self.subject))
                    .map_or(Setting::None, |it| Setting::Range(it.into()))
            }
            _ => Setting::None,
        };
        // Listed texts are no values of an `Option`, so that is left to the rule for containers.
        let fits = own == ty || !matches!(setting, Setting::Values(_));
        fits.then(|| Value::drawn(&argument.name, ty.clone(), setting))
    }
}

/// Whether it names something inside the folder that it is joined to. It has no separator, no drive,
/// nothing that is expanded as `~` and `$` are, and no dot that could become part of a `..`.
fn is_harmless(text: &str) -> bool {
    text.chars().all(|it| it.is_alphanumeric() || "-_@.+#,= ".contains(it))
        && text.split('.').all(|it| !it.trim().is_empty())
}

#[cfg(test)]
mod tests {
    use crate::testing::{call, driver};

    #[test]
    fn a_number_is_large_where_that_is_safe_and_modest_where_it_is_a_size() {
        driver(
            "#[derive(Default)] pub struct Subject(Vec<u8>);
            impl Subject {
                pub fn look(&self, size: usize) -> Option<&u8> { self.0.get(size) }
                pub fn fill_to(&mut self, slot: u32) { self.0.reserve(slot as usize) }
                pub fn grid(&mut self, rows: u16, columns: u16) { self.0 = vec![0; rows as usize * columns as usize] }
                pub fn double(&mut self, times: u8) { self.0.reserve(1 << times) }
                pub fn add(&mut self, amount: u64) {}
            }",
        )
        .has(&[
            "Look(#[action(range = 0..=1 << 32)] usize)",
            "FillTo(#[action(range = 0..=4096)] u32)",
            "Grid(#[action(range = 0..=64)] u16, #[action(range = 0..=64)] u16)",
            "Double(#[action(range = 0..=12)] u8)",
            "Add(u64)",
        ]);
    }

    #[test]
    fn a_text_gets_the_literals_that_its_name_is_compared_with() {
        call("fn is_declined(last4: &str) -> bool { last4 == \"0002\" }", "last4: String")
            .has(&["Call(#[action(examples = [\"a\", \"0002\"])] String)"]);
    }

    #[test]
    fn a_range_that_is_gone_through_is_narrow_but_may_start_far_off() {
        driver("#[derive(Default)] pub struct Subject; impl Subject { pub fn fill(&mut self, range: std::ops::Range<u32>) { for _ in range {} } }")
            .has(&["Fill(#[action(range = 0..=1 << 17)] u32, #[action(range = 0..=4096)] u32)", "subject.fill(start..start + width)"]);
    }

    #[test]
    fn a_time_that_may_be_waited_for_is_short() {
        crate::testing::driver("#[derive(Default)] pub struct Subject; impl Subject { pub async fn wait(&self, patience: std::time::Duration) {} }")
            .has(&["range = ..=std::time::Duration::from_millis(250)"]);
    }

    #[test]
    fn an_example_is_harmless_unless_it_could_leave_its_folder() {
        assert!(["a@a.a", "+1 555", "ORD-1"].into_iter().all(super::is_harmless));
        let harmful =
            ["", ".", "..", " . ", "a.", ".a", "a/b", "a\\b", "C:a", "~", "$HOME", "%TEMP%"];
        assert!(!harmful.into_iter().any(super::is_harmless));
    }
}
