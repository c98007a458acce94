//! Parses the attribute's options. Values stay expressions, so constants and calls work.

use crate::tokens::{bare, given_twice, string_literal, word};
use proc_macro2::{Delimiter, Group};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprLit, ExprUnary, Ident, Lit, Result, Token, UnOp};

/// The sort of value that an option takes, as far as the macro can check it.
#[derive(Clone, Copy)]
pub enum Kind {
    /// Strictly between 0 and 1.
    Probability,
    /// At least 1.
    Count,
    /// One of these words, each a variant of this enum.
    Choice(&'static str, &'static [&'static str]),
    /// Alone, or with a `bool`.
    Flag,
    Type,
    /// A list in brackets that is no expression, with an example of one.
    List(&'static str),
    Any,
}

const KINDS: &[(&str, Kind)] = &[
    ("actions", Kind::Any),
    ("allow", Kind::Any),
    ("api", Kind::Type),
    ("budget", Kind::Count),
    ("claim", Kind::Choice("Claim", &["closed", "approximate", "faults"])),
    ("clock", Kind::Choice("Clock", &["real", "simulated", "manual"])),
    ("crate", Kind::Any),
    ("delta", Kind::Probability),
    ("eps", Kind::Probability),
    ("expect_panic", Kind::Any),
    ("init", Kind::Any),
    ("invariant", Kind::Any),
    ("laws", Kind::List("length(..), iterator(..)")),
    ("learner", Kind::Choice("Learner", &["thorough", "active"])),
    ("max_faults", Kind::Count),
    ("max_len", Kind::Count),
    ("max_states", Kind::Count),
    ("min_states", Kind::Count),
    ("observe", Kind::Any),
    ("random", Kind::Choice("Randomness", &["real", "seeded"])),
    ("recorded", Kind::Type),
    ("reference", Kind::Any),
    ("refusal", Kind::Choice("Refusal", &["continues", "ends"])),
    ("rules", Kind::List("never(..), only(..), possible(..)")),
    ("runtime", Kind::Any),
    ("sampler", Kind::Choice("Sampler", &["steered", "uniform", "paper"])),
    ("sandbox", Kind::Flag),
    ("scenarios", Kind::Any),
    ("seed", Kind::Any),
    ("snapshot", Kind::Flag),
    ("threads", Kind::Count),
    ("timeout", Kind::Any),
    ("trials", Kind::Count),
    ("values", Kind::Choice("", &["on", "off"])),
    ("view", Kind::Any),
];

/// One `key = value` of the attribute.
pub struct Setting {
    pub key: Ident,
    pub kind: Kind,
    pub value: Expr,
}

/// All the settings of one attribute, in their order.
pub struct Options(pub Vec<Setting>);

impl Options {
    pub fn get(&self, key: &str) -> Option<&Setting> {
        self.0.iter().find(|setting| setting.key == key)
    }

    pub fn has_values(&self) -> bool {
        self.value("values").and_then(word).is_none_or(|word| word == "on")
    }

    pub fn value(&self, key: &str) -> Option<&Expr> {
        self.get(key).map(|setting| &setting.value)
    }
}

impl Parse for Options {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut options = Self(Vec::new());
        for setting in input.parse_terminated(Setting::parse, Token![,])? {
            if options.get(&setting.key.to_string()).is_some() {
                return Err(given_twice(&setting.key));
            }
            options.0.push(setting);
        }
        Ok(options)
    }
}

impl Parse for Setting {
    fn parse(input: ParseStream) -> Result<Self> {
        let key = input
            .call(Ident::parse_any)
            .map_err(|error| Error::new(error.span(), "expected an option, such as `eps = 0.1`"))?;
        let Some(&(_, kind)) = KINDS.iter().find(|(name, _)| key == name) else {
            return Err(unknown(&key));
        };
        let value = match (input.parse::<Option<Token![=]>>()?, kind) {
            (Some(_), Kind::Type) => {
                Expr::Verbatim(input.parse::<syn::Type>()?.into_token_stream())
            }
            (Some(_), Kind::List(example)) => match input.parse::<Group>() {
                Ok(group) if group.delimiter() == Delimiter::Bracket => {
                    Expr::Verbatim(group.stream())
                }
                _ => return Err(input.error(format!("write `{key} = [{example}]`"))),
            },
            (Some(_), _) => input.parse()?,
            (None, Kind::Flag) => syn::parse_quote_spanned!(key.span()=> true),
            (None, _) => {
                return Err(Error::new(key.span(), format!("`{key}` needs a value: `{key} = ..`")));
            }
        };
        let setting = Self { key, kind, value };
        setting.check()?;
        Ok(setting)
    }
}

impl Setting {
    /// Literals are checked here. Other expressions are checked when the test runs.
    fn check(&self) -> Result<()> {
        let expected = match (self.kind, number(&self.value)) {
            (Kind::Probability, Some(n)) if n <= 0.0 || n >= 1.0 => {
                "above 0 and below 1".to_owned()
            }
            (Kind::Count, Some(n)) if n < 1.0 => "at least 1".to_owned(),
            (Kind::Choice(_, words), _)
                if !word(&self.value).is_some_and(|word| words.contains(&word.as_str())) =>
            {
                format!("one of `{}`", words.join("`, `"))
            }
            _ => return Ok(()),
        };
        Err(Error::new_spanned(&self.value, format!("`{}` must be {expected}", self.key)))
    }
}

fn number(expr: &Expr) -> Option<f64> {
    match bare(expr) {
        Expr::Lit(ExprLit { lit: Lit::Float(number), .. }) => number.base10_parse().ok(),
        Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) => number.base10_parse().ok(),
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => number(expr).map(|number| -number),
        _ => None,
    }
}

/// The seconds in text such as "500ms", "2s" or "1m". `None` if `expr` is not text.
pub fn seconds(expr: &Expr) -> Result<Option<f64>> {
    let Some(text) = string_literal(expr) else { return Ok(None) };
    let in_unit = |(unit, scale): (&str, f64)| {
        Some(text.value().strip_suffix(unit)?.trim().parse::<f64>().ok()? * scale)
    };
    let seconds = [("ms", 0.001), ("s", 1.0), ("m", 60.0)].into_iter().find_map(in_unit);
    match seconds.filter(|seconds| seconds.is_finite() && *seconds > 0.0) {
        Some(seconds) => Ok(Some(seconds)),
        None => Err(Error::new(expr.span(), "write a timeout as \"500ms\", \"2s\" or \"1m\"")),
    }
}

fn unknown(key: &Ident) -> Error {
    let typed = key.to_string();
    let names = || KINDS.iter().map(|&(name, _)| name);
    let shared_start =
        |name: &str| name.bytes().zip(typed.bytes()).take_while(|(a, b)| a == b).count();
    let hint = match names()
        .filter(|name| shared_start(name) >= 3)
        .max_by_key(|name| shared_start(name))
    {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("the options are {}", names().collect::<Vec<_>>().join(", ")),
    };
    Error::new(key.span(), format!("there is no option `{key}`; {hint}"))
}
