mod driver;

use driver::Op;
use pac_examples::ssh::{Client, Unexpected};
use pac_runtime::pac_adequate;

/// The step form: one outcome a step, on a fresh client for each sequence.
#[pac_adequate(eps = 0.1, delta = 0.1, max_states = 19)]
fn ssh_steps(client: &mut Client, op: Op) -> Result<(), Unexpected> {
    driver::apply(client, op)
}

/// The sequence form: one verdict on a whole sequence.
#[pac_adequate(eps = 0.1, delta = 0.1, max_states = 19)]
fn ssh_sequences(ops: &[Op]) -> Result<(), Unexpected> {
    driver::apply_all(ops)
}
