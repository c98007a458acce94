//! What the functions of `std` and of well-known crates do.

use super::Effect::{self, *};

/// By the start of a path. The first that fits counts, and `*` is any crate.
const PATHS: &[(&str, &[Effect])] = &[
    ("std::fs::Metadata", &[]),
    ("std::fs::FileType", &[]),
    ("std::fs::Permissions", &[]),
    ("*::fs::read_dir", &[Files, UsesFolder]),
    ("*::fs", &[Files]),
    ("std::os::*::fs", &[Files]),
    ("std::path::*::metadata", &[Files]),
    ("std::path::*::symlink_metadata", &[Files]),
    ("std::io::stdin", &[Waits]),
    ("*::net::TcpStream", &[Network]),
    ("*::net::TcpListener", &[Network]),
    ("*::net::TcpSocket", &[Network]),
    ("*::net::UdpSocket", &[Network]),
    ("*::net::UnixStream", &[Network]),
    ("*::net::UnixListener", &[Network]),
    ("*::net::lookup_host", &[Network]),
    ("std::os::*::net", &[Network]),
    ("*::process::Command", &[Process]),
    ("std::process::exit", &[Process]),
    ("std::env::var", &[OwnPath]),
    ("std::env::var_os", &[OwnPath]),
    ("std::env::current_dir", &[OwnPath]),
    ("std::env::current_exe", &[OwnPath]),
    ("std::env::home_dir", &[OwnPath]),
    ("std::env::set_var", &[Process]),
    ("std::env::remove_var", &[Process]),
    ("std::env::set_current_dir", &[Process]),
    ("std::thread::yield_now", &[Waits]),
    ("tokio::time::Duration", &[]),
    ("tokio::time", &[Tokio]),
    ("tokio_util::time", &[Tokio]),
    ("tokio::spawn", &[Tokio, SpawnsTask]),
    ("tokio::task::spawn", &[Tokio, SpawnsTask]),
    ("tokio::task::JoinSet", &[Tokio, SpawnsTask]),
    ("tokio::task::spawn_blocking", &[Tokio]),
    ("rusqlite::Connection::open", &[Files]),
    ("sled::open", &[Files]),
];

/// By the first name in a path. That is a crate; or, behind a glob import, an item of `std`.
const FIRST_NAMES: &[(Effect, &[&str])] = &[
    (
        Files,
        &["fs_err", "fs_extra", "tempfile", "memmap2", "walkdir", "glob", "filetime", "rocksdb"],
    ),
    (
        Files,
        &["File", "OpenOptions", "remove_file", "remove_dir", "remove_dir_all", "create_dir_all"],
    ),
    (Network, &["reqwest", "ureq", "curl", "isahc", "socket2", "lettre"]),
    (
        Network,
        &["hyper", "tonic", "sqlx", "diesel", "redis", "postgres", "tokio_postgres", "mongodb"],
    ),
    (OwnPath, &["dirs", "dirs_next", "directories", "home", "xdg"]),
    (Network, &["TcpStream", "TcpListener", "UdpSocket"]),
    (Process, &["nix", "rustix", "duct", "subprocess", "xshell", "Command", "exit"]),
    (Random, &["rand", "getrandom", "nanoid", "ulid"]),
];

/// By the last name in a path, whichever crate has it.
const LAST_NAMES: &[(Effect, &[&str])] = &[
    (Clock, &["now", "now_utc", "now_local", "now_v7", "today", "sleep", "sleep_ms"]),
    (Random, &["new_v4", "now_v7", "thread_rng", "from_entropy", "from_os_rng", "OsRng", "SysRng"]),
    (OpensChannel, &["channel", "sync_channel", "bounded", "unbounded", "unbounded_channel"]),
    (Waits, &["park", "block_on"]),
];

/// The functions of the C library that change the machine. Those that only move memory are not here.
const LIBC: &[(Effect, &[&str])] = &[
    (
        Files,
        &["open", "openat", "creat", "unlink", "rmdir", "mkdir", "rename", "truncate", "chmod"],
    ),
    (Network, &["socket", "connect", "bind"]),
    (Process, &["fork", "execv", "execvp", "system", "kill", "raise", "exit", "_exit"]),
];

/// By the name of a method. `Path` has the first row.
const METHODS: &[(Effect, &[&str])] = &[
    (
        Files,
        &["exists", "try_exists", "is_file", "is_dir", "read_dir", "read_link", "canonicalize"],
    ),
    (Network, &["to_socket_addrs"]),
    (Waits, &["recv", "wait", "wait_while", "park", "block_on", "blocking_recv", "blocking_send"]),
    (Waits, &["recv_blocking", "send_blocking"]),
    (Clock, &["elapsed", "recv_timeout", "wait_timeout", "wait_timeout_while", "park_timeout"]),
    (WritesShared, &["store", "swap", "compare_exchange", "compare_exchange_weak", "fetch_update"]),
    (
        WritesShared,
        &["fetch_add", "fetch_sub", "fetch_and", "fetch_or", "fetch_xor", "fetch_max", "fetch_min"],
    ),
    (
        WritesShared,
        &["set", "replace", "take", "update", "borrow_mut", "lock", "try_lock", "write"],
    ),
    (WritesShared, &["send", "try_send", "try_recv", "get_or_init", "with", "as_ptr", "get"]),
    (UsesFolder, &["join", "read_dir"]),
    (IdTime, &["get_timestamp"]),
    (Iterates, &["iter", "keys", "values", "into_iter"]),
];

fn among(table: &[(Effect, &[&str])], name: &str) -> Vec<Effect> {
    table.iter().filter(|(_, names)| names.contains(&name)).map(|&(effect, _)| effect).collect()
}

/// `path` is that of a function, or that of a type followed by a method's name.
pub fn of_path(path: &[String]) -> Vec<Effect> {
    let (Some(first), Some(last)) = (path.first(), path.last()) else { return Vec::new() };
    let fits = |start: &str| {
        start.split("::").count() <= path.len()
            && start.split("::").zip(path).all(|(wanted, name)| wanted == "*" || wanted == name)
    };
    // A name of the prelude, or a variable, has no crate before it.
    let is_crate = path.len() > 1 && first.starts_with(char::is_lowercase);
    let is_primitive = ["std", "str", "bool", "char"].contains(&first.as_str())
        || first
            .strip_prefix(['u', 'i', 'f'])
            .is_some_and(|it| it == "size" || it.parse::<u8>().is_ok());
    let mut effects = match PATHS.iter().find(|(start, _)| fits(start)) {
        Some((_, effects)) => effects.to_vec(),
        None if first == "libc" => among(LIBC, last),
        // tokio's channels and locks wait as futures do, which blocks no thread.
        None if first == "tokio" && !last.starts_with("block") => among(LAST_NAMES, last),
        None => [(FIRST_NAMES, first), (LAST_NAMES, last), (METHODS, last)]
            .into_iter()
            .flat_map(|(table, name)| among(table, name))
            .collect(),
    };
    effects.extend((is_crate && !is_primitive).then_some(OtherCrate));
    effects
}

/// The effects of a method of a receiver of unknown type. If the subject's own types have a method of that
/// name too, their bodies are the better evidence.
pub fn of_method(name: &str, is_own_too: bool) -> Vec<Effect> {
    let mut effects = among(METHODS, name);
    effects.retain(|effect| !is_own_too || matches!(effect, Clock | WritesShared | Iterates));
    effects
}
