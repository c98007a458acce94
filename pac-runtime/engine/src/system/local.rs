//! A system in this process that only answers sequences: a reference, or a copy for experiments.

use super::{Answers, Batch, Pool, Source, Transcript, Trouble, Variation, Wants, list_actions};
use crate::Error;
use crate::collections::CollectVec;
use crate::model::{Interner, Symbol, Word};
use crate::options::{Clock, Options};
use std::sync::Arc;

/// Answers sequences, by the names of their actions, on worker threads of this process.
pub struct Local {
    options: Options,
    names: Interner,
    is_drawn: bool,
    pool: Pool,
    /// While its threads live, no new one gets their stacks or their heaps.
    retired: Option<Pool>,
}

impl Local {
    pub fn new(source: Arc<dyn Source>, options: &Options) -> Result<Self, Error> {
        Self::in_world(source, options, Variation::None.world(options, true))
    }

    pub fn in_world(
        source: Arc<dyn Source>,
        options: &Options,
        world: pac_world::Settings,
    ) -> Result<Self, Error> {
        let (actions, shape) = list_actions(&*source)?;
        let mut names = Interner::default();
        actions.iter().for_each(|name| _ = names.intern(name));
        let pool = Pool::new(source, names.texts(), options, world, None);
        let is_drawn = shape.is_some();
        let mut local = Self { options: options.clone(), names, is_drawn, pool, retired: None };
        // As `Executor::initialise_statics` does. A fault here is met again when it is asked for.
        for action in actions.into_iter().filter(|_| options.clock != Clock::Real) {
            local.transcribe(&[vec![action]])?;
        }
        Ok(local)
    }

    pub fn has(&self, action: &str) -> bool {
        self.is_drawn || self.names.find(action).is_some()
    }

    fn symbol(&mut self, name: &str) -> Symbol {
        Symbol(self.names.find(name).unwrap_or_else(|| {
            self.pool.add_action(name.to_owned());
            self.names.intern(name)
        }))
    }
}

impl Answers for Local {
    fn transcribe(&mut self, sequences: &[Vec<String>]) -> Result<Vec<Transcript>, Error> {
        let known =
            |names: &[String], this: &Self| names.iter().take_while(|name| this.has(name)).count();
        let word = |names: &Vec<String>| {
            names[..known(names, self)].iter().map(|name| self.symbol(name)).collect_vec()
        };
        let words: Vec<Word> = sequences.iter().map(word).collect_vec();
        let Self { pool, options, .. } = self;
        let wants = Wants { values: options.has_values, ..Wants::REPLIES };
        let retry_timeout = Some(options.retry_timeout());
        let batch = Batch { retry_timeout, ..Batch::new(wants, options.timeout) };
        let mut transcripts = Vec::with_capacity(words.len());
        while transcripts.len() < words.len() {
            for execution in pool.run(&words[transcripts.len()..], &batch, &mut |_| {}) {
                let nth = transcripts.len();
                let mut transcript = Transcript::of(execution)?;
                if let Some(name) = sequences[nth].get(words[nth].len()) {
                    transcript.trouble.get_or_insert(Trouble::no_such_action(name));
                }
                let is_last = transcript.ends_batch();
                transcripts.push(transcript);
                if is_last {
                    return Ok(transcripts);
                }
            }
        }
        Ok(transcripts)
    }

    fn restart(&mut self, variation: Variation) {
        let fresh = self.pool.in_world(variation.world(&self.options, true));
        self.retired = Some(std::mem::replace(&mut self.pool, fresh));
    }
}
