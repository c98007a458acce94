//! One test for each configuration, for each program and for each trace file.

use pac_runtime::harness::{self, Test};
use pac_runtime::{Action, Adequacy, Program};
use std::process::{Command, ExitCode};
use std::{fs, io};

#[derive(Action, Clone, Copy, Debug)]
enum Op {
    Push,
    Pop,
}

fn stack(capacity: usize) -> Adequacy {
    let step = move |stack: &mut Vec<u8>, op| match op {
        Op::Push if stack.len() == capacity => false,
        Op::Push => {
            stack.push(0);
            true
        }
        Op::Pop => stack.pop().is_some(),
    };
    Adequacy::steps(Op::all, Vec::new, step).max_states(capacity + 1)
}

fn main() -> io::Result<ExitCode> {
    let mut tests = Vec::new();

    for capacity in [1, 3, 8] {
        tests.push(Test::new(format!("stack::capacity_{capacity}"), stack(capacity)));
    }

    let has_python = Command::new("python3").args(["-c", "import sqlite3"]).output();
    let has_python = has_python.is_ok_and(|output| output.status.success());
    let programs = [("transactions", ["Begin", "Commit", "Rollback", "Insert", "Delete", "Count"])];
    for (name, actions) in programs {
        let program = Program::new("python3").arg(format!("../python/{name}.py"));
        let adequacy = Adequacy::program(program, actions);
        tests.push(Test::new(format!("program::{name}"), adequacy).ignored(!has_python));
    }

    let mut files: Vec<_> =
        fs::read_dir("tests/traces")?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
    files.sort();
    for file in files {
        let name = format!("suite::{}", file.file_stem().unwrap_or_default().display());
        tests.push(Test::new(name, stack(2)).suite(file));
    }

    Ok(harness::main(tests))
}
