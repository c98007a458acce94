//! Arguments whose types come from `std` or from well-known crates, and can't be drawn as they are.

use super::Argument;
use crate::api::{Effect, Name, Ty};
use crate::plan::naming::has_word;
use crate::plan::{Planner, Reason, Setting, Value};

/// What a well-known type is built from.
#[derive(Clone, Copy)]
enum Input {
    Nothing,
    /// A type that is drawn as the argument itself would be.
    Drawn(&'static str),
    Bytes,
    /// An integer of this type, from this range.
    Number(&'static str, &'static str),
    /// A time near the test's clock.
    Moment,
}

use Input::*;

/// A crate, one of its types, and the code that builds one. `$C` stands for the crate's name.
const TYPES: [(&str, &str, Input, &str); 30] = [
    ("std", "Context", Nothing, "@[std::task::Context]::from_waker(@[std::task::Waker]::noop())"),
    ("std", "Waker", Nothing, "@[std::task::Waker]::noop().clone()"),
    ("std", "PhantomData", Nothing, "@[std::marker::PhantomData]"),
    ("std", "RandomState", Nothing, "Default::default()"),
    ("std", "BuildHasherDefault", Nothing, "Default::default()"),
    ("std", "SeekFrom", Number("i64", "-8..=8"), "$T::Current($0)"),
    ("std", "Ordering", Number("i8", "-1..=1"), "$0.cmp(&0)"),
    ("std", "OsString", Drawn("String"), "$T::from($0)"),
    ("std", "IpAddr", Drawn("u8"), "$T::from([192, 0, 2, $0])"),
    ("std", "Ipv4Addr", Drawn("u8"), "$T::new(192, 0, 2, $0)"),
    ("std", "SystemTime", Moment, "$0.time()"),
    ("std", "Instant", Moment, "$0.instant()"),
    ("pac_runtime", "StableHasher", Nothing, "$T::default()"),
    ("pac_runtime", "Counted", Drawn("u16"), "$T::new($0)"),
    ("tokio", "Instant", Drawn("std::time::Duration"), "tokio::time::Instant::now() + $0"),
    ("anyhow", "Error", Nothing, "$C::Error::msg(\"failed\")"),
    ("bytes", "Bytes", Bytes, "$T::from($0)"),
    ("bytes", "BytesMut", Bytes, "$T::from(&$0[..])"),
    ("uuid", "Uuid", Drawn("u8"), "$T::from_u128($0.into())"),
    ("rust_decimal", "Decimal", Number("i64", "-1_000_000..=1_000_000"), "$T::new($0, 2)"),
    ("chrono", "DateTime", Moment, "$T::from_timestamp($0.seconds(), 0).unwrap()"),
    (
        "chrono",
        "NaiveDateTime",
        Moment,
        "@[$C::DateTime]::from_timestamp($0.seconds(), 0).unwrap().naive_utc()",
    ),
    (
        "chrono",
        "NaiveDate",
        Number("i32", "-400..=400"),
        "$T::from_num_days_from_ce_opt(741_078 + $0).unwrap()",
    ),
    ("chrono", "NaiveTime", Number("u32", "0..24"), "$T::from_hms_opt($0, 0, 0).unwrap()"),
    ("chrono", "TimeDelta", Drawn("pac_runtime::TimeStep"), "$T::from_std($0.0).unwrap()"),
    ("time", "OffsetDateTime", Moment, "$T::from_unix_timestamp($0.seconds()).unwrap()"),
    ("time", "UtcDateTime", Moment, "$T::from_unix_timestamp($0.seconds()).unwrap()"),
    ("time", "Date", Number("i32", "-400..=400"), "$T::from_julian_day(2_462_503 + $0).unwrap()"),
    ("time", "Time", Number("u8", "0..24"), "$T::from_hms($0, 0, 0).unwrap()"),
    (
        "time",
        "Duration",
        Drawn("pac_runtime::TimeStep"),
        "$T::milliseconds($0.0.as_millis() as i64)",
    ),
];

/// How the types of dates are made of a time, for a clock trait that gives today's date.
const DATES: [(&str, &str); 2] = [
    ("NaiveDate", "@[$C::DateTime]::from_timestamp($0.seconds(), 0).unwrap().date_naive()"),
    ("Date", "@[$C::OffsetDateTime]::from_unix_timestamp($0.seconds()).unwrap().date()"),
];

fn now() -> Value {
    Value::code("@[pac_runtime::Moment]::Now", [])
}

impl Planner<'_> {
    pub(super) fn well_known(
        &mut self,
        argument: &Argument,
        ty: &Ty,
    ) -> Option<Result<Value, Reason>> {
        let is_error = |ty: &Ty| matches!(ty, Ty::Any(bounds) if bounds.iter().any(|it| it.name.word() == "Error"));
        let (name, args) = match (ty, ty.standard()) {
            (_, ("Box", [inner])) if is_error(inner) => {
                return Some(Ok(Value::code("\"failed\".into()", [])));
            }
            (Ty::Ref { to, .. }, _) if to.is("Context") => {
                return Some(self.argument(argument, to).map(|it| Value::code("&mut $0", [it])));
            }
            (Ty::Named(Name::Foreign(path), _), ("Error", _)) if path.contains("io") => {
                return Some(Ok(Value::code("std::io::Error::other(\"failed\")", [])));
            }
            (Ty::Named(name, args), _) if name.def() != Some(self.subject) => (name, args),
            _ => return None,
        };
        if let Some(channel) = self.channel(name, args) {
            return Some(Ok(channel));
        }
        if let Some(number) = name.word().strip_prefix("NonZero") {
            let number =
                args.first().cloned().unwrap_or_else(|| Ty::foreign(&number.to_lowercase(), []));
            let range = if argument.has_several_sizes || number.is("u8") || number.is("i8") {
                "1..=64"
            } else {
                "1..=4096"
            };
            let drawn = Value::drawn(&argument.name, number, Setting::Range(range.into()));
            return Some(Ok(Value::typed("$T::new($0).unwrap()", ty, [drawn])));
        }
        let (_, _, input, template) = self.known_type(name)?;
        let drawn = |ty, setting| Value::drawn(&argument.name, ty, setting);
        let plain = |path: &str| drawn(Ty::foreign(path, []), Setting::None);
        let input = match input {
            Nothing => None,
            // It may name a file, as any other text may.
            Drawn("String") => self.drawn(argument, &Ty::foreign("String", [])),
            Drawn(path) => Some(plain(path)),
            Bytes => Some(drawn(Ty::vec(Ty::foreign("u8", [])), Setting::None)),
            Number(number, range) => {
                Some(drawn(Ty::foreign(number, []), Setting::Range(range.into())))
            }
            Moment => {
                self.plan.effects.insert(Effect::TestClock);
                // A caller's `now` never runs backwards.
                Some(if argument.name == "now" { now() } else { plain("pac_runtime::Moment") })
            }
        };
        Some(Ok(self.filled(template, name, ty, input)))
    }

