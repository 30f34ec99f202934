"""The same work as other tools do, side by side."""

import json
import shlex
import subprocess
from pathlib import Path

from inputs import data_files, records, text
from measure import PROGRAM, RENDER, ROOT, heading, megabytes, milliseconds, row, run

RULESYNC = ROOT / "target/rulesync"


def start_up():
    prompt = run(f"{RENDER} --format text").stdout
    Path("bare.j2").write_text("{% raw %}" + prompt + "{% endraw %}{{ request }}")
    Path("command.j2").write_text("{% include 'bare.j2' %}{{ shell(['echo', request]) }}")
    header = "---\ndescription: A live skill.\nlive: true\n---\n"
    Path("live.md").write_text(header + "{% if git and args[0] == 'every' %}{% include 'bare.j2' %}{% endif %}")
    run(f"{PROGRAM} build live.md --target claude --out live")
    live = f"{RENDER} --skill claude --template live/.claude/skills/live/live.live.json --account none"
    assert prompt.strip() in run(live).stdout
    commands = {
        "`minijinja-cli`, on a bare template": "minijinja-cli bare.j2 -D request=triage",
        "`render --template`, on the same file": f"{RENDER} --template bare.j2",
        "`render`, the built-in prompt": RENDER,
        "A live skill that includes that file": live,
        "`render --shell`, with that file and one command": f"{RENDER} --shell --template command.j2",
    }
    times = milliseconds(list(commands.values()), runs=50, rounds=20)
    heading("Start-up", "Time", "Ratio", "Memory")
    for (name, command), taken in zip(commands.items(), times):
        row(name, f"{taken:.2f} ms", f"{taken / times[0]:.2f}", f"{megabytes(command):.1f} MB")


def data():
    diff = text(7000)
    Path("diff.txt").write_text(diff)
    ours, peer = data_files("diff", "json", json.dumps({"diff": diff}), json.dumps({"vars": {"diff": diff}}), "{{ vars.diff }}")
    pairs = {f"{n:,} records of {kind}": records(n, kind.lower()) for kind in ["JSON", "YAML"] for n in [200, 2000, 20_000]}
    pairs["One text of 7 MB, in JSON"] = ours, peer
    pairs["The same through `--var-file`"] = ours.replace("--vars diff.json", "--var-file diff=diff.txt"), peer
    heading("Data", "Time", "`minijinja-cli`", "Ratio", "Memory", "`minijinja-cli`")
    for name, commands in pairs.items():
        assert len({run(command).stdout.strip() for command in commands}) == 1, "the same prompt"
        ours, peer = milliseconds(commands, runs=10, rounds=10)
        memory = [f"{megabytes(command):.0f} MB" for command in commands]
        row(name, f"{ours:.1f} ms", f"{peer:.1f} ms", f"{ours / peer:.2f}", *memory)


def install_rulesync():
    if not (RULESYNC / "node_modules/.bin/rulesync").exists():
        subprocess.run(["npm", "install", "--prefix", RULESYNC, "node@22", "rulesync@17"], check=True)


def build():
    body = "".join(f"{n}. Read the failing test, find its cause, and fix it in a small commit.\n" for n in range(98))
    for n in range(200):
        source = f"---\nname: skill-{n}\ndescription: Does task {n}.\n---\n# Task {n}\n\n{body}"
        for path in [Path(f"prompts/skill-{n}.md"), Path(f".rulesync/skills/skill-{n}/SKILL.md")]:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(source)
    rulesync = shlex.join(str(RULESYNC / "node_modules/.bin" / name) for name in ["node", "rulesync"])
    commands = {
        "`rulesync generate`": f"{rulesync} generate --targets claudecode,codexcli --features skills",
        "`build`": f"{PROGRAM} build prompts --target claude,agents",
    }
    clean = "rm -rf .claude .agents"
    times = milliseconds(list(commands.values()), runs=3, rounds=2, prepare=clean)
    heading("200 skills of 7 KB, two targets, from nothing", "Time", "Times as fast", "Memory")
    for (name, command), taken in zip(commands.items(), times):
        run(clean)
        memory = megabytes(command)
        assert len(list(Path().glob(".*/skills/*/SKILL.md"))) == 200 + 400, "the sources and both targets"
        row(name, f"{taken:.0f} ms", f"{times[0] / taken:.1f}", f"{memory:.0f} MB")
