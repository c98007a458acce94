//! `#[cfg(..)]` and `#[cfg_attr(..)]`.

use super::arguments;
use cargo_platform::{Cfg, CfgExpr};
use quote::ToTokens;
use syn::{Attribute, Meta};

/// The `cfg` options that are set for one crate or platform.
#[derive(Clone, Default)]
pub struct Conditions(Vec<Cfg>);

/// Whether an item is compiled.
#[derive(Clone, Debug, PartialEq)]
pub enum Presence {
    Present,
    /// It would be, with this feature on.
    Needs(String),
    Absent,
}

impl Presence {
    pub fn within(self, outer: &Self) -> Self {
        if *outer == Self::Present || self == Self::Absent { self } else { outer.clone() }
    }
}

impl Conditions {
    /// These and `more`, each as `rustc --print=cfg` writes it.
    pub fn with(&self, more: impl IntoIterator<Item = String>) -> Self {
        let more = more.into_iter().filter_map(|text| text.parse().ok());
        Self(self.0.iter().cloned().chain(more).collect())
    }

    /// Whether a key such as `cfg(unix)` in cargo's configuration applies.
    pub fn admit(&self, key: &str) -> bool {
        CfgExpr::matches_key(key, &self.0)
    }

    fn holds(&self, condition: &impl ToTokens) -> bool {
        let text = condition.to_token_stream().to_string().replace('\n', " ");
        text.trim_end_matches([',', ' ']).parse().is_ok_and(|it: CfgExpr| it.matches(&self.0))
    }

    /// The attributes, with each `cfg_attr` replaced by what it gives.
    pub fn effective(&self, attributes: &[Attribute]) -> Vec<Meta> {
        let expand = |attribute: &Attribute| match arguments(&attribute.meta).split_first() {
            Some((condition, given)) if self.holds(condition) => given.to_vec(),
            _ => Vec::new(),
        };
        let each = |it: &Attribute| match it.path().is_ident("cfg_attr") {
            true => expand(it),
            false => vec![it.meta.clone()],
        };
        attributes.iter().flat_map(each).collect()
    }

    pub fn presence(&self, attributes: &[Attribute]) -> Presence {
        let conditions = attributes.iter().filter(|it| it.path().is_ident("cfg"));
        let lists = conditions.filter_map(|it| it.meta.require_list().ok());
        let Some(unmet) = lists.map(|list| &list.tokens).find(|it| !self.holds(it)) else {
            return Presence::Present;
        };
        let text = unmet.to_string();
        let mut features = text.split("feature = \"").skip(1).filter_map(|it| it.split('"').next());
        let would_do = |name: &&str| self.with([format!("feature = \"{name}\"")]).holds(unmet);
        features.find(would_do).map_or(Presence::Absent, |name| Presence::Needs(name.to_owned()))
    }
}
