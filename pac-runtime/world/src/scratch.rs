//! A temporary folder.

use std::ffi::{CStr, CString};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{env, fs, io};

/// A new, empty folder, which is removed when this is dropped.
pub struct Scratch {
    path: PathBuf,
    /// Leaked on first use, since C code may keep what `getenv` gives it.
    c_path: OnceLock<&'static CStr>,
    /// The path may be another's by now.
    is_handed_on: AtomicBool,
}

/// The paths of closed worlds' folders that a system has seen, and so may have kept in a static.
static REVEALED: Mutex<Vec<&'static CStr>> = Mutex::new(Vec::new());

fn parent_or_temporary(parent: Option<&Path>) -> io::Result<PathBuf> {
    std::path::absolute(parent.map_or_else(env::temp_dir, Path::to_owned))
}

impl Scratch {
    /// Makes one in `parent`, or else in the temporary folder.
    pub fn new(parent: Option<&Path>) -> io::Result<Self> {
        let parent = parent_or_temporary(parent)?;
        Self::at(parent.join(format!("pac-{:016x}", RandomState::new().hash_one(())))).map_err(
            |error| {
                let parent = parent.display();
                io::Error::other(format!("could not make a scratch folder in {parent}: {error}"))
            },
        )
    }

    fn at(path: PathBuf) -> io::Result<Self> {
        let builder = &mut fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
        builder.create(&path)?;
        Ok(Self { path, c_path: OnceLock::new(), is_handed_on: AtomicBool::new(false) })
    }

    /// As [`Self::new`], at the path that was last [handed on](Self::hand_on) in the same parent, if there is one.
    pub(crate) fn inherited(parent: Option<&Path>) -> io::Result<Self> {
        let parent = parent_or_temporary(parent)?;
        let path = |c_path: &'static CStr| c_path.to_str().ok().map(Path::new);
        let earlier = {
            let mut revealed = REVEALED.lock().unwrap_or_else(PoisonError::into_inner);
            let is_here = |it: &&'static CStr| path(it).and_then(Path::parent) == Some(&parent);
            revealed.iter().rposition(is_here).map(|nth| revealed.remove(nth))
        };
        let again = |c_path| {
            Self::at(path(c_path)?.to_owned()).ok().inspect(|it| _ = it.c_path.set(c_path))
        };
        earlier.and_then(again).map_or_else(|| Self::new(Some(&parent)), Ok)
    }

    /// Removes the folder, and lets the next world have its path. A thread that is left in the old sandbox can't write there.
    pub(crate) fn hand_on(&self) {
        self.remove();
        self.is_handed_on.store(true, SeqCst);
        REVEALED.lock().unwrap_or_else(PoisonError::into_inner).extend(self.c_path.get());
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its path, as the system gets it.
    pub(crate) fn reveal(&self) -> &'static CStr {
        // A folder of this path exists, so it holds no zero.
        let text = || CString::new(self.path.as_os_str().as_encoded_bytes()).unwrap_or_default();
        self.c_path.get_or_init(|| Box::leak(text().into_boxed_c_str()))
    }

    /// Whether the system has asked for its path. Until then it stays empty, and costs an execution nothing.
    pub(crate) fn is_known(&self) -> bool {
        self.c_path.get().is_some()
    }

    /// What can't be removed stays. If it matters, two runs of one sequence differ, and that is reported.
    pub(crate) fn empty(&self) {
        let entries = self.is_known().then(|| fs::read_dir(&self.path).ok()).flatten();
        for entry in entries.into_iter().flatten().flatten() {
            let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }

    pub(crate) fn remove(&self) {
        if !self.is_handed_on.load(SeqCst) {
            let _ = fs::remove_dir_all(&self.path);
        }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.remove();
    }
}

#[test]
fn the_next_world_has_the_folder_that_a_static_may_have_kept() {
    let folder_of_a_world = || {
        let world =
            crate::World::new(&crate::Settings { sandbox: true, ..Default::default() }).unwrap();
        let folder = world.run(crate::scratch_folder).unwrap();
        assert_eq!(folder.read_dir().unwrap().count(), 0);
        fs::write(folder.join("left"), "").unwrap();
        world.close();
        folder
    };
    assert_eq!(folder_of_a_world(), folder_of_a_world());
}

#[test]
fn a_path_is_handed_on_only_within_its_parent() {
    let [own, other] = [(); 2].map(|()| Scratch::new(None).unwrap());
    let first = Scratch::new(Some(own.path())).unwrap();
    first.reveal();
    first.hand_on();
    assert!(Scratch::inherited(Some(other.path())).unwrap().path().starts_with(other.path()));
    assert_eq!(Scratch::inherited(Some(own.path())).unwrap().path(), first.path());
}
