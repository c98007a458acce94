//! A short digest of many replies, from which a change of one of them can be read back. It is part of the file format.
//!
//! The replies are divided into blocks, each of which has two sums of their hashes: a plain one, and one in
//! which each reply has a weight of its own. If just one reply of a block changes, the plain sum moves by the
//! change in its hash, and the other by that times its weight. That tells which reply it is, and the hash that it
//! had. The blocks grow in size, so that whatever share of the replies changes, some block is likely to hold just one.

use crate::collections::CollectVec;
use crate::model::Reply;
use crate::text::{hash_on, stable_hash};
use std::ops::Range;

/// The largest prime below 2³⁰, so that a sum takes five of the 64 `DIGITS`.
const PRIME: u64 = (1 << 30) - 35;
const DIGITS: &[u8; 64] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+/";
const DIGITS_OF_A_SUM: usize = 5;

/// The hash of a reply, or of the lack of one. It is below `PRIME`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hash(u64);

/// The digest of one block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sums {
    plain: u64,
    weighted: u64,
}

/// The digest of a list of replies.
#[derive(Clone, Debug, PartialEq)]
pub struct Digest(Vec<Sums>);

/// A number below `PRIME` that looks random.
pub fn scattered(number: u64) -> u64 {
    let mixed = (number ^ number >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) % PRIME
}

fn weight(place: usize) -> u64 {
    scattered(place as u64 + 1)
}

impl Hash {
    pub fn of(reply: Option<&Reply>) -> Self {
        Self(reply.map_or(0, |reply| {
            let start = hash_on(
                stable_hash(reply.output().unwrap_or_default()),
                &[0, reply.outcome() as u8, reply.ends().into()],
            );
            scattered(hash_on(start, reply.value().unwrap_or_default().as_bytes()))
        }))
    }
}

impl Sums {
    pub fn of(hashes: &[Hash]) -> Self {
        let add = |sums: Self, (place, hash): (usize, &Hash)| Self {
            plain: (sums.plain + hash.0) % PRIME,
            weighted: (sums.weighted + hash.0 * weight(place)) % PRIME,
        };
        hashes.iter().enumerate().fold(Self { plain: 0, weighted: 0 }, add)
    }

    /// If just one of `hashes` differs from those that these sums are of: its place, and the hash that was there.
    pub fn only_change(self, hashes: &[Hash]) -> Option<(usize, Hash)> {
        let now = Self::of(hashes);
        let [plain, weighted] =
            [self.plain + PRIME - now.plain, self.weighted + PRIME - now.weighted]
                .map(|it| it % PRIME);
        let place =
            (0..hashes.len()).find(|&it| plain != 0 && plain * weight(it) % PRIME == weighted)?;
        Some((place, Hash((hashes[place].0 + plain) % PRIME)))
    }
}

/// At most `count` blocks that cover `len` replies. The last takes all the rest.
fn blocks(len: usize, count: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = std::iter::successors(Some(0), |start| Some(start + start / 2 + 2));
    let starts = starts.take(count).take_while(|&it| it < len.max(1)).chain([len]).collect_vec();
    (1..starts.len()).map(move |nth| starts[nth - 1]..starts[nth])
}

impl Digest {
    pub fn of(hashes: &[Hash], most_blocks: usize) -> Self {
        Self(blocks(hashes.len(), most_blocks).map(|it| Sums::of(&hashes[it])).collect_vec())
    }

    /// The sums of each block, with its place among `len` replies.
    pub fn blocks(&self, len: usize) -> impl Iterator<Item = (Range<usize>, Sums)> {
        blocks(len, self.0.len()).zip(self.0.iter().copied())
    }

    pub fn text(&self) -> String {
        let digits = |sum: u64| {
            (0..DIGITS_OF_A_SUM)
                .map(move |nth| char::from(DIGITS[(sum >> (6 * nth)) as usize % 64]))
        };
        self.0.iter().flat_map(|it| [it.plain, it.weighted]).flat_map(digits).collect()
    }

    pub fn parse(text: &str) -> Option<Self> {
        let sum = |digits: &[u8]| {
            digits.iter().rev().try_fold(0, |sum, digit| {
                Some(64 * sum + DIGITS.iter().position(|it| it == digit)? as u64)
            })
        };
        let sums = |digits: &[u8]| {
            let (plain, weighted) = digits.split_at_checked(DIGITS_OF_A_SUM)?;
            Some(Sums { plain: sum(plain)?, weighted: sum(weighted)? })
        };
        text.as_bytes().chunks(2 * DIGITS_OF_A_SUM).map(sums).collect::<Option<_>>().map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Outcome;

    fn hashes(values: impl Iterator<Item = usize>) -> Vec<Hash> {
        let reply =
            |value: usize| Reply::new(Outcome::Ok).with_value(Some(value.to_string().into()));
        values.map(|it| Hash::of(Some(&reply(it)))).collect()
    }

    #[test]
    fn one_changed_reply_is_found_with_its_old_hash_and_two_are_not_taken_for_one() {
        let was = hashes((0..500).map(|it| it % 3));
        let digest = Digest::parse(&Digest::of(&was, usize::MAX).text()).unwrap();
        for changed in [&[0][..], &[77], &[499], &[450, 456]] {
            let now = hashes((0..500).map(|it| it % 3 + usize::from(changed.contains(&it))));
            let differing = Vec::from_iter(
                digest.blocks(500).filter(|(block, sums)| *sums != Sums::of(&now[block.clone()])),
            );
            let [(block, sums)] = &differing[..] else { panic!("{differing:?}") };
            let found = sums
                .only_change(&now[block.clone()])
                .map(|(place, hash)| (block.start + place, hash));
            assert_eq!(found, (changed.len() == 1).then(|| (changed[0], was[changed[0]])));
        }
    }

    #[test]
    fn replies_that_change_places_change_the_digest() {
        assert_ne!(
            Digest::of(&hashes([1, 2].into_iter()), 1),
            Digest::of(&hashes([2, 1].into_iter()), 1)
        );
    }
}
