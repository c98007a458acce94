//! The values that each field of the view has taken, and the shortest way to each. Fields take
//! turns, so that one which keeps growing can't starve the rest.

use crate::model::{Case, Field, Symbol, View, Word};
use crate::order::Order;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

/// A field with more values than this is left out of the view as a whole.
const FEW_VALUES: usize = 16;
/// A field with fewer is no counter.
const COUNTED_VALUES: usize = 8;
/// The ways to a counter's first values, whose last steps may be what counts.
const WAYS_TO_COUNT: usize = 6;

struct Place {
    /// The way is the first `steps` of it.
    word: Rc<[Symbol]>,
    steps: usize,
    is_taken: bool,
}

#[derive(Default)]
struct Track {
    places: BTreeMap<i64, Place>,
    taken: usize,
}

impl Track {
    fn note(&mut self, value: i64, word: &Rc<[Symbol]>, steps: usize) {
        let new = |is_taken| Place { word: Rc::clone(word), steps, is_taken };
        let place = self.places.entry(value).or_insert_with(|| new(false));
        if steps < place.steps {
            *place = new(place.is_taken);
        }
    }

    fn nearest(&mut self) -> Option<&mut Place> {
        self.places.values_mut().filter(|place| !place.is_taken).min_by_key(|place| place.steps)
    }
}

pub struct Places {
    /// `None` is the view as a whole, for what takes several fields to show.
    tracks: BTreeMap<Option<Field>, Track>,
    wholes: HashMap<u64, i64>,
    most_of_field: usize,
    taken: HashSet<Word>,
}

impl Places {
    pub fn new(most_of_field: usize) -> Self {
        Self {
            tracks: BTreeMap::new(),
            wholes: HashMap::new(),
            most_of_field,
            taken: HashSet::new(),
        }
    }

    pub fn add(&mut self, case: &Case) {
        let (word, mut before) = (Rc::from(&case.word[..]), None::<&View>);
        let live = case.word.len() - usize::from(case.answer.last().is_some_and(|it| it.ends()));
        for (steps, view) in (0..=live).filter_map(|steps| Some((steps, case.view(steps)?))) {
            if before.is_some_and(|before| std::ptr::eq(before, view)) {
                continue;
            }
            let members = view.members.iter().map(|&(field, bits)| (Field(!field.0), bits as i64));
            let mut whole = DefaultHasher::new();
            for (field, value) in view.numbers.iter().map(|&(it, n)| (it, n.into())).chain(members)
            {
                let track = self.tracks.entry(Some(field)).or_default();
                track.note(value, &word, steps);
                if track.places.len() <= FEW_VALUES {
                    (field, value).hash(&mut whole);
                }
            }
            // Numbered in order of sight, since the hash may differ between releases of Rust.
            let unused = self.wholes.len() as i64;
            let whole = *self.wholes.entry(whole.finish()).or_insert(unused);
            self.tracks.entry(None).or_default().note(whole, &word, steps);
            before = Some(view);
        }
    }

    /// The nearest place that is left, of the field that has had the fewest turns.
    pub fn take(&mut self) -> Option<Word> {
        loop {
            let open = self.tracks.values_mut().filter(|track| {
                track.taken < self.most_of_field && track.places.values().any(|it| !it.is_taken)
            });
            let track = open.min_by_key(|track| track.taken)?;
            let place = track.nearest()?;
            place.is_taken = true;
            let way = place.word[..place.steps].to_vec();
            if self.taken.insert(way.clone()) {
                track.taken += 1;
                return Some(way);
            }
        }
    }

    /// Each field with many values, and the shortest ways to some. Those with the fewest come
    /// first: they count what is rare.
    pub fn counters(&self) -> Vec<(Field, Vec<Word>)> {
        let mut tracks: Vec<(Field, &Track)> = (self.tracks.iter())
            .filter_map(|(field, track)| Some(((*field)?, track)))
            .filter(|(_, track)| track.places.len() >= COUNTED_VALUES)
            .collect();
        tracks.order_by_key(|(_, track)| track.places.len());
        let ways = |track: &Track| {
            let mut places: Vec<&Place> = track.places.values().filter(|it| it.steps > 0).collect();
            places.order_by_key(|place| place.steps);
            places.iter().take(WAYS_TO_COUNT).map(|it| it.word[..it.steps].to_vec()).collect()
        };
        tracks.into_iter().map(|(field, track)| (field, ways(track))).collect()
    }
}
