//! Runs sequences again with something varied on purpose, to see which parts of their values move.

use super::{Answers, Local, Source, Transcript, Variation};
use crate::collections::CollectVec;
use crate::model::Reply;
use crate::options::Options;
use crate::secrets::Placeholder;
use crate::values::Rerun;
use crate::{Error, secrets};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

/// The replies to each sequence under `variation`. Those that could not be run have none.
pub fn rerun(
    system: &mut dyn Answers,
    variation: Variation,
    sequences: &[Vec<String>],
) -> Result<Vec<Rerun>, Error> {
    let mut transcripts: Vec<Transcript> = Vec::new();
    // The system may refuse to start in other surroundings. A plain rerun then still shows something.
    for variation in [variation, Variation::None] {
        if transcripts.len() < sequences.len() {
            system.restart(variation);
            transcripts.extend(system.transcribe(&sequences[transcripts.len()..])?);
        }
    }
    transcripts.resize(sequences.len(), Transcript::default());
    let is_reseeded = matches!(variation, Variation::Seed(_));
    // A constant that equals one of our secrets is no secret to a process with other ones. It has not moved.
    let concealed = |it: Transcript| {
        it.replies.into_iter().map(|it| it.map_texts(&secrets::conceal)).collect_vec()
    };
    Ok(transcripts
        .into_iter()
        .map(|it| Rerun { replies: concealed(it), is_reseeded })
        .collect_vec())
}

/// Those of `placeholders` that stand for a constant of the system, which only happens to equal a
/// secret. The system gives that text for `sequences` when the secrets have other values too. So it does a real
/// secret that it has from `env!` or from a file, which is why the text must also be written in its source.
pub fn constants(
    system: &mut Replica,
    mut placeholders: Vec<Placeholder>,
    sequences: &[Vec<String>],
) -> Result<Vec<Placeholder>, Error> {
    placeholders.retain(|it| system.options.sources.has_text(&it.text));
    if placeholders.is_empty() {
        return Ok(placeholders);
    }
    system.restart(Variation::OTHER_SECRETS);
    let transcripts = system.transcribe(sequences)?;
    let values = || transcripts.iter().flat_map(|it| &it.replies).filter_map(Reply::value);
    placeholders.retain(|it| {
        values().any(|value| value.contains(&it.text))
            && !values().any(|value| value.contains(&it.name))
    });
    Ok(placeholders)
}

/// For each sequence, those of its reruns under `variations` that differ from its `first` replies.
/// They run one at a time: even two sandboxed copies can contend for a lock, and that would look like a value that varies.
pub fn experiment(
    system: &mut dyn Answers,
    variations: &[Variation],
    sequences: &[Vec<String>],
    first: &[Vec<Reply>],
) -> Result<Vec<Vec<Rerun>>, Error> {
    let mut all: Vec<Vec<Rerun>> = sequences.iter().map(|_| Vec::new()).collect_vec();
    if !pac_world::has_hooks() {
        vary_time_without_hooks(first, &mut all);
    }
    for &variation in variations {
        for (nth, rerun) in rerun(system, variation, sequences)?.into_iter().enumerate() {
            if !rerun.replies.is_empty() && rerun.replies != first[nth] {
                all[nth].push(rerun);
            }
        }
    }
    Ok(all)
}

/// Where the clock can't be shifted, the seconds are given time to move, and each date of about this year is taken to move.
fn vary_time_without_hooks(first: &[Vec<Reply>], reruns: &mut [Vec<Rerun>]) {
    const SECONDS_IN_A_YEAR: u64 = 31_556_952;
    let may_tell_time = |reply: &Reply| {
        let digits =
            reply.value().unwrap_or_default().split(|it: char| !it.is_ascii_digit() && it != ':');
        digits.map(str::len).max() > Some(4)
    };
    if first.iter().flatten().any(may_tell_time) {
        std::thread::sleep(Duration::from_secs(1));
    }
    let year =
        1970 + SystemTime::UNIX_EPOCH.elapsed().map_or(0, |it| it.as_secs() / SECONDS_IN_A_YEAR);
    let moved = |reply: &Reply| {
        reply.clone().with_value(reply.value().map(|it| with_other_dates(it, year).into()))
    };
    for (first, reruns) in first.iter().zip(reruns) {
        let replies = first.iter().map(moved).collect_vec();
        reruns.extend((replies != *first).then_some(Rerun { replies, is_reseeded: false }));
    }
}

/// `text` with another year, month and day in each date like `2027-01-31` that is within a year of `year`.
fn with_other_dates(text: &str, year: u64) -> String {
    let mut text = text.to_owned();
    for start in [year - 1, year, year + 1].map(|it| format!("{it}-")) {
        for at in text.match_indices(&start).map(|it| it.0).collect_vec() {
            let number = |from: usize| text.get(at + from..at + from + 2)?.parse::<u8>().ok();
            if let (Some(month), Some("-"), Some(day)) =
                (number(5), text.get(at + 7..at + 8), number(8))
            {
                text.replace_range(
                    at..at + 10,
                    &format!("1999-{:02}-{:02}", month % 12 + 1, day % 28 + 1),
                );
            }
        }
    }
    text
}

/// A second copy of the system under test, for experiments. It is in another process if the test can
/// start one, and else on another thread.
pub struct Replica {
    source: Arc<dyn Source>,
    options: Options,
    variation: Variation,
    process: Option<Box<dyn Answers>>,
    thread: Option<Local>,
}

impl Replica {
    pub fn new(source: Arc<dyn Source>, options: &Options) -> Self {
        Self {
            source,
            options: options.clone(),
            variation: Variation::None,
            process: None,
            thread: None,
        }
    }

    pub fn use_process(&mut self, process: impl Answers + 'static) {
        self.process = Some(Box::new(process));
    }
}

impl Answers for Replica {
    fn transcribe(&mut self, sequences: &[Vec<String>]) -> Result<Vec<Transcript>, Error> {
        if let Some(Ok(transcripts)) = self.process.as_mut().map(|it| it.transcribe(sequences)) {
            return Ok(transcripts);
        }
        // It can't be started, as under a runner that does not share this machine's files.
        self.process = None;
        let thread = match &mut self.thread {
            Some(thread) => thread,
            none => {
                let thread = none.insert(Local::new(Arc::clone(&self.source), &self.options)?);
                thread.restart(self.variation);
                thread
            }
        };
        thread.transcribe(sequences)
    }

    fn restart(&mut self, variation: Variation) {
        self.variation = variation;
        self.process.iter_mut().for_each(|it| it.restart(variation));
        self.thread.iter_mut().for_each(|it| it.restart(variation));
    }
}

#[test]
fn only_a_date_of_about_this_year_is_taken_to_move() {
    assert_eq!(
        with_other_dates("due 2028-12-31, born 1990-05-06, order 2027-0001, 2027-é", 2027),
        "due 1999-01-04, born 1990-05-06, order 2027-0001, 2027-é"
    );
}
