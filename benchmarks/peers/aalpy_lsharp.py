"""Runs AALpy's L# on a machine, and prints what it executed and how long it took.

    aalpy_lsharp.py MACHINE.json TESTS SEED

MACHINE.json is a model as `cargo pac` writes it. TESTS is the size of each equivalence query.
"""

import json
import random
import sys
import time
from pathlib import Path
from typing import Any

from aalpy.base import SUL
from aalpy.learning_algs import run_Lsharp
from aalpy.oracles import RandomWpMethodEqOracle


class Simulation(SUL):  # type: ignore[misc]
    """The machine as a black box. After a step that ends a sequence, nothing more is executed."""

    def __init__(self, machine: dict[str, Any]) -> None:
        super().__init__()
        self.rows = [
            {
                step["action"]: (step["target"], json.dumps(step["reply"]))
                for step in state["transitions"]
            }
            for state in machine["states"]
        ]
        self.state: int | None = 0
        self.executions: list[list[str]] = []

    def pre(self) -> None:
        self.state = 0
        self.executions.append([])

    def post(self) -> None:
        pass

    def step(self, letter: str | None) -> str:
        if letter is None or self.state is None:
            return "ended"
        self.executions[-1].append(letter)
        self.state, reply = self.rows[self.state][letter]
        return reply


def main() -> None:
    machine = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    tests, seed = int(sys.argv[2]), int(sys.argv[3])
    random.seed(seed)
    system = Simulation(machine)
    oracle = RandomWpMethodEqOracle(
        machine["actions"], system, min_length=1, expected_length=10, num_tests=tests
    )
    started = time.process_time()
    run_Lsharp(machine["actions"], system, oracle, automaton_type="mealy", print_level=0)
    seconds = time.process_time() - started
    print(
        json.dumps({"seconds": seconds, "executions": [word for word in system.executions if word]})
    )


if __name__ == "__main__":
    main()
