//! With data beside a protocol, does a pass still wait for every state of the protocol?

use crate::exactness::Seeds;
use anyhow::Result;
use pac_engine::random::Random;
use pac_runtime::{Refusal, Verdict};
use pac_tests::beside::{Beside, Data};
use pac_tests::{generate, ssh};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    seeds: Seeds,
    /// Put a set of 16 keys beside the protocol, in place of a stack
    #[arg(long)]
    set: bool,
}

pub fn run(Args { seeds, set }: &Args) -> Result<()> {
    println!("Of {} seeds.\n", seeds.seeds);
    println!(
        "| protocol | beside | a refusal | adequate | passed with a state unseen | panic found | passed on 1,000 executions |"
    );
    println!("|---|---|---|---|---|---|---|");
    let (data, name) = if *set { (Data::Set, "a set") } else { (Data::Stack, "a stack") };
    for protocol_name in ["SSH", "narrow"] {
        for (refusal, effect) in [(Refusal::Continues, "continues"), (Refusal::Ends, "ends")] {
            let mut counts = [0; 4];
            for seed in 0..seeds.seeds {
                let mut random = Random::new(seed);
                let protocol = match protocol_name {
                    "SSH" => ssh::truth(),
                    _ => generate::narrow(random.between(10, 40), random.between(5, 20), seed),
                };
                let sound = Beside { protocol, data, refusal, has_panic: false };
                let (report, has_seen_all) = sound.run(|test| test.seed(seed));
                let starved = sound.run(|test| test.seed(seed).budget(1_000)).0;
                let faulty = Beside { has_panic: true, ..sound }.run(|test| test.seed(seed)).0;
                let seen = [
                    report.passed(),
                    report.passed() && !has_seen_all,
                    faulty.verdict == Verdict::Fault,
                    starved.passed(),
                ];
                counts.iter_mut().zip(seen).for_each(|(count, is)| *count += u64::from(is));
            }
            let counts = counts.map(|count| count.to_string()).join(" | ");
            println!("| {protocol_name} | {name} | {effect} | {counts} |");
        }
    }
    Ok(())
}
