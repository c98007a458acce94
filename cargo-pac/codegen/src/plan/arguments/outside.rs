//! Arguments that name something outside the process: paths, addresses and commands.

use super::Argument;
use crate::api::{Effect, Ty};
use crate::plan::{Planner, Reason, Value};

const OUTSIDE_TYPES: [&str; 6] =
    ["SocketAddr", "SocketAddrV4", "SocketAddrV6", "Command", "RawFd", "OwnedFd"];
/// These are plain data, unless the call may reach a network with them.
const ADDRESS_TYPES: [&str; 5] = ["IpAddr", "Url", "Uri", "OsStr", "OsString"];
const PATH_WORDS: [&str; 3] = ["path", "file", "filename"];
const FOLDER_WORDS: [&str; 4] = ["dir", "directory", "folder", "root"];
const ADDRESS_WORDS: [&str; 11] = [
    "addr", "address", "host", "hostname", "url", "uri", "endpoint", "cmd", "command", "program",
    "port",
];

/// Whether a word of the snake-case `name` is one of `words`, or the plural of one.
fn has_noun(name: &str, words: &[&str]) -> bool {
    name.to_lowercase()
        .split('_')
        .any(|word| words.contains(&word) || words.contains(&word.trim_end_matches('s')))
}

fn names_a_path(name: &str) -> bool {
    has_noun(name, &PATH_WORDS) || has_noun(name, &FOLDER_WORDS)
}

/// Whether it is a path, or has one among its arguments.
pub fn is_path(ty: &Ty) -> bool {
    ty.has(&|part| part.is("Path") || part.is("PathBuf"))
}

/// Whether a parameter of a constructor says where the system keeps its files.
pub fn is_folder_argument((name, ty): &(String, Ty)) -> bool {
    is_path(ty) || ty.has(&Ty::is_text) && names_a_path(name)
}

impl Planner<'_> {
    /// The rule for a path, which lies in the scratch folder, and for what a driver must not make up.
    pub(super) fn outside(
        &mut self,
        argument: &Argument,
        ty: &Ty,
    ) -> Option<Result<Value, Reason>> {
        let Ty::Named(name, _) = ty else { return None };
        let (word, name) = (self.index.origin(name).1, &argument.name);
        let is_folder = has_noun(name, &FOLDER_WORDS)
            || !has_noun(name, &["file", "filename"])
                && argument.effects.contains(&Effect::UsesFolder);
        let scratch = Value::Scratch { name: name.clone(), is_folder };
        let is_named_path = word == "String" && names_a_path(name);
        // Only where the body calls a crate that is not read does the name have to tell.
        let is_unread = argument.effects.contains(&Effect::OtherCrate);
        let is_address = ADDRESS_TYPES.contains(&word)
            || (word == "String" || name == "port") && has_noun(name, &ADDRESS_WORDS);
        Some(match word {
            "PathBuf" => Ok(scratch),
            _ if is_named_path
                && (argument.effects.contains(&Effect::Files)
                    || argument.is_for_start && self.has_folder) =>
            {
                Ok(Value::code("$0.display().to_string()", [scratch]))
            }
            _ if OUTSIDE_TYPES.contains(&word) && !self.is_tested_type(ty)
                || is_unread && (is_address || is_named_path) && !argument.is_domain =>
            {
                Err("takes a path, an address or a command".to_owned())
            }
            "u64" if name == "hash" => {
                Err("takes a hash, which differs from run to run".to_owned())
            }
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{call, driver};

    #[test]
    fn a_path_is_in_the_scratch_folder_and_an_address_is_not_made_up() {
        call("", "file: impl AsRef<std::path::Path>").has(&["subject.call(scratch_file(file))"]);
        call("pub enum Command { Stop, Go(u8) }", "command: Command")
            .has(&["subject.call(command.build())"]);
        call("", "to: std::net::SocketAddr")
            .has(&["`call` (takes a path, an address or a command)"]);
        driver("#[derive(Default)] pub struct Subject; impl Subject { pub fn go(&self, url: &str) { other::fetch(url) } pub fn route(&self, path: &str) {} }")
            .has(&["`go` (takes a path", "subject.route(&path)"]);
    }
}
