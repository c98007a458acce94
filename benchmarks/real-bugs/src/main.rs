//! Is each bug found, and after how many steps, beside plain random testing?
//!
//! `cargo run [SEEDS]` prints the table. With the fixed versions in Cargo.toml, it counts passes.

mod base64_226;
mod generational_arena_30;
mod intmap_85;
mod lru_88;
mod priority_queue_42;
mod race;
mod rangemap_24;
mod slab_100;
mod tokio_4161;

use race::race;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let seeds = std::env::args().nth(1).map_or(Ok(10), |text| text.parse())?;
    std::panic::set_hook(Box::new(|_| {}));
    println!("| bug | found, of {seeds} | passed | median steps | random testing's | ratio |");
    println!("|---|---|---|---|---|---|");
    let ratios = [
        race("base64#226", base64_226::driver, seeds)?,
        race("generational-arena#30", generational_arena_30::driver, seeds)?,
        race("intmap#85", intmap_85::driver, seeds)?,
        race("lru#88", lru_88::driver, seeds)?,
        race("priority-queue#42", priority_queue_42::driver, seeds)?,
        race("rangemap#24", rangemap_24::driver, seeds)?,
        race("slab#100", slab_100::driver, seeds)?,
        race("tokio#4161", tokio_4161::driver, seeds)?,
    ];
    if let Some(product) = ratios.into_iter().product::<Option<f64>>() {
        println!("| geometric mean | | | | | {:.2} |", product.powf(1.0 / ratios.len() as f64));
    }
    Ok(())
}

/// The system's answer, once it is known to be the model's.
#[track_caller]
fn same<T: PartialEq + std::fmt::Debug>(system: T, model: T) -> T {
    assert_eq!(system, model);
    system
}

fn reply(ok: bool) -> Option<Result<(), ()>> {
    Some(if ok { Ok(()) } else { Err(()) })
}
