//! Notes the compiler's version. A snapshot holds it, since the `Debug` text of std's types may change with it.

use std::process::Command;

fn main() {
    let rustc =
        Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into())).arg("-V").output();
    let said = rustc.map_or(String::new(), |it| String::from_utf8_lossy(&it.stdout).into_owned());
    println!("cargo::rustc-env=PAC_RUSTC={}", said.split(' ').nth(1).unwrap_or("unknown"));
    println!("cargo::rerun-if-changed=build.rs");
}
