//! What the approximate claim rests on, as data and as text.

use super::{Fact, Topic};
use crate::collections::CollectVec;
use crate::text::{counted, grouped, list, percent, percent_above, whole_percent};
use serde::{Deserialize, Serialize};

const MOST_NAMED: usize = 6;

/// What a result under the approximate claim rests on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SurveySummary {
    /// What keeps reaching new states, in words.
    pub growth: Option<String>,
    /// How many walks the hold-out had.
    pub walks: usize,
    /// How many of those walks showed something new.
    pub novel: usize,
    /// How many states half of those walks could start from.
    pub places: usize,
    pub longest_walk: usize,
    /// The states of what closes when some kinds of action are set aside.
    pub outline_states: usize,
    pub set_aside: Vec<String>,
    pub has_view: bool,
    pub has_outputs: bool,
    pub guards: Vec<GuardScore>,
    /// The kinds whose actions each gave only one reply.
    pub unscored: Vec<String>,
}

/// How well the steps of one kind of action were predicted in the hold-out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GuardScore {
    pub kind: String,
    pub cases: usize,
    pub right: usize,
}

impl GuardScore {
    pub fn share(&self) -> f64 {
        self.right as f64 / self.cases.max(1) as f64
    }
}

impl SurveySummary {
    pub(super) fn explain(&self, states: usize) -> String {
        let size = format!(
            "approximate: the system has at least {}, and too many to list",
            counted(states, "state")
        );
        if self.guards.is_empty() {
            return size;
        }
        format!(
            "{size}. The model predicts whether each step is ok or refused{}, from the steps before it{}",
            if self.has_outputs { ", and its output or that output's first word" } else { "" },
            if self.has_view { " and the view" } else { "" },
        )
    }

    pub(super) fn facts(&self, novelty_upper: Option<f64>, eps: f64) -> Vec<Fact> {
        let mut facts = self.growth.clone().map(|growth| (Topic::Size, growth)).collect_vec();
        let Some(upper) = novelty_upper else { return facts };
        facts.push((
            Topic::Sample,
            format!(
                "the score is of {} new random sequences, one step of each. Half begin with a new system, and half in one of {} that the search reached",
                grouped(self.walks),
                counted(self.places, "state")
            ),
        ));
        facts.push((
            Topic::Novelty,
            format!(
                "{} of those sequences showed behaviour that the search had not seen. So at most {} of all such sequences would, and the limit is {}",
                grouped(self.novel),
                percent_above(upper),
                percent(eps)
            ),
        ));
        facts.extend(self.describe_guards().map(|guards| (Topic::Predicted, guards)));
        let without = match &self.set_aside[..] {
            [] => String::new(),
            kinds => format!("without {}, ", list(kinds, MOST_NAMED)),
        };
        let control_model = match self.outline_states {
            ..2 => String::new(),
            states => {
                format!(
                    "{without}the system has {states} states, and the search started from each; "
                )
            }
        };
        let longest = grouped(self.longest_walk);
        facts.push((
            Topic::Reach,
            format!("{control_model}faults were sought in sequences of up to {longest} steps"),
        ));
        facts
    }

    /// For where there is room for only one line.
    pub fn in_brief(&self) -> String {
        let guards = self.describe_guards().unwrap_or_default();
        format!(
            "scored on {}, of which {} showed new behaviour; predicted {guards}",
            counted(self.walks, "sequence"),
            grouped(self.novel)
        )
    }

    fn describe_guards(&self) -> Option<String> {
        let weakest = self.guards.iter().min_by(|a, b| a.share().total_cmp(&b.share()))?;
        let mut line = format!("{} of action", counted(self.guards.len(), "kind"));
        if weakest.right < weakest.cases {
            let (kind, share) = (list(&[&weakest.kind], 1), whole_percent(weakest.share()));
            line += &format!(
                "; the weakest is {kind}, right on {share} of {}",
                counted(weakest.cases, "case")
            );
        }
        if !self.unscored.is_empty() {
            line += &format!(
                "; there is nothing to predict for {}, since each always went the same way",
                list(&self.unscored, MOST_NAMED)
            );
        }
        Some(line)
    }
}
