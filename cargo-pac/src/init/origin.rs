//! Where this program came from, which is where a runtime that matches it is.

use std::path::Path;

pub const RUNTIME: &str = "pac-runtime";

/// The arguments of `cargo add`.
pub fn of_runtime() -> Vec<String> {
    // `cargo install` notes the source of each program, above the folder that it puts them in.
    let record = std::env::current_exe()
        .ok()
        .and_then(|exe| std::fs::read_to_string(exe.parent()?.parent()?.join(".crates.toml")).ok());
    arguments(record.as_deref().unwrap_or_default(), Path::new(env!("CARGO_MANIFEST_DIR")))
}

/// `built_in` is the folder of this package, as it was built.
fn arguments(record: &str, built_in: &Path) -> Vec<String> {
    let start = concat!("\"", env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"), " (");
    let source = record.lines().find_map(|line| line.strip_prefix(start)?.split(')').next());
    let git = source.and_then(|it| it.strip_prefix("git+")?.rsplit_once('#'));
    // Unpacked packages lie side by side in cargo's own cache too, which is no place to depend on.
    let unpacked = built_in.with_file_name(format!("{RUNTIME}-{}", env!("CARGO_PKG_VERSION")));
    let is_unpacked = source.is_some_and(|it| it.starts_with("path+")) && unpacked.exists();
    let beside = if is_unpacked { unpacked } else { built_in.with_file_name(RUNTIME) };
    let words = match git {
        Some((url, commit)) => {
            vec![RUNTIME, "--git", url.split('?').next().unwrap_or(url), "--rev", commit]
        }
        None if beside.join("Cargo.toml").exists() => {
            vec![RUNTIME, "--path", beside.to_str().unwrap_or_default()]
        }
        None => vec![concat!("pac-runtime@", env!("CARGO_PKG_VERSION"))],
    };
    words.into_iter().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_runtime_comes_from_the_same_kind_of_source() {
        let (version, here) = (env!("CARGO_PKG_VERSION"), Path::new(env!("CARGO_MANIFEST_DIR")));
        let record = format!(
            "[v1]\n\"cargo-pac {version} (git+file:///r?branch=b#abc)\" = [\"cargo-pac\"]\n"
        );
        assert_eq!(arguments(&record, here), [RUNTIME, "--git", "file:///r", "--rev", "abc"]);
        assert_eq!(arguments("", here)[1], "--path");
        assert_eq!(
            arguments("", Path::new("/nowhere/cargo-pac-0")),
            [format!("{RUNTIME}@{version}")]
        );
    }

    #[test]
    fn an_unpacked_runtime_is_taken_unless_it_lies_in_a_registrys_cache() {
        let (version, folder) = (env!("CARGO_PKG_VERSION"), tempfile::tempdir().unwrap());
        let runtime = folder.path().join(format!("{RUNTIME}-{version}"));
        std::fs::create_dir(&runtime).unwrap();
        std::fs::write(runtime.join("Cargo.toml"), "").unwrap();
        let from = |kind: &str| {
            let record = format!("\"cargo-pac {version} ({kind}+file:///p)\" = []");
            arguments(&record, &folder.path().join(format!("cargo-pac-{version}")))
        };
        assert_eq!(from("path"), [RUNTIME, "--path", runtime.to_str().unwrap()]);
        assert_eq!(from("registry"), [format!("{RUNTIME}@{version}")]);
    }
}
