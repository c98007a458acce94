//! The features of some steps, each reduced to a byte, so that trees can count them quickly.

const MOST_BINS: usize = 256;
/// Ordered values beyond these share a bin with them.
const RANGE: (i16, i16) = (-4_096, 4_096);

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
    let mut counts = vec![0u32; (RANGE.1 - RANGE.0) as usize + 1];
    let column = |feature: usize| {
        let mut column = Vec::with_capacity(values.len() / width);
        let (mut at, mut distinct) = (feature, Vec::new());
        while at < values.len() {
            let value = values[at];
            let value = if value > RANGE.1 {
                RANGE.1
            } else if value < RANGE.0 {
                RANGE.0
            } else {
                value
            };
            let slot = (value - RANGE.0) as usize;
            if counts[slot] == 0 {
                distinct.push(slot);
            }
            counts[slot] += 1;
            column.push(slot);
            at += width;
        }
        distinct.sort_unstable();
        let tops = bin(&distinct, &mut counts);
        let bins =
            (tops.len() > 1).then(|| column.iter().map(|&slot| counts[slot] as u8).collect());
        distinct.iter().for_each(|&slot| counts[slot] = 0);
        Some(Column { feature, is_category: are_categories[feature], tops, bins: bins? })
    };
    (0..width).filter_map(column).collect()
}

/// Writes each value's bin over its count, and gives the top of each bin.
fn bin(distinct: &[usize], counts: &mut [u32]) -> Vec<i16> {
    let (mut tops, per_bin) = (Vec::new(), distinct.len().div_ceil(MOST_BINS).max(1));
    for slots in distinct.chunks(per_bin) {
        slots.iter().for_each(|&slot| counts[slot] = tops.len() as u32);
        tops.push(slots[slots.len() - 1] as i16 + RANGE.0);
    }
    tops
}
