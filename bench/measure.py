"""Timing commands, and printing tables."""

import json
import shlex
import statistics
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = "schedule-prompt"
RENDER = f"{PROGRAM} render 'every weekday at 9, triage new issues'"


def run(command, stdin=""):
    result = subprocess.run(shlex.split(command), input=stdin, capture_output=True, text=True)
    assert result.returncode == 0, f"{command[:200]}\n{result.stderr}"
    return result


def milliseconds(commands, runs, rounds=1, prepare=None):
    """Each command's median. Rounds take turns, so that a busy moment is shared."""
    times = [[] for _ in commands]
    for _ in range(rounds):
        options = f"-N --warmup 2 --runs {runs} --ignore-failure --export-json times.json"
        if prepare:
            options += f" --prepare {shlex.quote(prepare)}"
        run(f"hyperfine {options} {shlex.join(commands)}")
        for kept, result in zip(times, json.loads(Path("times.json").read_text())["results"]):
            kept += result["times"]
    return [statistics.median(kept) * 1000 for kept in times]


def megabytes(command, stdin=""):
    """Peak resident memory. It also proves that the command succeeds."""
    return int(run(f"time -f %M {command}", stdin).stderr.split()[-1]) * 1024 / 1e6


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def heading(*titles):
    print()
    row(*titles)
    print("|---" * len(titles) + "|")