    /// The sending end of a channel, whose items join the reply of the step that sent them.
    fn channel(&self, name: &Name, args: &[Ty]) -> Option<Value> {
        let make = match self.index.origin(name) {
            ("std", "Sender") => "std::sync::mpsc::channel()",
            ("std", "SyncSender") => "std::sync::mpsc::sync_channel(1_024)",
            ("tokio", "UnboundedSender") => "tokio::sync::mpsc::unbounded_channel()",
            ("tokio", "Sender") if matches!(name, Name::Foreign(path) if path.contains("mpsc")) => {
                "tokio::sync::mpsc::channel(1_024)"
            }
            _ => return None,
        };
        let item = args.first()?;
        let shown = match self.can_show(item) {
            true => String::new(),
            false => self
                .shown(item, if self.index.is_enum(item) { "&it" } else { "it" }, 0)
                .map_or(".map(drop)".to_owned(), |it| format!(".map(|it| {it})")),
        };
        let template = format!(
            "@[pac_runtime::drive::Stub]::receiving({make}, |it| it.try_recv().ok(){shown})"
        );
        Some(Value::typed(template.replace("channel(", "channel::<$U>("), item, []))
    }

    fn known_type(&self, name: &Name) -> Option<(&'static str, &'static str, Input, &'static str)> {
        TYPES.into_iter().find(|it| (it.0, it.1) == self.index.origin(name))
    }

