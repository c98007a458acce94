//! What a driver that is there already lacks of a new plan.

use super::laws::WrittenLaw;
use super::{Existing, option_key};
use crate::plan::{Arm, Draw, MirrorId, Plan, Setting, Value, make_unique};
use std::collections::BTreeSet;

/// What an update adds besides the arms of its plan.
#[derive(Default)]
pub struct Additions {
    /// Variants for mirrors, and values for the list with this number.
    pub(super) ways: Vec<(MirrorId, usize)>,
    pub(super) values: Vec<(usize, Value, String)>,
    /// All that there is to write, whether the file has it or not.
    pub(super) known: BTreeSet<String>,
    /// For the law of the file with this number, an arm that it must leave out, by the arm's key.
    pub(super) left_out: Vec<(usize, String)>,
}

impl Existing {
    /// Takes out of `plan` the arms that the driver has, or is not meant to have, and finds the
    /// variants that it lacks. `called` are the methods that it calls.
    pub fn trim(&self, plan: &mut Plan, called: &[String]) -> Additions {
        let known = plan.world_options().into_iter().map(option_key).collect();
        let mut additions = Additions { known, ..Additions::default() };
        for step in plan.steps() {
            plan.visit(&step.value, &mut |value| self.note_variants(plan, value, &mut additions));
        }
        for law in std::mem::take(&mut plan.laws) {
            let is_about = |line: &WrittenLaw| match &law.on[..] {
                [] => line.subjects.is_empty() || law.name == "changes_nothing",
                on => on.iter().any(|&nth| line.subjects.contains(&plan.arms()[nth].variant)),
            };
            for (place, _) in
                self.laws.iter().enumerate().filter(|it| it.1.name == law.name && is_about(it.1))
            {
                additions.left_out.extend(
                    law.without.iter().map(|&nth| (place, plan.arms()[nth].key().to_owned())),
                );
            }
        }
        let arms = plan.arms_mut();
        // Without a record, only the methods that API coverage asks for are known to be lacking.
        let is_offered =
            |arm: &Arm| arm.is_owed || self.record.is_some() || arm.variant.starts_with("Advance");
        let is_there = |arm: &Arm| {
            called.contains(&arm.method)
                || !arm.is_owed && self.actions.variants.contains(&arm.variant)
        };
        additions.known.extend(
            arms.iter()
                .filter(|arm| !arm.steps.is_empty() && (is_there(arm) || !is_offered(arm)))
                .map(|arm| arm.key().to_owned()),
        );
        arms.retain(|arm| is_offered(arm) && !is_there(arm) && !self.leaves_out(arm.key()));
        make_unique(arms, &self.actions.variants);
        additions
    }

    fn note_variants(&self, plan: &Plan, value: &Value, additions: &mut Additions) {
        match value {
            Value::Mirror { mirror, .. } => {
                let planned = &plan.mirrors[mirror.0];
                let Some(own) = self.mirrors.get(&planned.name) else { return };
                for (nth, name) in planned
                    .ways
                    .iter()
                    .enumerate()
                    .filter_map(|(nth, way)| Some((nth, way.name.as_ref()?)))
                {
                    let key = format!("{}::{name}", planned.name.trim_start_matches("Inner"));
                    let is_added = additions
                        .ways
                        .iter()
                        .any(|it| plan.mirrors[it.0.0].name == planned.name && it.1 == nth);
                    match own.variants.contains(name) {
                        true => _ = additions.known.insert(key),
                        false => additions.ways.extend(
                            (!is_added && !self.leaves_out(&key)).then_some((*mirror, nth)),
                        ),
                    }
                }
            }
            Value::Drawn(Draw { setting: Setting::Values(values), .. }) => {
                let names = Vec::from_iter(values.iter().map(|it| {
                    if let Value::Literal(it) = it { it.variant.as_deref() } else { None }
                }));
                for (place, (paths, _)) in self.value_lists.iter().enumerate() {
                    let Some((ty, _)) = paths.first().and_then(|it| it.rsplit_once("::")) else {
                        continue;
                    };
                    let has = |name: &str| paths.contains(&format!("{ty}::{name}"));
                    // A list is of this enum if all that it holds is.
                    if names.iter().flatten().filter(|name| has(name)).count() < paths.len() {
                        continue;
                    }
                    for (value, name) in values
                        .iter()
                        .zip(&names)
                        .filter_map(|(value, name)| Some((value, (*name)?)))
                    {
                        let key = format!("{}::{name}", ty.rsplit(':').next().unwrap_or(ty));
                        let is_added =
                            additions.values.iter().any(|it| (it.0, &it.2) == (place, &key));
                        match has(name) {
                            true => _ = additions.known.insert(key),
                            false => additions.values.extend(
                                (!is_added && !self.leaves_out(&key))
                                    .then(|| (place, value.clone(), key)),
                            ),
                        }
                    }
                }
            }
            _ => {}
        }
    }
}

impl Additions {
    pub(super) fn live_ways<'a>(
        &'a self,
        plan: &'a Plan,
    ) -> impl Iterator<Item = &'a (MirrorId, usize)> {
        self.ways.iter().filter(|(mirror, nth)| !plan.mirrors[mirror.0].ways[*nth].is_dropped)
    }

    /// The methods and the variants that an update adds.
    pub fn names(&self, plan: &Plan) -> BTreeSet<String> {
        let arms = plan.arms().iter().filter(|arm| !arm.steps.is_empty() && !arm.method.is_empty());
        let way = |(mirror, nth): &(MirrorId, usize)| {
            let mirror = &plan.mirrors[mirror.0];
            Some(format!("{}::{}", mirror.name, mirror.ways[*nth].name.as_ref()?))
        };
        let variants =
            self.live_ways(plan).filter_map(way).chain(self.values.iter().map(|it| it.2.clone()));
        arms.map(|arm| arm.method.clone()).chain(variants).collect()
    }
}
