mod reading;
mod writing;

use super::{parse, write};
use pac_engine::model::Model;
use std::path::Path;

fn parsed(text: &str) -> Result<Model, String> {
    parse(text, Path::new("m.dot")).map_err(|error| error.to_string())
}

/// A file that starts in `a`, and whose statements begin on line 2.
fn file(statements: &str) -> String {
    format!("digraph {{ __start0 -> a\n{statements}\n}}")
}
