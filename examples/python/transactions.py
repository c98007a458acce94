"""SQLite's transactions, behind the line protocol of `cargo pac assess`.

The table holds at most one row, so the states are finite.
"""

import json
import sqlite3
import sys

STATEMENTS: dict[str, str] = {
    "Begin": "BEGIN",
    "Commit": "COMMIT",
    "Rollback": "ROLLBACK",
    "Insert": "INSERT INTO item VALUES (1)",
    "Delete": "DELETE FROM item",
    "Count": "SELECT count(*) FROM item",
}


def reset(database: sqlite3.Connection) -> None:
    database.rollback()
    database.execute("DELETE FROM item")


def step(database: sqlite3.Connection, action: str) -> dict[str, str]:
    try:
        row = database.execute(STATEMENTS[action]).fetchone()
    except (sqlite3.IntegrityError, sqlite3.OperationalError) as error:
        return {"outcome": "refused", "output": type(error).__name__}
    return {"outcome": "ok", "output": "" if row is None else str(row[0])}


def main() -> None:
    # Without an isolation level, Python begins no transactions of its own.
    database = sqlite3.connect(":memory:", isolation_level=None)
    database.execute("CREATE TABLE item (id INTEGER PRIMARY KEY)")
    for line in sys.stdin:
        request = json.loads(line)
        if request.get("reset"):
            reset(database)
            print("{}", flush=True)
        else:
            print(json.dumps(step(database, request["action"])), flush=True)
    database.close()


if __name__ == "__main__":
    main()
