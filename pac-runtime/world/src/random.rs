//! The bytes that a system gets when it asks the operating system for randomness.

use std::cell::Cell;

/// Requests of more bytes than this share one count.
const LONGEST_COUNTED: usize = 64;

/// One thread's random bytes.
///
/// Requests of each length are counted apart. A library that draws a key once in a process, and so
/// in the first execution only, then does not shift the uuids of that execution.
pub(crate) struct Stream {
    seed: u64,
    requests: [Cell<u32>; LONGEST_COUNTED + 1],
    children: Cell<u64>,
}

/// One round of SplitMix64.
fn mix(seed: u64, index: u64) -> u64 {
    let bits = seed.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// The endless bytes of the `nth` request to a generator with this `seed`.
pub(crate) fn bytes(seed: u64, nth: u64) -> impl Iterator<Item = u8> {
    let seed = mix(seed, nth);
    (0..).flat_map(move |word| mix(seed, word).to_le_bytes())
}

impl Stream {
    pub fn new(seed: u64) -> Self {
        Self { seed, requests: std::array::from_fn(|_| Cell::new(0)), children: Cell::new(0) }
    }

    /// A stream for the next thread that this one starts.
    pub fn split(&self) -> Self {
        Self::new(mix(!self.seed, self.children.replace(self.children.get() + 1)))
    }

    /// The endless bytes of the next request of this length.
    pub fn request(&self, length: usize) -> impl Iterator<Item = u8> {
        let count = &self.requests[length.min(LONGEST_COUNTED)];
        let nth = count.replace(count.get().wrapping_add(1));
        bytes(mix(self.seed, length as u64), nth.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn next(stream: &Stream, length: usize) -> Vec<u8> {
        stream.request(length).take(length).collect()
    }

    #[test]
    fn a_request_depends_on_the_seed_and_on_earlier_requests_of_its_length() {
        let [plain, interrupted, other] = [7, 7, 8].map(Stream::new);
        next(&interrupted, 64);
        let first = next(&plain, 16);
        assert_eq!(first, next(&interrupted, 16));
        for different in [&plain, &other, &plain.split()] {
            assert_ne!(first, next(different, 16));
        }
        assert_ne!(next(&plain.split(), 16), next(&plain.split(), 16));
    }
}
