//! The numbers that an argument may be, and those of them that are worth trying first.

use crate::collections::CollectVec;
use crate::random::Random;

/// No size or length is drawn above this unless it is asked for.
const MODEST: i128 = 4_097;
pub(super) const MILLISECOND: i128 = 1_000_000;
pub(super) const SECOND: i128 = 1_000 * MILLISECOND;
const HOUR: i128 = 3_600 * SECOND;
const DAY: i128 = 24 * HOUR;
const YEAR: i128 = 365 * DAY;
/// The lengths of time that code is usually configured with, or multiples of them.
const ROUND_TIMES: [i128; 9] =
    [MILLISECOND, 100 * MILLISECOND, SECOND, 60 * SECOND, 900 * SECOND, HOUR, DAY, 30 * DAY, YEAR];
/// Where buffers, bytes and decimal limits end. Each is tried with its two neighbours.
const ROUND: [i128; 11] = [0, 8, 10, 16, 32, 64, 100, 128, 256, 1_000, 1_024];
/// The exponents of the larger powers of two, where narrow integers and blocks end.
const LARGE_POWERS: (usize, usize) = (11, 32);
/// What parsers and slicing get wrong: blanks, quotes, digits, and each length of UTF-8.
const ODD_LETTERS: [char; 14] =
    [' ', '\n', '\0', '"', '\\', '/', '-', '0', 'A', '\u{7f}', 'é', 'ß', '日', '🦀'];

/// What a whole number stands for, which decides how it is drawn and written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// An integer of a fixed width, whose ends are tried.
    Integer,
    /// A `usize`, an `isize` or a length, which is likely to be allocated.
    Size,
    Letter,
    Nanoseconds,
    /// Nanoseconds by which the clock is advanced.
    TimeStep,
    Pick,
}

impl Unit {
    pub fn is_time(self) -> bool {
        matches!(self, Self::Nanoseconds | Self::TimeStep)
    }
}

/// The whole numbers that an argument may be. Letters and durations are numbers too.
#[derive(Clone, Copy, Debug)]
pub struct Numbers {
    pub unit: Unit,
    pub low: i128,
    pub high: i128,
    /// The ends are the user's, and not those of the type.
    pub is_asked: bool,
}

impl Numbers {
    pub fn new(unit: Unit, low: i128, high: i128) -> Self {
        Self { unit, low, high, is_asked: false }
    }

    pub fn time_steps() -> Self {
        Self::new(Unit::TimeStep, 0, 4 * YEAR)
    }

    /// A step of time that is just short of one of `durations`, equal to it, or just past it. With
    /// none of those, or by chance, it is near a round length of time.
    pub(super) fn time_step(&self, durations: &[i128], random: &mut Random) -> i128 {
        let near = random.pick(durations).filter(|_| !random.one_in(3)).copied();
        // The short ones more often, since a long one makes everything expire.
        let longest = random.between(ROUND_TIMES.len() / 3, ROUND_TIMES.len());
        let round = ROUND_TIMES[random.below(longest)] * [1, 1, 2, 3][random.below(4)];
        let step = near.unwrap_or(round) + [0, 0, -1, 1][random.below(4)] * self.tick();
        if self.admits(step) { step } else { self.wide(random) }
    }

    pub fn admits(&self, number: i128) -> bool {
        let is_letter = || u32::try_from(number).ok().and_then(char::from_u32).is_some();
        (self.low..=self.high).contains(&number) && (self.unit != Unit::Letter || is_letter())
    }

    /// Whether it may be drawn, and not only given by name.
    pub(super) fn is_safe(&self, number: i128) -> bool {
        let most = match self.unit {
            Unit::Size | Unit::Pick if !self.is_asked => MODEST,
            Unit::Nanoseconds if !self.is_asked => HOUR,
            _ => i128::MAX,
        };
        self.admits(number) && number.saturating_abs() <= most
    }

    pub(super) fn is_extreme(&self, number: i128) -> bool {
        self.unit == Unit::Integer && !self.is_asked && number.saturating_abs() > MODEST
    }

    /// The simplest value, which shrinking leads to.
    pub fn origin(&self) -> i128 {
        let zero = if self.unit == Unit::Letter { 'a' as i128 } else { 0 };
        if self.admits(zero) || self.unit != Unit::Letter {
            zero.clamp(self.low, self.high)
        } else {
            self.low
        }
    }

    /// The smallest step that is worth taking: a millisecond for most durations, and otherwise 1.
    pub(crate) fn tick(&self) -> i128 {
        let is_coarse = self.unit.is_time() && self.high - self.low >= 2 * MILLISECOND;
        if is_coarse { MILLISECOND } else { 1 }
    }

    /// `steps` ticks from the origin, towards the side that has room.
    pub(super) fn near_origin(&self, steps: i128) -> Option<i128> {
        let (origin, distance) = (self.origin(), steps * self.tick());
        let sides = [origin.saturating_add(distance), origin.saturating_sub(distance)];
        sides.into_iter().find(|&number| self.admits(number))
    }

