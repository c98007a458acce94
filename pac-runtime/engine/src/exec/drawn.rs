//! Actions with drawn arguments. The model's actions are a few samples of them, and have the first symbols. Any
//! other action gets the next free symbol when it is first used.

use super::{Executor, Outcomes, Stop, SuccessRate, Views};
use crate::action::picks;
use crate::collections::{CollectVec, SortedMap, SortedSet};
use crate::data::{Datum, SampleValues, Shape, Walk};
use crate::literals::LazyLiterals;
use crate::model::{Case, Kinds, Outcome, ReplyClasses, Symbol, Tree, Word, variant_of};
use crate::system::{Wants, in_order_of_name};
use crate::values::kind_of;
use crate::{Error, text};
use std::rc::Rc;
use std::sync::Arc;

/// What the executor keeps for a driver whose arguments are drawn.
pub struct Drawn {
    pub shape: Rc<Shape>,
    pub literals: Rc<LazyLiterals>,
    pub sample_values: SampleValues,
    /// The shortest sequences that were found to the kinds of action which are seldom ok.
    pub rare_calls: Vec<Vec<Datum>>,
    /// Ways to the calls that lie deep in a workflow, each with one argument made larger.
    pub varied_calls: Vec<Vec<Datum>>,
    /// By symbol.
    data: Vec<Datum>,
    /// The executions that have an action from outside the model.
    pub(super) tree: Tree,
    pub(super) views: Views,
}

impl Drawn {
    pub(super) fn new(
        shape: Rc<Shape>,
        literals: Rc<LazyLiterals>,
        sample_values: SampleValues,
        names: &[String],
        tree: Tree,
    ) -> Result<Self, Error> {
        let read = |name: &String| {
            shape.parse(name).ok_or_else(|| Error::Driver(format!("the name `{}` can't be read back; give each listed value in it `Debug` text of its own", text::printable(name))))
        };
        let data = names.iter().map(read).collect::<Result<_, _>>()?;
        Ok(Self {
            shape,
            literals,
            sample_values,
            rare_calls: Vec::new(),
            varied_calls: Vec::new(),
            data,
            tree,
            views: Views::default(),
        })
    }

    pub fn datum(&self, symbol: Symbol) -> &Datum {
        &self.data[symbol.index()]
    }

    fn read(&self, name: &str) -> Result<Datum, String> {
        let shown = text::printable(name);
        match self.shape.parse(name) {
            Some(datum) if self.shape.admits(&datum) => Ok(datum),
            Some(_) => {
                Err(format!("an argument of `{shown}` is outside its type, `range` or `len`"))
            }
            None => Err(text::unknown_action(name, &SampleValues::default().names(&self.shape))),
        }
    }
}

