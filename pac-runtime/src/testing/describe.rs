//! What `cargo pac` needs to know of a driver, to score the recorded calls on its type or to shrink a crash.

use super::protocol::{Description, SampleWalks};
use super::site::Site;
use crate::Error;
use crate::assess::Plan;
use crate::collections::CollectVec;
use crate::exec::Executor;
use crate::explore::WalkGenerator;
use crate::random::Random;
use crate::system::list_actions;
use std::sync::Arc;

const WALKS: usize = 4_000;
const SIMPLE_WALKS: usize = 400;

pub(super) fn driver(plan: &Plan, site: &Site) -> Description {
    // If the actions can't be listed, the test's own run says why.
    let (actions, shape) = list_actions(&*plan.source).unwrap_or_default();
    Description {
        recorded: plan.recorded.map(str::to_owned),
        actions,
        draws_arguments: shape.is_some(),
        panics_refuse: !plan.options.expected_panics.is_empty(),
        name: site.source.clone(),
    }
}

/// The forms of `action` with simpler arguments, the simplest first. A listed action has none.
pub(super) fn simpler(plan: &Plan, action: &str) -> Vec<String> {
    let Some(shape) = plan.source.shape() else { return Vec::new() };
    let simpler = shape.parse(action).map_or(Vec::new(), |it| shape.simpler(&it));
    simpler.iter().map(|it| shape.name(it)).collect_vec()
}

pub(super) fn walks(plan: &Plan) -> Result<SampleWalks, Error> {
    plan.options.validate()?;
    let executor = Executor::new(Arc::clone(&plan.source), &plan.options, &plan.instruments)?;
    let (mut random, count) = (Random::new(plan.options.seed), WALKS + SIMPLE_WALKS);
    let mut walks: Vec<Vec<String>> = match WalkGenerator::drawn(&executor) {
        Some(generator) => {
            let shape = generator.shape();
            let walk = |nth| match nth {
                ..WALKS => generator.walk(&[], &mut random),
                _ => generator.simple_walk(&mut random),
            };
            (0..count)
                .map(walk)
                .map(|it| it.iter().map(|it| shape.name(it)).collect_vec())
                .collect_vec()
        }
        None => {
            let generator = WalkGenerator::listed(&executor);
            (0..count)
                .map(|_| executor.vocabulary.names(&generator.walk(&[], &mut random)))
                .collect_vec()
        }
    };
    let scenarios = plan.scenarios_as_tests();
    let given = plan.suite.tests.iter().chain(&scenarios);
    Ok(SampleWalks {
        simple: walks.split_off(WALKS),
        random: walks,
        given: given.map(|test| (test.name.clone(), test.actions.clone())).collect_vec(),
        max_len: executor.max_len(),
    })
}
