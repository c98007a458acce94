//! The first line of each text file that users commit: `pac KIND VERSION`.

use crate::Error;
use crate::collections::CollectVec;
use std::fmt;
use std::path::Path;

type Lines<'t> = Vec<(usize, &'t str)>;

/// A kind of file, and the latest version of it that this release reads.
#[derive(Clone, Copy)]
pub struct Header {
    pub kind: &'static str,
    pub version: u32,
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "pac {} {}", self.kind, self.version)
    }
}

impl Header {
    /// The numbered, trimmed lines after the header, less blank ones and `#` comments. A file with
    /// a merge conflict, of another kind or of a newer version is refused.
    pub fn body<'t>(self, text: &'t str, path: &Path) -> Result<Lines<'t>, Error> {
        self.version_and_body(text, path).map(|(_, lines)| lines)
    }

    pub fn version_and_body<'t>(
        self,
        text: &'t str,
        path: &Path,
    ) -> Result<(u32, Lines<'t>), Error> {
        let numbered = text.lines().zip(1..).map(|(line, number)| (number, line.trim()));
        let mut lines: Vec<(usize, &str)> =
            numbered.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).collect_vec();
        let is_marker = |line: &str| {
            ["<<<<<<<", "|||||||", "=======", ">>>>>>>"]
                .iter()
                .any(|marker| line.starts_with(marker))
        };
        if let Some(&(number, _)) = lines.iter().find(|(_, line)| is_marker(line)) {
            return Err(Error::line(path, number, "the file has an unresolved merge conflict"));
        }
        let (number, first) = if lines.is_empty() { (1, "") } else { lines.remove(0) };
        let version = match first.split_whitespace().collect_vec()[..] {
            ["pac", kind, version] if kind == self.kind => {
                version.parse::<u32>().ok().filter(|&version| version > 0)
            }
            _ => None,
        };
        match version {
            None => Err(Error::line(path, number, format!("expected the header `{self}`"))),
            Some(version) if version > self.version => Err(Error::line(
                path,
                number,
                format!(
                    "the file is of version {version}, and this release reads up to {}; upgrade pac-runtime and cargo-pac",
                    self.version
                ),
            )),
            Some(version) => Ok((version, lines)),
        }
    }
}