    fn filled(&self, template: &str, name: &Name, ty: &Ty, input: Option<Value>) -> Value {
        let krate =
            name.def().map_or(self.index.origin(name).0, |def| self.paths.crate_name(def.0));
        // `from_timestamp` gives a time in UTC, which converts to one in any other zone.
        let is_zoned = matches!(ty, Ty::Named(_, args) if args.first().is_some_and(|it| self.describe(it) != "Utc"))
            && self.describe(ty) == "DateTime";
        Value::typed(
            template.replace("$C", krate) + if is_zoned { ".into()" } else { "" },
            ty,
            input,
        )
    }

    /// The time on the test's clock, as a `ty`. The unit of a number is in the `name` of the method that gives it.
    pub(in crate::plan) fn time_now(&self, name: &str, ty: &Ty) -> Option<Value> {
        let Ty::Named(own, _) = ty else { return None };
        let has = |words: &[&str]| has_word(name, words);
        let unit = match () {
            () if has(&["ms", "millis", "milliseconds"]) => "millis",
            () if has(&["us", "micros", "microseconds"]) => "micros",
            () if has(&["ns", "nanos", "nanoseconds"]) => "nanos",
            () => "secs",
        };
        let word = self.index.origin(own).1;
        let date = DATES.iter().find(|it| it.0 == word).map(|it| it.1);
        let template = match (date, self.known_type(own)) {
            (Some(template), _) | (None, Some((_, _, Moment, template))) => template.to_owned(),
            (_, Some(("tokio", ..))) => "$0.instant().into()".to_owned(),
            _ if ty.is("Duration") => {
                return Some(Value::code("@[pac_runtime::clock]::elapsed()", []));
            }
            _ if ty.is_integer() || ty.is("f64") => format!(
                "$0.time().duration_since(std::time::UNIX_EPOCH).unwrap().as_{unit}() as {word}"
            ),
            _ => return None,
        };
        Some(self.filled(&template, own, ty, Some(now())))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::call;

    #[test]
    fn the_types_of_well_known_crates_are_drawn() {
        call("", "id: uuid::Uuid").has(&["Uuid::from_u128(id.into())"]);
        call("", "price: rust_decimal::Decimal").has(&["Decimal::new(price, 2)"]);
        call("", "body: bytes::Bytes").has(&["Call(Vec<u8>)", "Bytes::from(body)"]);
        call("", "due: time::Date").has(&["Date::from_julian_day(2_462_503 + due)"]);
        call("", "tries: std::num::NonZeroU32")
            .has(&["#[action(range = 1..=4096)] u32", "NonZeroU32::new(tries).unwrap()"]);
        call("", "rows: std::num::NonZeroU16, columns: std::num::NonZeroU16")
            .has(&["Call(#[action(range = 1..=64)] u16, #[action(range = 1..=64)] u16)"]);
    }

    #[test]
    fn a_time_lies_near_the_tests_clock_and_now_is_on_it() {
        call("", "eta: chrono::DateTime<chrono::Utc>")
            .has(&["Call(Moment)", "DateTime::from_timestamp(eta.seconds(), 0).unwrap())"]);
        call("", "now: std::time::Instant").has(&[
            "subject.call(Moment::Now.instant())",
            "clock = manual",
            "AdvanceClock(TimeStep)",
        ]);
    }

    #[test]
    fn a_sender_gets_a_channel_whose_items_are_shown() {
        crate::testing::call("", "to: std::sync::mpsc::Sender<u8>")
            .has(&["Stub::receiving(std::sync::mpsc::channel::<u8>(), |it| it.try_recv().ok())"]);
    }
}
