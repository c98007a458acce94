//! Section 5 of Walkinshaw (2011) on the SSH client, with the default sampler beside it.
//!
//!     cargo run --release -p pac-examples --example paper

#[path = "../tests/ssh/driver.rs"]
mod driver;

use driver::Op::{self, *};
use pac_runtime::{Action, Adequacy, Error, Report, Sampler};

/// Ten things that a client is expected to do.
fn scenarios() -> [Vec<Op>; 10] {
    let hello = [Connect, SendVersion, RecvVersion];
    let algorithms = [&hello[..], &[SendKexInit, RecvKexInit]].concat();
    let keys = [&algorithms[..], &[SendDhInit, RecvDhReply, SendNewKeys, RecvNewKeys]].concat();
    let asked = [&keys[..], &[SendServiceRequest, RecvServiceAccept, SendAuthRequest]].concat();
    let then = |start: &[Op], rest: &[Op]| [start, rest].concat();
    [
        hello.to_vec(),
        vec![Connect, RecvVersion, SendVersion],
        then(&hello, &[RecvKexInit, SendKexInit]),
        then(&algorithms, &[SendDhInit, RecvDhReply, RecvNewKeys, SendNewKeys]),
        keys,
        then(&asked, &[RecvAuthFailure]),
        then(&asked, &[RecvAuthFailure, SendAuthRequest, RecvAuthSuccess]),
        then(&asked, &[RecvAuthSuccess, Disconnect]),
        then(&asked, &[RecvAuthSuccess, OpenChannel, Data, Data, CloseChannel]),
        then(&asked, &[RecvAuthSuccess, OpenChannel, Data, Disconnect]),
    ]
}

fn experiment(sampler: Sampler) -> Result<Report, Error> {
    let test = Adequacy::sequences(Op::all, driver::apply_all).max_states(19).sampler(sampler);
    let names =
        |scenario: &Vec<Op>| scenario.iter().map(|op| format!("{op:?}")).collect::<Vec<_>>();
    scenarios().iter().fold(test, |test, scenario| test.scenario(names(scenario))).run()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("| sampler | executions | states | TP | FN | TN | FP | accuracy | BCR | verdict |");
    println!("|---|---|---|---|---|---|---|---|---|---|");
    println!("| as published | 84820 | | 5 | 3 | 42397 | 5 | 0.9998 | 0.8124 | |");
    for sampler in [Sampler::Paper, Sampler::Uniform, Sampler::Steered] {
        let report = experiment(sampler)?;
        let hold_out = &serde_json::to_value(&report)?["hold_out"];
        let cells = ["true_positives", "false_negatives", "true_negatives", "false_positives"];
        let [tp, fn_, tn, fp] = cells.map(|cell| hold_out[cell].as_f64().unwrap_or(0.0));
        let accuracy = (tp + tn) / (tp + fn_ + tn + fp);
        let bcr = report.bcr.map_or("none".to_owned(), |bcr| format!("{bcr:.4}"));
        let Report { executions, states, verdict, .. } = report;
        println!(
            "| {sampler} | {executions} | {states} | {tp} | {fn_} | {tn} | {fp} | {accuracy:.4} | {bcr} | {verdict} |"
        );
    }
    Ok(())
}
