//! Paths in the scratch folder, which is empty at the start of each sequence.

use std::path::PathBuf;

const FILE_NAME: &str = "file";

#[track_caller]
fn root() -> PathBuf {
    pac_world::scratch_folder().expect("a scratch path needs `sandbox` in `#[pac_adequate(..)]`")
}

/// The folder with this number in the [sandbox](macro@crate::pac_adequate)'s scratch folder. It exists.
///
/// # Panics
/// If the test has no `sandbox`, or the folder can't be made.
#[track_caller]
pub fn scratch_folder(number: u8) -> PathBuf {
    made(root().join(number.to_string()))
}

/// The path of a file in [that folder](scratch_folder). The file exists only if the system has made it.
#[track_caller]
pub fn scratch_file(number: u8) -> PathBuf {
    scratch_folder(number).join(FILE_NAME)
}

/// A folder that this sequence has not used. The first is `scratch_folder(0)`, so an action can open
/// the first system's files again, and no later one has a number.
#[track_caller]
pub fn new_scratch_folder() -> PathBuf {
    let (root, names) =
        (root(), ["0".to_owned()].into_iter().chain((1_u32..).map(|nth| format!("new-{nth}"))));
    made(names.map(|name| root.join(name)).find(|path| !path.exists()).unwrap_or(root))
}

/// The path of a file in [a new folder](new_scratch_folder).
#[track_caller]
pub fn new_scratch_file() -> PathBuf {
    new_scratch_folder().join(FILE_NAME)
}

#[track_caller]
fn made(folder: PathBuf) -> PathBuf {
    match std::fs::create_dir_all(&folder) {
        Ok(()) => folder,
        Err(error) => panic!("could not make the scratch folder {}: {error}", folder.display()),
    }
}
