//! The cost of describing which way the walks left a state.
//!
//! A state allows a few of the possible exits (each action, and stopping), fewer being likelier.
//! Their shares have a symmetric Dirichlet prior, which is integrated out. The cost splits into a
//! term for the state and one for each exit, so a merge can update it exit by exit.

use crate::search::nats::{NAT, Nats, nats};

/// Below this many visits, a state may well have exits that no walk took.
const FEW_VISITS: usize = 64;
/// How many such exits are allowed for.
const UNSEEN: usize = 12;
/// Each further exit makes a state this much less likely.
const SPARSITY: f64 = 0.6;
/// The Dirichlet parameter: the larger, the more evenly a state's exits are taken.
const EVENNESS: usize = 4;

/// Gives the description length of the ways in which walks left a state.
pub(super) struct Code {
    ln_factorials: Vec<f64>,
    exits: usize,
    rarely_visited: Vec<Nats>,
}

impl Code {
    /// For states with at most `visits` visits.
    pub fn new(actions: usize, visits: usize) -> Self {
        let exits = actions + 1;
        let mut ln_factorials = vec![0.0];
        for n in 1..=visits + FEW_VISITS + (exits + 1) * EVENNESS {
            ln_factorials.push(ln_factorials[n - 1] + (n as f64).ln());
        }
        let mut code = Self { ln_factorials, exits, rarely_visited: Vec::new() };
        let cost = |visits: usize, taken: usize| {
            if taken == 0 || taken > visits.min(exits) {
                return 0;
            }
            let allowed = taken..=exits.min(taken + UNSEEN);
            let least = code.given_exits(visits, taken, taken);
            let odds =
                allowed.map(|allowed| (least - code.given_exits(visits, taken, allowed)).exp());
            nats(least - odds.sum::<f64>().ln())
        };
        let cells = 0..FEW_VISITS * FEW_VISITS;
        code.rarely_visited = cells.map(|at| cost(at / FEW_VISITS, at % FEW_VISITS)).collect();
        code
    }

    fn given_exits(&self, visits: usize, taken: usize, allowed: usize) -> f64 {
        let ln = &self.ln_factorials;
        let how_many = -(1.0 - SPARSITY).ln() - (allowed - 1) as f64 * SPARSITY.ln();
        let which = ln[self.exits] - ln[self.exits - taken] - ln[allowed] + ln[allowed - taken];
        let prior = allowed * EVENNESS;
        how_many + which + ln[visits + prior - 1] - ln[prior - 1]
    }

    /// The term of a state that was left `visits` times, by `taken` different exits.
    #[inline]
    pub fn state(&self, visits: u32, taken: u32) -> Nats {
        let (visits, taken) = (visits as usize, taken as usize);
        if visits < FEW_VISITS {
            return self.rarely_visited[visits * FEW_VISITS + taken];
        }
        nats(self.given_exits(visits, taken, taken))
    }

    /// The term of an exit that was taken `count` times. It is never positive.
    #[inline]
    pub fn exit(&self, count: u32) -> Nats {
        let ln = &self.ln_factorials[EVENNESS - 1..];
        ((ln[0] - ln[count as usize]) * NAT as f64) as Nats
    }
}
