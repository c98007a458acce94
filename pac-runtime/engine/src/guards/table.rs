//! The features of some steps, each reduced to a byte, so that trees can count them quickly.

use crate::collections::CollectVec;

const MOST_BINS: usize = 256;
/// Ordered values beyond these share a bin with them.
const LOWEST: i16 = -4_096;
const HIGHEST: i16 = 4_096;
const SLOTS: usize = (HIGHEST - LOWEST) as usize + 1;

/// One feature of every training step, with its values grouped into at most 256 bins.
pub(super) struct Column {
    /// Its place among a step's features.
    pub feature: usize,
    pub is_category: bool,
    /// For each bin, the highest value in it.
    pub tops: Vec<i16>,
    /// For each step, its bin.
    pub bins: Vec<u8>,
}

/// A column for each feature that varies. `values` holds one training step after another.
pub(super) fn columns(values: &[i16], are_categories: &[bool]) -> Vec<Column> {
    let width = are_categories.len();
    let mut marks = vec![0u32; SLOTS];
    let column = |feature: usize| {
        // Most features never vary. These are plain loops, which are quick unoptimised too.
        let mut at = feature;
        while at < values.len() && values[at] == values[feature] {
            at += width;
        }
        if at >= values.len() {
            return None;
        }
        let (mut slots, mut distinct) = (vec![0; values.len() / width], Vec::new());
        let (slots, marks, mut row) = (slots.as_mut_slice(), marks.as_mut_slice(), 0);
        while row < slots.len() {
            slots[row] = match values[row * width + feature] {
                ..LOWEST => 0,
                HIGHEST.. => SLOTS - 1,
                value => (value - LOWEST) as usize,
            };
            if marks[slots[row]] == 0 {
                distinct.push(slots[row]);
            }
            marks[slots[row]] = 1;
            row += 1;
        }
        distinct.sort_unstable();
        let (tops, mut bins) = (bin(&distinct, marks), vec![0; slots.len()]);
        let written = bins.as_mut_slice();
        while row > 0 {
            row -= 1;
            written[row] = marks[slots[row]] as u8;
        }
        distinct.iter().for_each(|&slot| marks[slot] = 0);
        (tops.len() > 1).then_some(Column {
            feature,
            is_category: are_categories[feature],
            tops,
            bins,
        })
    };
    (0..width).filter_map(column).collect_vec()
}

/// Writes each value's bin in its slot, and gives the top of each bin.
fn bin(distinct: &[usize], marks: &mut [u32]) -> Vec<i16> {
    let (mut tops, per_bin) = (Vec::new(), distinct.len().div_ceil(MOST_BINS).max(1));
    for slots in distinct.chunks(per_bin) {
        slots.iter().for_each(|&slot| marks[slot] = tops.len() as u32);
        tops.push(slots[slots.len() - 1] as i16 + LOWEST);
    }
    tops
}
