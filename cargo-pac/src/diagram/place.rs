//! Coordinates for rows whose order is fixed.

use super::slot::Slot;

const SWEEPS: usize = 30;
const GAP: f64 = 16.0;

/// Sets each slot's `x` near its neighbours', and gives the width.
pub fn across(slots: &mut [Slot], rows: &[Vec<usize>]) -> f64 {
    for _ in 0..SWEEPS {
        for row in rows.iter().chain(rows.iter().rev()) {
            fit_row(slots, row);
        }
    }
    rows.iter().for_each(|row| straighten(slots, row));
    let left = slots.iter().map(|slot| slot.x - slot.left).fold(f64::INFINITY, f64::min);
    slots.iter_mut().for_each(|slot| slot.x -= left);
    slots.iter().map(|slot| slot.x + slot.right).fold(0.0, f64::max)
}

/// The least-squares places that keep the row's order and gaps, by pooling adjacent violators.
fn fit_row(slots: &mut [Slot], row: &[usize]) {
    struct Pool {
        pull: f64,
        weight: f64,
        members: usize,
    }
    let mut pools: Vec<Pool> = Vec::new();
    let mut offsets = Vec::with_capacity(row.len());
    let mut filled = 0.0;
    for &number in row {
        let slot = &slots[number];
        let offset = filled + slot.left;
        filled = offset + slot.right + GAP;
        offsets.push(offset);
        // A faint pull to the middle keeps long chains from drifting sideways.
        let mut pool = Pool { pull: -0.02 * offset, weight: 0.02, members: 1 };
        for &other in slot.above.iter().chain(&slot.below) {
            // Long edges are stiffer, so that they run straight.
            let weight = if slot.is_card || slots[other].is_card { 1.0 } else { 4.0 };
            pool.pull += weight * (slots[other].x - offset);
            pool.weight += weight;
        }
        while let Some(last) = pools.pop_if(|l| l.pull / l.weight > pool.pull / pool.weight) {
            pool.pull += last.pull;
            pool.weight += last.weight;
            pool.members += last.members;
        }
        pools.push(pool);
    }
    let shifts = pools.iter().flat_map(|p| std::iter::repeat_n(p.pull / p.weight, p.members));
    for ((&number, offset), shift) in row.iter().zip(offsets).zip(shifts) {
        slots[number].x = offset + shift;
    }
}

/// Least squares leaves long edges wavy. This drops each straight down, where there is room.
fn straighten(slots: &mut [Slot], row: &[usize]) {
    for place in (0..row.len()).chain((0..row.len()).rev()) {
        let slot = &slots[row[place]];
        let [above] = slot.above[..] else { continue };
        let x = slots[above].x;
        let clears_left = |&other: &usize| slots[other].x + slots[other].right + GAP / 2.0 <= x;
        let clears_right = |&other: &usize| x + GAP / 2.0 <= slots[other].x - slots[other].left;
        let has_room = row[..place].last().is_none_or(clears_left)
            && row.get(place + 1).is_none_or(clears_right);
        // Only slots without a label follow another slot, so this one has no width.
        if !slot.is_card && !slots[above].is_card && has_room {
            slots[row[place]].x = x;
        }
    }
}

/// The top and bottom of each row. Edges that run far sideways get more room to turn.
pub fn down(slots: &[Slot], rows: &[Vec<usize>]) -> Vec<(f64, f64)> {
    let mut top = 0.0;
    let band = |row: &Vec<usize>| {
        let members = || row.iter().map(|&slot| &slots[slot]);
        let height = members().map(|slot| slot.height).fold(0.0, f64::max);
        let runs = members().flat_map(|a| a.below.iter().map(|&b| (slots[b].x - a.x).abs()));
        let band = (top, top + height);
        top = band.1 + (12.0 + runs.fold(0.0, f64::max) / 7.0).min(110.0);
        band
    };
    rows.iter().map(band).collect()
}
