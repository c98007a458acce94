//! Finds a few conditions, joined by "and" and "or", that tell some steps from the others.

use super::conditions::{Bits, Condition};

const MOST_CLAUSES: usize = 3;
const MOST_CONDITIONS: usize = 3;
const BEAM: usize = 6;
/// A condition is added only if it raises the balanced classification rate by this much.
const PRICE: f64 = 0.003;
/// The price of a condition in a formula that is not exact, which is only useful if it is short.
const ROUGH_PRICE: f64 = 0.025;

/// A formula in disjunctive normal form: it holds if all the conditions of any one clause do.
pub struct Formula {
    clauses: Vec<Vec<usize>>,
    holds: Bits,
}

/// The steps at which a formula should hold, and those at which it should not.
pub struct Examples {
    pub yes: Bits,
    pub no: Bits,
}

/// The number of steps that are in both sets.
fn common(a: &[u64], b: &[u64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a & b).count_ones()).sum::<u32>().into()
}

fn both(a: &[u64], b: &[u64]) -> Bits {
    a.iter().zip(b).map(|(a, b)| a & b).collect()
}

impl Examples {
    pub fn within(&self, steps: &[u64]) -> Self {
        Self { yes: both(&self.yes, steps), no: both(&self.no, steps) }
    }

    pub fn swapped(&self) -> Self {
        Self { yes: self.no.clone(), no: self.yes.clone() }
    }

    pub fn sizes(&self) -> (f64, f64) {
        (common(&self.yes, &self.yes), common(&self.no, &self.no))
    }
}

impl Formula {
    /// Grows up to three formulas, and keeps the best. A first clause that is nearly right can rule
    /// out an exact formula, so the wary search weighs each wrongly covered step more.
    pub fn learn(conditions: &[Condition], examples: &Examples) -> Self {
        let bold = Self::grow(conditions, examples, 1.0, PRICE);
        if bold.score(examples) == 1.0 && bold.size() == 1 {
            return bold;
        }
        let wary = Self::grow(conditions, examples, 30.0, PRICE);
        let rough = Self::grow(conditions, examples, 1.0, ROUGH_PRICE);
        let better = |a: Self, b: Self| if b.worth(examples) > a.worth(examples) { b } else { a };
        better(better(rough, bold), wary)
    }

    fn grow(conditions: &[Condition], examples: &Examples, wariness: f64, price: f64) -> Self {
        let mut formula = Self { clauses: Vec::new(), holds: vec![0; examples.yes.len()] };
        let (yes, no) = examples.sizes();
        while formula.clauses.len() < MOST_CLAUSES {
            let open = examples.within(&Vec::from_iter(formula.holds.iter().map(|bits| !bits)));
            let Some(clause) =
                best_clause(conditions, open, (0.5 / yes, 0.5 * wariness / no), price)
            else {
                break;
            };
            for (nth, bits) in formula.holds.iter_mut().enumerate() {
                *bits |= clause.iter().fold(u64::MAX, |all, &it| all & conditions[it].holds[nth]);
            }
            formula.clauses.push(clause);
        }
        formula
    }

    pub fn size(&self) -> usize {
        self.clauses.iter().map(Vec::len).sum()
    }

    /// Its balanced classification rate.
    pub fn score(&self, examples: &Examples) -> f64 {
        let (yes, no) = examples.sizes();
        (common(&self.holds, &examples.yes) / yes + 1.0 - common(&self.holds, &examples.no) / no)
            / 2.0
    }

    /// Its score, less the price of its conditions.
    pub fn worth(&self, examples: &Examples) -> f64 {
        let score = self.score(examples);
        score - if score == 1.0 { PRICE } else { ROUGH_PRICE } * self.size() as f64
    }

    pub fn text(&self, conditions: &[Condition]) -> String {
        let clause = |clause: &Vec<usize>| {
            clause.iter().map(|&it| &*conditions[it].text).collect::<Vec<_>>().join(" and ")
        };
        let or = if self.size() > self.clauses.len() { ", or when " } else { " or " };
        self.clauses.iter().map(clause).collect::<Vec<_>>().join(or)
    }
}

/// A beam search for the clause that best covers the `open` steps. `weights` are the gain for a step
/// that is rightly covered, and the loss for one that is wrongly covered.
fn best_clause(
    conditions: &[Condition],
    open: Examples,
    weights: (f64, f64),
    price: f64,
) -> Option<Vec<usize>> {
    let (mut beam, mut best) = (vec![(Vec::new(), open)], (0.0, None));
    for size in 1..=MOST_CONDITIONS {
        let mut longer = Vec::new();
        for (from, (_, covered)) in beam.iter().enumerate() {
            let (before, wrong_before) = covered.sizes();
            for (nth, Condition { holds, .. }) in conditions.iter().enumerate() {
                let (right, wrong) = (common(holds, &covered.yes), common(holds, &covered.no));
                let gain = right * weights.0 - wrong * weights.1 - price * size as f64;
                if gain > best.0 {
                    best = (gain, Some([&beam[from].0[..], &[nth]].concat()));
                }
                // FOIL's gain: how much purer it is, for each step that it keeps.
                let purity = |right: f64, wrong: f64| {
                    (right * weights.0 / (right * weights.0 + wrong * weights.1)).ln()
                };
                if wrong > 0.0 && right * weights.0 - price * (size + 1) as f64 > best.0 {
                    longer.push((
                        right * (purity(right, wrong) - purity(before, wrong_before)),
                        from,
                        nth,
                    ));
                }
            }
        }
        longer.sort_by(|a, b| b.0.total_cmp(&a.0));
        let extend = |&(_, from, nth): &(f64, usize, usize)| {
            let (clause, covered) = &beam[from];
            ([&clause[..], &[nth]].concat(), covered.within(&conditions[nth].holds))
        };
        beam = longer.iter().take(BEAM).map(extend).collect();
    }
    best.1
}