    /// The few values that stand for all the others in a model.
    pub(super) fn samples(&self) -> Vec<i128> {
        let steps = match self.unit {
            Unit::Nanoseconds => [100, 0, 1_000],
            Unit::TimeStep => [1_000, 100, DAY / MILLISECOND],
            _ => [1, 0, 2],
        };
        let mut samples: Vec<i128> =
            steps.iter().filter_map(|&it| self.near_origin(it)).collect_vec();
        if samples.len() < steps.len() && !samples.contains(&self.high) && self.admits(self.high) {
            samples.push(self.high);
        }
        samples
    }

    pub(super) fn boundary(&self, random: &mut Random) -> i128 {
        let neighbour = random.below(3) as i128 - 1;
        if random.one_in(3) && (self.is_asked || self.unit == Unit::Integer) {
            let is_low = random.one_in(2) && self.low != self.origin();
            return if is_low { self.low + neighbour.max(0) } else { self.high + neighbour.min(0) };
        }
        match self.unit {
            Unit::Letter => ODD_LETTERS[random.below(ODD_LETTERS.len())] as i128,
            Unit::Nanoseconds => {
                [0, MILLISECOND, SECOND, 60 * SECOND, HOUR][random.below(5)] + neighbour
            }
            _ => {
                let power = 1 << random.between(LARGE_POWERS.0, LARGE_POWERS.1);
                let is_large = random.one_in(3) && self.is_safe(power + neighbour);
                let round = if is_large { power } else { ROUND[random.below(ROUND.len())] };
                self.either_sign(round + neighbour, random)
            }
        }
    }

    pub(super) fn either_sign(&self, number: i128, random: &mut Random) -> i128 {
        if self.low < 0 && random.one_in(4) { -number } else { number }
    }

    /// Draws from all over the range, or from as much of it as is modest.
    pub(super) fn wide(&self, random: &mut Random) -> i128 {
        let bits = u128::from(random.bits()) << 64 | u128::from(random.bits());
        let width = self.high.abs_diff(self.low).saturating_add(1);
        if self.is_asked && random.one_in(2) || width <= 256 {
            return self.low.saturating_add_unsigned(bits % width);
        }
        match self.unit {
            Unit::Letter if !self.is_asked => ' ' as i128 + (bits % 95) as i128,
            _ => {
                let most = if self.is_asked { width / self.tick() as u128 } else { MODEST as u128 };
                // Each number of bits is as likely as another.
                let distance = bits % (2 << random.below(most.ilog2().clamp(1, 100) as usize));
                self.origin()
                    .saturating_add(self.either_sign(distance as i128 * self.tick(), random))
            }
        }
    }
}

/// The floating-point numbers that an argument may be.
#[derive(Clone, Copy, Debug)]
pub struct Reals {
    /// An `f32`.
    pub is_single: bool,
    /// The user's ends, both included.
    pub asked: Option<(f64, f64)>,
}

impl Reals {
    pub fn admits(&self, real: f64) -> bool {
        self.asked.is_none_or(|(low, high)| (low..=high).contains(&real))
    }

    pub(super) fn is_extreme(&self, real: f64) -> bool {
        self.asked.is_none() && (real.is_nan() || real.abs() > MODEST as f64)
    }

    /// The nearest value that the argument can have.
    pub(super) fn fit(&self, real: f64) -> f64 {
        let real = match self.asked {
            Some((low, _)) if real.is_nan() => low,
            Some((low, high)) => real.clamp(low, high),
            None => real,
        };
        if self.is_single { f64::from(real as f32) } else { real }
    }

    /// The user's ends, unless the distance between them is infinite.
    fn finite_ends(&self) -> Option<(f64, f64)> {
        self.asked.filter(|(low, high)| (high - low).is_finite())
    }

    pub(super) fn samples(&self) -> Vec<f64> {
        let (low, high) = self.finite_ends().unwrap_or((0.0, 2.0));
        let mut samples = [low + (high - low) / 2.0, low, high].map(|real| self.fit(real)).to_vec();
        samples.dedup();
        samples
    }

    pub(super) fn boundary(&self, random: &mut Random) -> f64 {
        let (least, most) = match self.is_single {
            true => (f64::from(f32::MIN_POSITIVE), f64::from(f32::MAX)),
            false => (f64::MIN_POSITIVE, f64::MAX),
        };
        let all = [-0.0, 0.1, least, most, -most, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
        self.fit(all[random.below(all.len())])
    }

    pub(super) fn wide(&self, random: &mut Random) -> f64 {
        const STEPS: usize = 2_000;
        let (low, high) = self.finite_ends().unwrap_or((-1_000.0, 1_000.0));
        self.fit(low + (high - low) * random.between(0, STEPS) as f64 / STEPS as f64)
    }
}
