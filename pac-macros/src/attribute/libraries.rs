//! Finds the source of the libraries that a driver's crate is compiled with, so that a test can draw their literals.
//!
//! Cargo tells a test nothing about its dependencies. But a macro runs inside the compiler, whose command line
//! names each compiled library, and beside each is the list of its source files.

use std::path::Path;
use std::sync::LazyLock;

/// The name of each crate, and the folder of its root. It is empty in an editor, which runs no test.
pub static LIBRARIES: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let arguments = Vec::from_iter(std::env::args_os());
    let externs = arguments.windows(2).filter(|pair| pair[0] == "--extern");
    externs.filter_map(|pair| library(Path::new(pair[1].to_str()?.split_once('=')?.1))).collect()
});

/// `compiled` is named like `libslab-1f2e.rlib`, and its list like `slab-1f2e.d`.
fn library(compiled: &Path) -> Option<(String, String)> {
    let stem = compiled.file_stem()?.to_str()?.strip_prefix("lib")?;
    let list = std::fs::read_to_string(compiled.with_file_name(format!("{stem}.d"))).ok()?;
    // Each source has a line of its own that ends in a colon, and the root's is the first.
    let root = list.lines().find_map(|line| line.strip_suffix(':'))?.replace("\\ ", " ");
    let folder = absolute(&root)?.rsplit_once(std::path::is_separator)?.0.to_owned();
    Some((stem.split('-').next()?.to_owned(), folder))
}

/// The compiler's paths start at the workspace's root, which is not where a test runs.
pub fn absolute(path: &str) -> Option<String> {
    std::path::absolute(path).ok()?.into_os_string().into_string().ok()
}
