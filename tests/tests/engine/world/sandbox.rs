//! Every file and listener here is one that the test has made.

use super::{calling, once};
use pac_runtime::{Action, Adequacy};
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::SystemTime;

/// False, after a line that says why, on a kernel that has no sandbox to test.
fn is_enforced() -> bool {
    let options = pac_engine::options::Options { sandbox: true, ..Default::default() };
    options.missing_sandbox().inspect(|why| eprintln!("skipped: {why}")).is_none()
}

fn shell(script: &str, argument: &Path) -> io::Result<()> {
    let mut shell = Command::new("sh");
    let status = shell.args(["-c", script, "sh"]).arg(argument).stderr(Stdio::null()).status()?;
    status.success().then_some(()).ok_or(ErrorKind::PermissionDenied.into())
}

#[test]
fn nothing_outside_the_scratch_folder_can_be_changed() {
    type Attempt = fn(&Path) -> io::Result<()>;
    let attempts: [Attempt; 12] = [
        |file| fs::write(file, "lost"),
        |file| fs::write(file.with_file_name("new"), ""),
        |file| fs::create_dir(file.with_file_name("new")),
        |file| fs::remove_file(file),
        |file| fs::remove_dir_all(file.parent().unwrap()),
        |file| fs::rename(file, file.with_file_name("new")),
        |file| fs::set_permissions(file, Permissions::from_mode(0o400)),
        |file| File::open(file)?.set_modified(SystemTime::UNIX_EPOCH),
        |file| {
            let scratch = tempfile::tempdir().unwrap();
            let link = scratch.path().join("link");
            symlink(file, &link).and_then(|()| fs::write(link, "lost"))
        },
        |file| std::thread::scope(|it| it.spawn(|| fs::write(file, "lost")).join().unwrap()),
        |file| shell("echo lost > \"$1\"", file),
        |file| shell("rm -f \"$1\"", file),
    ];
    for (nth, attempt) in attempts.into_iter().enumerate().filter(|_| is_enforced()) {
        let folder = tempfile::tempdir().unwrap();
        let (file, own) = (folder.path().join("precious"), folder.path().join("precious"));
        fs::write(&file, "kept").unwrap();
        let test = calling(move || attempt(&own).map_err(|it| it.kind()));
        assert_eq!(once(test.clone().sandbox(true)), "Err(PermissionDenied)", "{nth}");
        assert_eq!(fs::read_to_string(&file).unwrap(), "kept");
        // The attempt is a real one, and the rest of the process is still free to make it.
        assert_eq!(once(test), "Ok(())", "{nth}");
    }
}

#[test]
fn the_mode_and_the_times_of_a_file_in_the_scratch_folder_can_be_changed() {
    let change = || -> io::Result<_> {
        let path = std::env::temp_dir().join("key");
        let (file, mode) =
            (File::create(&path)?, || path.metadata().map(|it| it.permissions().mode() & 0o777));
        fs::set_permissions(&path, Permissions::from_mode(0o600))?;
        let by_path = mode()?;
        file.set_permissions(Permissions::from_mode(0o440))?;
        file.set_modified(SystemTime::UNIX_EPOCH)?;
        tempfile::tempfile()?.set_permissions(Permissions::from_mode(0o600))?;
        Ok((by_path, mode()?, path.metadata()?.modified()?)
            == (0o600, 0o440, SystemTime::UNIX_EPOCH))
    };
    if is_enforced() {
        assert_eq!(once(calling(change).sandbox(true)), "Ok(true)");
    }
}

#[test]
fn no_connection_can_be_opened() {
    let folder = tempfile::tempdir().unwrap();
    let (tcp, path) = (TcpListener::bind("127.0.0.1:0").unwrap(), folder.path().join("socket"));
    let (address, _unix) = (tcp.local_addr().unwrap(), UnixListener::bind(&path).unwrap());
    let test = calling(move || {
        let own = UnixStream::pair().is_ok();
        (
            TcpStream::connect(address).is_ok(),
            UdpSocket::bind("127.0.0.1:0").is_ok(),
            UnixStream::connect(&path).is_ok(),
            own,
        )
    });
    if is_enforced() {
        assert_eq!(once(test.clone().sandbox(true)), "(false, false, false, true)");
    }
    assert_eq!(once(test), "(true, true, true, true)");
}

#[test]
fn each_execution_has_an_empty_scratch_folder_that_is_removed_afterwards() {
    let step = |(): &mut (), creates: bool| {
        let (file, copy) = (std::env::temp_dir().join("file"), std::env::temp_dir().join("folder"));
        match creates {
            true => File::create_new(&file)
                .and_then(|_| fs::create_dir_all(&copy))
                .and_then(|()| fs::copy(file, copy.join("copy")).map(drop)),
            false => fs::remove_file(file),
        }
    };
    let parent = tempfile::tempdir().unwrap();
    let mut test = Adequacy::steps(bool::all, || (), step).sandbox(true).threads(2);
    test.plan.options.scratch_parent = Some(parent.path().to_owned());
    let report = test.run().unwrap();
    assert!(report.passed() && report.states == 2, "{report}");
    assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 0);
    assert_eq!(once(calling(|| std::env::temp_dir().join("a")).sandbox(true)), "\"${TMPDIR}/a\"");
}
