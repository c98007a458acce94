//! rusqlite: the script form for a `Transaction<'_>` that borrows, and savepoints as a stack.

use pac_runtime::{Action, Outcome, Run, pac_adequate};
use rusqlite::{Connection, Transaction};

#[derive(Action, Clone, Copy, Debug)]
enum Nesting {
    Savepoint,
    Release,
}

fn open() -> Connection {
    Connection::open_in_memory().unwrap()
}

/// No finite model predicts how many releases will succeed, and the report says so.
#[pac_adequate(init = open, max_states = 12)]
#[should_panic(expected = "still growing: repeating `Savepoint`")]
fn unbounded_savepoints(connection: &mut Connection, call: Nesting) -> rusqlite::Result<()> {
    connection.execute_batch(match call {
        Nesting::Savepoint => "SAVEPOINT mark",
        Nesting::Release => "RELEASE mark",
    })
}

#[derive(Action, Clone, Copy, Debug)]
enum Call {
    Begin,
    Commit,
    Abandon,
    Savepoint,
    Release,
    Undo,
    CreateTable,
}

/// The cure for the stack: deeper savepoints are skipped.
const MAX_DEPTH: usize = 2;

#[pac_adequate(min_states = 14)]
fn transactions(run: &mut Run<Call>) {
    let mut connection = open();
    while let Some(call) = run.next() {
        match call {
            Call::Begin => {
                let transaction = connection.transaction().unwrap();
                run.report(());
                inside(transaction, run);
            }
            Call::CreateTable => run.report(create_table(&connection)),
            _ => run.report(Outcome::Skipped),
        }
    }
}

/// Takes actions until one of them consumes the transaction.
fn inside(transaction: Transaction<'_>, run: &mut Run<Call>) {
    let mut depth = 0;
    while let Some(call) = run.next() {
        let result = match call {
            Call::Commit => return run.report(transaction.commit()),
            Call::Abandon => return run.report(transaction.rollback()),
            Call::Begin => None,
            Call::Savepoint if depth == MAX_DEPTH => None,
            Call::Savepoint => {
                Some(transaction.execute_batch("SAVEPOINT mark").map(|()| depth += 1))
            }
            Call::Release => Some(transaction.execute_batch("RELEASE mark").map(|()| depth -= 1)),
            Call::Undo => Some(transaction.execute_batch("ROLLBACK TO mark")),
            Call::CreateTable => Some(create_table(&transaction)),
        };
        run.report(result);
    }
}

/// Refused while the table exists, which shows what a rollback has undone.
fn create_table(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch("CREATE TABLE notes (body TEXT)")
}
