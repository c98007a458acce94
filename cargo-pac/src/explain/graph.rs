//! A model, or a tree of walks, as steps between places, with actions grouped as a pattern can name them.

use super::observations::Observations;
use pac_engine::model::{Interner, Model, StateId, variant_of};
use pac_runtime::Outcome;

/// One step of a [`StepGraph`], from a state or from a point in a walk.
#[derive(Clone, Copy, PartialEq)]
pub struct Edge {
    pub from: usize,
    pub action: usize,
    pub outcome: Outcome,
    /// `None` where the sequence ends.
    pub to: Option<usize>,
}

/// A model, or a tree of walks, as one graph in which the order of actions can be studied.
pub struct StepGraph<'a> {
    pub actions: &'a [String],
    /// The group of each action. In a Rust driver, a group is a variant.
    pub groups: Vec<usize>,
    /// What a sentence calls each group.
    pub names: Vec<String>,
    /// What a rule calls each group. This is empty unless every group has a pattern.
    pub patterns: Vec<String>,
    /// The steps from each place. Place 0 is the start.
    pub edges: Vec<Vec<Edge>>,
    /// Whether the graph has every step that the system can take.
    pub is_whole: bool,
}

impl<'a> StepGraph<'a> {
    fn new(
        actions: &'a [String],
        action_type: Option<&str>,
        edges: Vec<Vec<Edge>>,
        is_whole: bool,
    ) -> Self {
        let mut order: Vec<usize> = (0..actions.len()).collect();
        order.sort_by_key(|&nth| &actions[nth]);
        let is_lone = actions.iter().all(|action| variant_of(action) == variant_of(&actions[0]));
        let (mut names, mut patterns, mut groups) =
            (Interner::default(), Vec::new(), vec![0; actions.len()]);
        for nth in order {
            let (name, pattern) = pattern(&actions[nth], action_type, is_lone);
            groups[nth] = names.intern(name) as usize;
            patterns.resize(names.texts().len(), pattern);
        }
        let patterns = patterns.into_iter().collect::<Option<_>>().unwrap_or_default();
        Self { actions, groups, names: names.texts().to_vec(), patterns, edges, is_whole }
    }

    pub fn of_model(model: &'a Model, action_type: Option<&str>) -> Self {
        let (machine, sink) = (&model.machine, model.machine.implied_sink());
        let edges = |state: StateId| {
            let edge = |symbol| {
                let step = machine.step(state, symbol);
                let to = Some(step.target).filter(|&to| to != StateId::DEAD && Some(to) != sink);
                let outcome = model.machine.outcome(step, sink)?;
                Some(Edge {
                    from: state.index(),
                    action: symbol.index(),
                    outcome,
                    to: to.map(StateId::index),
                })
            };
            machine.symbols().filter(|_| Some(state) != sink).filter_map(edge).collect()
        };
        Self::new(
            model.vocabulary.actions(),
            action_type,
            machine.states().map(edges).collect(),
            true,
        )
    }

    pub fn of_walks(walks: &Observations<'a>, action_type: Option<&str>) -> Self {
        let mut edges = vec![Vec::new()];
        for step in walks.steps() {
            let (from, to) = (if step.nth == 0 { 0 } else { edges.len() - 1 }, Some(edges.len()));
            edges[from].push(Edge { from, action: step.action(), outcome: step.outcome(), to });
            edges.push(Vec::new());
        }
        Self::new(&walks.sample_runs.actions, action_type, edges, false)
    }

    /// The group of a step that succeeds.
    pub fn success(&self, edge: &Edge) -> Option<usize> {
        (edge.outcome == Outcome::Ok).then(|| self.groups[edge.action])
    }

    /// For each group, a shortest way to its success that takes only steps that are `allowed`.
    pub fn ways(&self, allowed: &dyn Fn(&Edge) -> bool) -> Vec<Option<Vec<Edge>>> {
        let (mut came_by, mut order) = (vec![None::<Edge>; self.edges.len()], vec![0]);
        let (mut ways, mut visited) = (vec![None; self.names.len()], 0);
        while let Some(&place) = order.get(visited) {
            visited += 1;
            for edge in self.edges[place].iter().filter(|edge| allowed(edge)) {
                if let Some(group) = self.success(edge) {
                    ways[group].get_or_insert_with(|| {
                        let mut way = Vec::from_iter(std::iter::successors(Some(*edge), |it| {
                            came_by[it.from]
                        }));
                        way.reverse();
                        way
                    });
                }
                if let Some(to) = edge.to.filter(|&to| to != 0 && came_by[to].is_none()) {
                    came_by[to] = Some(*edge);
                    order.push(to);
                }
            }
        }
        ways
    }
}

/// The name of an action's group, and a pattern that matches all of it, if its name gives one.
fn pattern<'n>(
    action: &'n str,
    action_type: Option<&str>,
    is_lone: bool,
) -> (&'n str, Option<String>) {
    let Some(path) = action_type else {
        let is_odd = action.contains([',', '|', '/', '"', '(', ')', '[', ']', '{', '}'])
            || action == "_"
            || action.trim() != action;
        let quoted = is_odd.then(|| serde_json::Value::from(action).to_string());
        return (action, Some(quoted.unwrap_or_else(|| action.to_owned())));
    };
    let (path, variant) = (path.split('<').next().unwrap_or(path), variant_of(action));
    let Some((_, name)) = path.rsplit_once("::").filter(|_| variant != "_") else {
        return (action, (!path.contains("::")).then(|| action.to_owned()));
    };
    let fields = match action[variant.len()..].trim_start().chars().next() {
        Some('(') => "(..)",
        Some('{') => " { .. }",
        _ => "",
    };
    let is_variant =
        variant.starts_with(char::is_uppercase) && variant.chars().all(char::is_alphanumeric);
    let owner = if is_lone && name == variant { String::new() } else { format!("{name}::") };
    (variant, is_variant.then(|| format!("{owner}{variant}{fields}")))
}