impl Executor<'_> {
    /// Makes these samples the model's actions. Every symbol and answer so far is forgotten.
    pub fn set_sample_values(&mut self, sample_values: SampleValues) -> Result<(), Error> {
        let Some((shape, literals)) =
            self.drawn.as_ref().map(|it| (Rc::clone(&it.shape), Rc::clone(&it.literals)))
        else {
            return Ok(());
        };
        self.statistics.earlier = self.outcomes_by_kind();
        self.read_reaches();
        let names = in_order_of_name(sample_values.names(&shape));
        self.vocabulary = super::alphabet(&names)?;
        self.pool = super::pool(&self.source, &names, self.options, &self.instruments)?;
        (self.tree, self.views, self.reply_classes) =
            (Tree::new(self.form()), Views::default(), ReplyClasses::default());
        self.monitor.forget_symbols();
        self.laws.forget_symbols();
        self.statistics.outcomes = vec![Outcomes::default(); names.len()];
        let drawn = Drawn::new(shape, literals, sample_values, &names, self.tree.clone())?;
        let is_drawn = |symbol| !drawn.shape.slots(drawn.datum(symbol)).is_empty();
        self.kinds = Arc::new(Kinds::with_drawn(&names, is_drawn));
        let rare_calls = self.drawn.take().map(|old| old.rare_calls).unwrap_or_default();
        self.drawn = Some(Drawn { rare_calls, ..drawn });
        Ok(())
    }

    /// Whether the system tells apart more arguments than the model has samples for.
    pub fn has_open_sample_values(&self) -> bool {
        self.drawn.as_ref().is_some_and(|drawn| drawn.sample_values.is_open(&drawn.shape))
    }

    /// The actions of `word` with their arguments. It is empty if the driver's actions are all listed.
    pub fn data(&self, word: &[Symbol]) -> Vec<Datum> {
        self.drawn
            .iter()
            .flat_map(|drawn| word.iter().map(|&symbol| drawn.datum(symbol).clone()))
            .collect_vec()
    }

    /// For each of the driver's `variants`, how its steps in `cases` went.
    pub fn drawn_success_rates(&self, cases: &[Case], variants: usize) -> Vec<SuccessRate> {
        let mut rates = vec![SuccessRate::default(); variants];
        let Some(drawn) = &self.drawn else { return rates };
        for case in cases {
            for (&symbol, &label) in case.word.iter().zip(&case.answer) {
                rates[drawn.datum(symbol).index()].count(label);
            }
        }
        rates
    }

    /// The symbols of `actions`, which must be of the driver's shape. A new action gets a new symbol.
    pub fn word_of(&mut self, actions: &[Datum]) -> Word {
        let Self { drawn: Some(drawn), vocabulary, pool, statistics, .. } = self else {
            return Word::new();
        };
        let symbol = |action: &Datum| {
            let name = drawn.shape.name(action);
            let symbol = vocabulary.add_drawn(&name);
            if symbol.index() == drawn.data.len() {
                drawn.data.push(action.clone());
                statistics.outcomes.push(Outcomes::default());
                pool.add_action(name);
            }
            symbol
        };
        actions.iter().map(symbol).collect_vec()
    }

    /// As [`Self::run`], for walks of actions with their arguments.
    pub fn run_drawn(&mut self, walks: &[Walk], wants: Wants) -> Result<Vec<Case>, Stop> {
        let words = walks.iter().map(|walk| self.word_of(walk)).collect_vec();
        self.run(&words, wants)
    }

    /// The word whose actions have these names. `Err` says what is wrong with a name.
    pub fn word(&mut self, names: &[impl AsRef<str>]) -> Result<Word, String> {
        if self.drawn.is_none() {
            return self.modelled_word(names);
        }
        names.iter().map(|name| self.drawn_symbol(name.as_ref())).collect()
    }

    fn drawn_symbol(&mut self, name: &str) -> Result<Symbol, String> {
        match (self.vocabulary.find(name), &self.drawn) {
            (None, Some(drawn)) => drawn.read(name).map(|action| self.word_of(&[action])[0]),
            (known, _) => known.ok_or_else(|| text::unknown_action(name, &[])),
        }
    }

    pub fn has_action(&self, name: &str) -> bool {
        match &self.drawn {
            Some(Drawn { shape, .. }) => shape.parse(name).is_some_and(|it| shape.admits(&it)),
            None => self.vocabulary.symbol(name).is_some(),
        }
    }

    /// As [`Self::word`], with the model's action for each that is drawn.
    pub fn modelled_word(&self, names: &[impl AsRef<str>]) -> Result<Word, String> {
        let Some(drawn @ Drawn { shape, sample_values, data, .. }) = &self.drawn else {
            return self
                .vocabulary
                .word(names)
                .map_err(|name| text::unknown_action(name, self.vocabulary.actions()));
        };
        let modelled = &data[..self.vocabulary.actions().len()];
        let symbol = |name: &str| {
            let action = sample_values.stand_in_for(shape, &drawn.read(name)?);
            let relative =
                || modelled.iter().position(|it| shape.family(it) == shape.family(&action));
            Ok(Symbol::new(
                modelled.iter().position(|it| *it == action).or_else(relative).unwrap_or(0),
            ))
        };
        names.iter().map(|name| symbol(name.as_ref())).collect()
    }

    /// The model's actions that never succeeded, with any arguments. A made-up token need not succeed if a picked one does.
    pub fn never_succeeded(&self) -> Vec<String> {
        let (outcomes, actions) = (&self.statistics.outcomes, self.vocabulary.actions());
        let family = |nth: usize| {
            let Some(Drawn { shape, data, .. }) = &self.drawn else { return Datum::Listed(nth) };
            shape.map(&shape.family(&data[nth]), &|it, _| picks(it).then_some(Datum::Listed(0)))
        };
        let families: SortedSet<Datum> =
            (0..outcomes.len()).filter(|&nth| outcomes[nth].has_succeeded).map(family).collect();
        let failed = (0..actions.len()).filter(|&nth| !families.contains(&family(nth)));
        failed.map(|nth| actions[nth].clone()).collect_vec()
    }

    /// How the actions of each [kind](kind_of) have gone in the whole run, with any arguments.
    pub fn outcomes_by_kind(&self) -> SortedMap<String, Outcomes> {
        let mut all = self.statistics.earlier.clone();
        for (nth, own) in self.statistics.outcomes.iter().enumerate() {
            all.get_or_default(kind_of(self.vocabulary.name(Symbol::new(nth))).into_owned())
                .add(*own);
        }
        all
    }

    /// For each variant and outcome, the shortest sequence of at most `longest` steps that was seen to end in it.
    pub fn shortest_ways(&self, longest: usize) -> Vec<(Outcome, Word)> {
        let mut shortest = SortedMap::new();
        for tree in self.trees() {
            // By action and outcome. A tree has millions of nodes, so they are looked up here first.
            let mut depths = vec![[longest + 1; 3]; self.statistics.outcomes.len()];
            for node in tree.answered() {
                let (symbol, depth) = (tree.symbol(node), tree.depth(node));
                let Some(outcome) = tree.label(node).outcome() else { continue };
                if depth < depths[symbol.index()][outcome as usize] {
                    depths[symbol.index()][outcome as usize] = depth;
                    let best = shortest.get_or_insert(
                        (variant_of(self.vocabulary.name(symbol)), outcome),
                        (tree, node),
                    );
                    *best = std::cmp::min_by_key(*best, (tree, node), |(tree, it)| tree.depth(*it));
                }
            }
        }
        shortest
            .into_iter()
            .map(|((_, outcome), (tree, node))| (outcome, tree.word(node)))
            .collect_vec()
    }

    /// The sequences of the test's committed corpus.
    pub fn stored_words(&mut self) -> Vec<Word> {
        self.corpus.clone().iter().filter_map(|names| self.word(names).ok()).collect_vec()
    }

    /// Whether one of the actions passes `test`, such as [`Shape::has_extreme`].
    pub fn has_argument(&self, word: &[Symbol], test: fn(&Shape, &Datum) -> bool) -> bool {
        self.drawn
            .as_ref()
            .is_some_and(|drawn| word.iter().any(|&symbol| test(&drawn.shape, drawn.datum(symbol))))
    }
}
