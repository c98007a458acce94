//! What `cargo pac` needs of a driver, to score recorded calls against the calls that it makes.

use super::protocol::Material;
use super::site::Site;
use crate::Error;
use crate::assess::Plan;
use crate::exec::Executor;
use crate::explore::{Walker, varied_walks};
use crate::random::Random;
use std::rc::Rc;
use std::sync::Arc;

const WALKS: usize = 4_000;
const SIMPLE_WALKS: usize = 400;

pub(super) fn gather(plan: &Plan, site: &Site) -> Result<Material, Error> {
    plan.options.validate()?;
    let executor = Executor::new(Arc::clone(&plan.source), &plan.options, &plan.instruments)?;
    let (mut random, count) = (Random::new(plan.options.seed), WALKS + SIMPLE_WALKS);
    let mut walks: Vec<Vec<String>> = match executor.drawn.as_ref().map(|drawn| &drawn.shape) {
        Some(shape) => {
            let walker = Walker::new(Rc::clone(shape), executor.max_len());
            let walk = |nth| match nth {
                ..WALKS => walker.fresh(&mut random),
                _ => walker.simple(&mut random),
            };
            (0..count).map(walk).map(|it| it.iter().map(|it| shape.name(it)).collect()).collect()
        }
        None => {
            let words = varied_walks(&executor, &[], count, &mut random);
            words.iter().map(|word| executor.vocabulary.names(word)).collect()
        }
    };
    let scenarios = plan.scenarios_as_tests();
    let given = plan.suite.tests.iter().chain(&scenarios);
    Ok(Material {
        simple_walks: walks.split_off(WALKS),
        walks,
        given: given.map(|test| (test.name.clone(), test.actions.clone())).collect(),
        recorded: plan.recorded.map(str::to_owned),
        driver: site.source.clone(),
        max_len: executor.max_len(),
    })
}
