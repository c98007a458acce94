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

    /// A `#[test]` to put beside the driver. It replays `actions` and, given `expected`, asserts them.
    pub fn pasteable(
        &self,
        suffix: &str,
        actions: &[String],
        expected: Option<&[String]>,
    ) -> Option<String> {
        let (krate, driver) = self.source.as_ref()?;
        let name = driver.trim_start_matches("r#");
        // The `Debug` text of a string is a Rust literal.
        let call = format!("{krate}::driver!({driver}).replay(&{actions:?})");
        let body = match expected {
            Some(expected) => {
                format!("let replies = {call};\n    assert_eq!(replies, {expected:?});")
            }
            None => format!("{call};"),
        };
        Some(format!("#[test]\nfn {name}_{suffix}() {{\n    {body}\n}}"))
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
