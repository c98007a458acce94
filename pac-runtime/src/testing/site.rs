//! Where a test was written, and so where its files live and how to call it again.

use std::path::PathBuf;

pub struct Site {
    pub package: String,
    /// `lib`, `bin-NAME` or `test-NAME`.
    pub target: String,
    pub manifest_dir: PathBuf,
    /// The test's name as libtest knows it, less the mark.
    pub name: String,
    /// The path of this crate and the driver's identifier, as code beside the driver writes them.
    pub source: Option<(String, String)>,
    /// The driver's `file!()` and `line!()`.
    pub place: Option<(String, u32)>,
    /// A `#[should_panic]` test is outside the gate. It owes no result, and saves no fault.
    pub gated: bool,
}

/// Where a package keeps its tests' files, relative to its manifest.
pub const FOLDER: &str = "pac";
pub const BASELINE: &str = "baseline";
pub const FAULTS: &str = "faults";
/// Not `snap`, which insta would take for its own.
pub const SNAPSHOT: &str = "snapshot";

/// `pac/TARGET/NAME.EXTENSION`, with `::` as `.`, and `%XX` for what a file system might refuse.
pub fn stored_path(target: &str, name: &str, extension: &str) -> PathBuf {
    let escape = |part: &str| -> String {
        let safe = |c: char| {
            if c.is_alphanumeric() || "_-".contains(c) {
                c.to_string()
            } else {
                format!("%{:02X}", u32::from(c))
            }
        };
        part.chars().map(safe).collect()
    };
    let stem: Vec<String> = name.split("::").map(escape).collect();
    [FOLDER, target, &format!("{}.{extension}", stem.join("."))].iter().collect()
}

/// Cargo and nextest say where the package is now, which after a move is not where it was built.
pub fn manifest_dir(package: &str, built_in: &str) -> PathBuf {
    let is_ours = std::env::var("CARGO_PKG_NAME").is_ok_and(|name| name == package);
    std::env::var_os("CARGO_MANIFEST_DIR").filter(|_| is_ours).unwrap_or(built_in.into()).into()
}

impl Site {
    pub fn file(&self, extension: &str) -> PathBuf {
        self.manifest_dir.join(stored_path(&self.target, &self.name, extension))
    }

    /// The file as reports name it: relative to the package, and alike on every system.
    pub fn shown(&self, extension: &str) -> String {
        stored_path(&self.target, &self.name, extension).display().to_string().replace('\\', "/")
    }

    /// A `#[test]` to put beside the driver. `body` is given the expression for the driver.
    fn pasteable(&self, suffix: &str, body: impl Fn(&str) -> String) -> Option<String> {
        let (krate, driver) = self.source.as_ref()?;
        let (name, body) =
            (driver.trim_start_matches("r#"), body(&format!("{krate}::driver!({driver})")));
        Some(format!("#[test]\nfn {name}_{suffix}() {{\n    {}\n}}", body.replace('\n', "\n    ")))
    }

    // Here and below, the `Debug` text of a string serves as a Rust literal.
    pub fn pasteable_fault(&self, actions: &[String]) -> Option<String> {
        self.pasteable("fault", |driver| format!("{driver}.replay(&{actions:?});"))
    }

    /// Named for its actions, so that it can't clash with one that was pasted before.
    pub fn pasteable_suggestion(&self, actions: &[String], replies: &[String]) -> Option<String> {
        let suffix =
            format!("suggested_{:06x}", crate::text::stable_hash(&actions.join("\0")) & 0xff_ffff);
        self.pasteable(&suffix, |driver| {
            if actions.len() != replies.len() {
                return format!("let verdict = {driver}.replay(&{actions:?});\nassert_eq!(verdict, {replies:?});");
            }
            let steps: String = actions.iter().zip(replies).map(|step| format!("    {step:?},\n")).collect();
            format!("let steps = [\n{steps}];\nlet replies = {driver}.replay(&steps.map(|(action, _)| action));\nassert_eq!(replies, steps.map(|(_, reply)| reply));")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leaves_its_folder_or_shares_a_file() {
        assert_eq!(
            stored_path("lib", "tests::door", "snap"),
            PathBuf::from("pac/lib/tests.door.snap")
        );
        assert_eq!(
            stored_path("lib", "../a.b c", "snap"),
            PathBuf::from("pac/lib/%2E%2E%2Fa%2Eb%20c.snap")
        );
    }
}
