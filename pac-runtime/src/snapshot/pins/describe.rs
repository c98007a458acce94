//! Says what a pin that does not hold shows: the sequence, and the old answer if that can be told.

use super::digest::{Hash, Sums};
use super::pinned::{Expected, Pin, Pinned};
use super::sets::{Step, hashes};
use super::{Sequence, is_hashed};
use crate::collections::CollectVec;
use crate::model::{Reply, variant_of};
use crate::placeholders::conceal;
use crate::report::Difference;
use crate::values::{Change, NamedSequence};
use pac_engine::secrets::Placeholder;

/// A pin that does not hold, with the changes that it shows.
pub(super) struct Suspect<'s> {
    pub pin: Pin<'s>,
    pub changes: Vec<Difference>,
}

/// Today's replies to all the pinned sequences, from which it describes any pin.
pub(super) struct Describer<'d> {
    pinned: &'d Pinned<'d>,
    today: &'d [Sequence],
    replies: &'d [Vec<Reply>],
    former: &'d [Placeholder],
    /// Of a file of version 2, the kinds whose replies have changed.
    changed_kinds: Vec<String>,
}

impl<'d> Describer<'d> {
    pub fn new(
        pinned: &'d Pinned,
        today: &'d [Sequence],
        replies: &'d [Vec<Reply>],
        former: &'d [Placeholder],
    ) -> Self {
        let runs = pinned.sequences.iter().zip(replies).skip(pinned.pins.examples.len());
        let runs = runs.map(|(names, it)| (NamedSequence(pinned.snapshot.form, names), &it[..]));
        let changed_kinds =
            pinned.pins.second.as_ref().map_or(Vec::new(), |it| it.changed_kinds(runs));
        Self { pinned, today, replies, former, changed_kinds }
    }

    fn reply(&self, step: Step) -> Option<&'d Reply> {
        step.reply(self.pinned.snapshot.form, self.replies)
    }

    pub fn suspect<'s>(&self, pin: &Pin<'s>) -> Suspect<'s> {
        let (form, mut pin) = (self.pinned.snapshot.form, pin.clone());
        let first = pin.steps.iter().copied().fold(pin.steps[0], Step::min);
        let changes = match pin.expected {
            Expected::Reply(was) if is_hashed(was) => vec![self.digest_change(first, None)],
            Expected::Reply(was) => self.changes(first, Some(was)),
            Expected::Walk(_) => {
                let named = NamedSequence(form, self.pinned.actions(first));
                let has_changed =
                    |&nth: &usize| self.changed_kinds.iter().any(|it| *it == named.kind(nth));
                let last = (0..self.replies[first.sequence].len()).rfind(has_changed);
                vec![self.digest_change(
                    Step { length: last.map_or(first.length, |it| named.steps_to(it)), ..first },
                    None,
                )]
            }
            Expected::Sums(sums) => match sums.only_change(&hashes(form, &pin.steps, self.replies))
            {
                None => vec![self.digest_change(first, Some(pin.steps.len()))],
                Some((place, hash)) => {
                    let step = pin.steps[place];
                    pin = Pin { steps: vec![step], expected: Expected::Sums(Sums::of(&[hash])) };
                    match self.reply_with(hash, step) {
                        Some(was) => self.changes(step, was.as_ref()),
                        None => vec![self.digest_change(step, None)],
                    }
                }
            },
        };
        Suspect { pin, changes }
    }

    /// Looks for the reply that has `hash`. `Some(None)` means that the step got none.
    ///
    /// An old answer is often one that the same kind of action still gives elsewhere, or that an example has.
    /// Or else it is today's answer, with one number a little off.
    fn reply_with(&self, hash: Hash, step: Step) -> Option<Option<Reply>> {
        let variant = |step: Step| self.pinned.actions(step).last().map(|it| variant_of(it));
        let pins = self.pinned.all.iter().filter(|it| variant(it.steps[0]) == variant(step));
        let stored = pins.clone().filter_map(|it| {
            if let Expected::Reply(reply) = it.expected { Some(Some(reply)) } else { None }
        });
        let today = pins.flat_map(|it| &it.steps).map(|&it| self.reply(it));
        let near = self.reply(step).map_or(Vec::new(), neighbours);
        let mut all = [None]
            .into_iter()
            .chain(stored)
            .chain(today)
            .map(|it| it.map(|it| it as &Reply))
            .chain(near.iter().map(Some));
        all.find(|&it| Hash::of(it) == hash).map(Option::<&Reply>::cloned)
    }

    fn changes(&self, step: Step, was: Option<&Reply>) -> Vec<Difference> {
        let hide = |text: String, it: &Placeholder| text.replace(&it.text, &it.name);
        let was = was
            .map(|it| it.clone().map_texts(&|text| self.former.iter().fold(conceal(text), hide)));
        let actions = step.actions(self.today);
        let kind =
            NamedSequence(self.pinned.snapshot.form, actions).kind(step.length.saturating_sub(1));
        let changes = Change::between(&kind, was.as_ref(), self.reply(step)).into_iter();
        let changes = changes.map(|it| Difference::of_change(actions.to_vec(), it)).collect_vec();
        // Two values may differ only in a secret, which is not shown.
        if changes.is_empty() { vec![self.digest_change(step, None)] } else { changes }
    }

    fn digest_change(&self, step: Step, among: Option<usize>) -> Difference {
        let actions = step.actions(self.today).to_vec();
        let now = self.reply(step).map_or("nothing".to_owned(), |it| {
            crate::text::shortened(&it.in_full(), 240).into_owned()
        });
        Difference { among, ..Difference::of_digest(actions, now) }
    }
}

/// `reply` with each whole number in its value, in turn, one or two more or less.
fn neighbours(reply: &Reply) -> Vec<Reply> {
    let (value, mut all, mut start) = (reply.value().unwrap_or_default(), Vec::new(), 0);
    for run in value.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let end = start + run.len();
        if let Ok(number) = value[start..end].parse::<i128>() {
            for near in [-2, -1, 1, 2].map(|by| number.saturating_add(by)) {
                let text = format!("{}{near}{}", &value[..start], &value[end..]);
                all.push(reply.clone().with_value(Some(text.into())));
            }
        }
        start = end;
    }
    all
}
