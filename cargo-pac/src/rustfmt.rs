//! Formats generated Rust as its package would.

use crate::interrupt::Interruptible;
use cargo_metadata::Package;
use std::io::Write;
use std::process::{Command, Stdio};

/// `text` as it is shown to a person: formatted if that can be done, and with no last line break.
pub fn for_display(package: &Package, text: String) -> String {
    formatted(package, &text).unwrap_or(text).trim_end().to_owned()
}

/// `None` if there is no rustfmt, or if it refuses the text.
pub fn formatted(package: &Package, text: &str) -> Option<String> {
    let mut rustfmt = Command::new(std::env::var_os("RUSTFMT").unwrap_or("rustfmt".into()));
    rustfmt
        .args(["--edition", package.edition.as_str()])
        .current_dir(package.manifest_path.parent()?);
    let mut child =
        rustfmt.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).start().ok()?;
    // It reads all its input before it writes.
    child.stdin.take()?.write_all(text.as_bytes()).ok()?;
    let output = child.wait_with_output().ok().filter(|it| it.status.success())?;
    String::from_utf8(output.stdout).ok()
}
