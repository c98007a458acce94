//! The order within each row, chosen for few crossings.

use super::slot::Slot;

const SWEEPS: usize = 12;

/// Starts depth-first, in which a tree has no crossing, and keeps the best of the barycentre sweeps.
pub fn rows(slots: &[Slot]) -> Vec<Vec<usize>> {
    let mut rows = depth_first(slots);
    let mut places = vec![0; slots.len()];
    rows.iter().for_each(|row| number(row, &mut places));
    let mut best = (crossings(slots, &rows, &places), rows.clone());
    for sweep in 0..SWEEPS {
        if best.0 == 0 {
            break;
        }
        let is_down = sweep % 2 == 0;
        for step in 0..rows.len() {
            let row = if is_down { step } else { rows.len() - 1 - step };
            let pull = |slot: usize| {
                let near = if is_down { &slots[slot].above } else { &slots[slot].below };
                let sum: usize = near.iter().map(|&other| places[other]).sum();
                (sum * 1024).checked_div(near.len())
            };
            // A slot that nothing pulls keeps its place.
            let mut pulled: Vec<_> =
                rows[row].iter().filter_map(|&s| Some((pull(s)?, s))).collect();
            pulled.sort_by_key(|&(pull, _)| pull);
            let moving = rows[row].iter_mut().filter(|slot| pull(**slot).is_some());
            moving.zip(pulled).for_each(|(place, (_, slot))| *place = slot);
            number(&rows[row], &mut places);
        }
        rows.iter_mut().for_each(|row| swap_neighbours(slots, row, &mut places));
        let count = crossings(slots, &rows, &places);
        if count < best.0 {
            best = (count, rows.clone());
        }
    }
    best.1
}

fn depth_first(slots: &[Slot]) -> Vec<Vec<usize>> {
    let mut rows = vec![Vec::new(); slots.iter().map(|slot| slot.row + 1).max().unwrap_or(0)];
    let mut seen = vec![false; slots.len()];
    let mut stack: Vec<usize> = (0..slots.len()).rev().collect();
    while let Some(slot) = stack.pop() {
        if !std::mem::replace(&mut seen[slot], true) {
            rows[slots[slot].row].push(slot);
            stack.extend(slots[slot].below.iter().rev());
        }
    }
    rows
}

fn number(row: &[usize], places: &mut [usize]) {
    row.iter().enumerate().for_each(|(place, &slot)| places[slot] = place);
}

/// Crossings between the edges to `left` and those to `right`.
fn inversions(left: &[usize], right: &[usize], places: &[usize]) -> usize {
    left.iter().map(|&a| right.iter().filter(|&&b| places[a] > places[b]).count()).sum()
}

fn swap_neighbours(slots: &[Slot], row: &mut [usize], places: &mut [usize]) {
    for place in 1..row.len() {
        let cost = |a: &Slot, b: &Slot| {
            inversions(&a.above, &b.above, places) + inversions(&a.below, &b.below, places)
        };
        let (a, b) = (row[place - 1], row[place]);
        if cost(&slots[b], &slots[a]) < cost(&slots[a], &slots[b]) {
            row.swap(place - 1, place);
            places.swap(a, b);
        }
    }
}

fn crossings(slots: &[Slot], rows: &[Vec<usize>], places: &[usize]) -> usize {
    let mut count = 0;
    for row in rows {
        let mut earlier = Vec::new();
        for &slot in row {
            count += inversions(&earlier, &slots[slot].below, places);
            earlier.extend(&slots[slot].below);
        }
    }
    count
}
