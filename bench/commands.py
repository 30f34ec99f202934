"""Each command that needs no account, on an input and on one ten times as large."""

import json
import os
import shlex
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import inputs
import pane
from measure import PROGRAM, RENDER, heading, megabytes, row, run

RUNS = 15


@dataclass
class Work:
    command: str
    stdin: str = ""
    # This runs before each timed run, and its output takes the place of `NAME` in the command.
    prepare: str = "true"

    def ready(self):
        return self.command.replace("NAME", run(self.prepare, self.stdin).stdout.strip())

    def milliseconds(self):
        words = shlex.split(self.ready())
        Path("stdin").write_text(self.stdin)
        with open("stdin") as stdin:
            start = time.perf_counter()
            subprocess.run(words, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
            return (time.perf_counter() - start) * 1000


def ours(arguments, **options):
    return Work(f"{PROGRAM} {arguments}", **options)


def from_nothing(arguments):
    return ours(f"{arguments} made", prepare="rm -rf made")


def messages(megabytes):
    Path("pdf.md").write_text('{{ role("system") }}Be brief.{{ role("user") }}{{ media(vars.file) }}{{ request }}')
    Path(f"{megabytes}.pdf").write_bytes(b"%PDF-1.7" + os.urandom(megabytes * 1_000_000))
    return Work(f"{RENDER} --format messages --template pdf.md --var file={megabytes}.pdf")


def guard(kilobytes):
    call = {"action": "create", "body": inputs.trigger(0, inputs.text(kilobytes))}
    return ours("guard", stdin=json.dumps({"tool_name": "RemoteTrigger", "tool_input": call}))


def test_of_templates(count):
    project = inputs.templates(count)
    assert "`owner`" in run(f"{PROGRAM} test {project} --update").stderr
    return ours(f"test {project}")


def build_check(count, flags=""):
    project = inputs.templates(count)
    run(f"{PROGRAM} build {project} --out {project}")
    return ours(f"build {project} --out {project} --check {flags}")


def import_paths(count):
    return from_nothing(f"import {shlex.join(map(str, inputs.skills(count, 's{}'.format)))} --out")


def import_namesakes(count):
    return from_nothing(f"import {inputs.skills(count, lambda _: 'same')[0].parts[0]} --out")


def list_on_one_line(count):
    Path(f"list-{count}.yaml").write_text(f"items: [{','.join(f'a{n}' for n in range(count))}]")
    return ours(f"context --vars list-{count}.yaml")


def undeclared_variables(count):
    declared = "".join(f"  name{n}: 1\n" for n in range(count))
    Path(f"declared-{count}.md").write_text(f"---\nvariables:\n{declared}---\nGo.")
    return Work(f"{RENDER} --template declared-{count}.md {inputs.keys(count)}")


def on_changed_routines(command, count):
    run(f"rm -rf imported-{count}")
    run(f"{PROGRAM} routines import imported-{count} {inputs.live_routines(count)}")
    changed = inputs.live_routines(count, "Label the issues.\n")
    return ours(f"routines {command} imported-{count} {changed}")


def plan_of_a_changed_partial(count):
    folder = inputs.routines(count)
    run(f"git add {folder}")
    run("git -c user.name=bench -c user.email=bench@example.com commit -m routines")
    (folder / "_rules.md").write_text("Never push.\n")
    return ours(f"routines plan {folder} --base HEAD")


def on_a_buffer(action, kilobytes):
    load = f"{PROGRAM} buffer {pane.SOCKET} load"
    return ours(f"buffer {pane.SOCKET} {action}", stdin=inputs.text(kilobytes), prepare=load)


def send(kilobytes):
    return ours(f"send {pane.SOCKET} --pane {pane.PANE} --submit --template -", stdin=inputs.text(kilobytes))


def compare(title, rows):
    heading(title, "Size", "ms", "Tenfold", "MB", "Tenfold")
    for name, size, work in rows:
        count = int(size.split()[0].replace(",", "")) if size else None
        works = [work(count), work(count * 10)] if size else [work]
        rounds = [[work.milliseconds() for work in works] for _ in range(RUNS)]
        times = [f"{statistics.median(times):.1f}" for times in zip(*rounds)]
        memory = [f"{megabytes(work.ready(), work.stdin):.0f}" for work in works]
        blank = [] if size else [""]
        row(name, size, *times, *blank, *memory, *blank)


def usual():
    rows = [
        ("`install`", "", ours("install --user", prepare=f"rm -rf {Path.home()}/.claude")),
        ("`init`", "", from_nothing("init")),
        ("`completions`", "", ours("completions zsh")),
        ("`cron`", "5 runs", lambda n: ours(f"cron 'every weekday at 9:07am' --timezone Europe/Berlin --count {n}")),
        ("`cron --any`", "5 runs", lambda n: ours(f"cron --any 'first Monday of the month' --count {n}")),
        ("`guard`", "2 KB", guard),
        ("`render`", "10 connectors", lambda n: Work(f"{RENDER} {inputs.context(n)}")),
        ("`render --format messages`", "2 MB of PDF", messages),
        ("`context`", "10 connectors", lambda n: ours(f"context {inputs.context(n)}")),
        ("`doctor`", "10 connectors", lambda n: ours(f"doctor {inputs.context(n)}")),
        ("`test`", "10 fixtures", lambda n: ours(f"test {inputs.fixtures(n)}")),
        ("`import`", "20 skills", import_paths),
        ("`build`", "20 skills", lambda n: from_nothing(f"build {inputs.templates(n)} --out")),
        ("`routines check`", "10 routines", lambda n: ours(f"routines check {inputs.routines(n)}")),
        ("`routines show`", "10 routines", lambda n: ours(f"routines show 'Task 1' {inputs.routines(n)}")),
        ("`routines build`", "10 routines", lambda n: from_nothing(f"routines build {inputs.routines(n, 'actions')} --out")),
        ("`routines import`", "10 routines", lambda n: from_nothing(f"routines import {inputs.live_routines(n)}")),
        ("`routines list`", "10 routines", lambda n: on_changed_routines("list", n)),
        ("`routines plan`", "10 routines", lambda n: on_changed_routines("plan", n)),
        ("`send --submit`", "10 KB", send),
        ("`buffer load`", "10 KB", lambda n: on_a_buffer("load", n)),
        ("`buffer show`", "10 KB", lambda n: on_a_buffer("show NAME", n)),
        ("`buffer paste`", "10 KB", lambda n: on_a_buffer(f"paste NAME --pane {pane.PANE}", n)),
        ("`buffer delete`", "10 KB", lambda n: on_a_buffer("delete NAME", n)),
    ]
    with pane.agent():
        compare("Command", rows)


def large():
    """Inputs that are large enough to show time that grows faster than they do."""
    rows = [
        ("`cron`, on 29 February", "100 runs", lambda n: ours(f"cron '7 9 29 2 *' --count {n}")),
        ("`render`", "1,000 connectors", lambda n: Work(f"{RENDER} {inputs.context(n)}")),
        ("`render`", "300 undeclared variables", undeclared_variables),
        ("`context`", "6,000 items on one line", list_on_one_line),
        ("`test`", "500 fixtures", lambda n: ours(f"test {inputs.fixtures(n)}")),
        ("`test`", "300 templates", test_of_templates),
        ("`build --check`", "300 templates", build_check),
        ("`build --check`", "300 templates and variables", lambda n: build_check(n, inputs.keys(n))),
        ("`import`", "300 paths", import_paths),
        ("`import`", "300 skills of one name", import_namesakes),
        ("`routines build`", "100 routines", lambda n: from_nothing(f"routines build {inputs.routines(n, 'actions')} --out")),
        ("`routines plan`", "100 routines", lambda n: on_changed_routines("plan", n)),
        ("`routines plan --base`", "100 routines", plan_of_a_changed_partial),
    ]
    compare("Large inputs", rows)
