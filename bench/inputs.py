"""Files for the program to work on, in any amount."""

import json
import shutil
import textwrap
from pathlib import Path

from measure import PROGRAM, run


def connectors(count):
    return [
        {"id": f"00000000-0000-4000-8000-{n:012}", "name": f"Wiki {n}", "url": "https://example.com/mcp"}
        for n in range(count)
    ]


def context(count):
    Path(f"{count}.json").write_text(json.dumps({"connectors": connectors(count)}))
    return f"--context {count}.json"


def text(kilobytes):
    line = '+    let value = parse(line).context("a line of the diff")?;\n'
    return line * (kilobytes * 1000 // len(line))


def data_files(name, extension, ours, theirs, template):
    """Our command and the peer's. The peer's file has the same data under `vars`."""
    Path(f"{name}.{extension}").write_text(ours)
    Path(f"peer-{name}.{extension}").write_text(theirs)
    Path(f"{name}.j2").write_text(template)
    render = f"{PROGRAM} render --format text --template {name}.j2"
    return f"{render} --vars {name}.{extension}", f"minijinja-cli {name}.j2 peer-{name}.{extension}"


def records(count, extension):
    issues = [
        {"number": n, "title": f"Fix the flaky test in module {n}", "open": n % 3 > 0, "labels": ["bug", "ci"]}
        for n in range(count)
    ]
    template = (
        "{% for issue in vars.issues %}- {{ issue.number }} {{ issue.title }}"
        "{% if issue.open %} (open){% endif %}: {{ issue.labels | join(', ') }}\n{% endfor %}"
    )
    if extension == "json":
        ours, theirs = json.dumps({"issues": issues}), json.dumps({"vars": {"issues": issues}})
    else:
        item = "- number: {number}\n  title: {title}\n  open: {open}\n  labels: [bug, ci]\n"
        ours = "issues:\n" + "".join(item.format(**issue) for issue in issues)
        theirs = "vars:\n" + textwrap.indent(ours, " ")
    return data_files(f"records-{count}", extension, ours, theirs, template)


def fixtures(count):
    project = Path(f"fixtures-{count}")
    run(f"{PROGRAM} init {project}")
    shutil.rmtree(project / "fixtures")
    (project / "fixtures").mkdir()
    for n in range(count):
        facts = {"request": f"task {n}", "repository": "acme/widgets", "connectors": connectors(2)}
        (project / f"fixtures/{n}.json").write_text(json.dumps(facts))
    run(f"{PROGRAM} test {project} --update")
    return project


def templates(count):
    """A project whose one fixture sets a variable that no template declares."""
    project = Path(f"templates-{count}")
    for folder in ["templates", "fixtures"]:
        (project / folder).mkdir(parents=True, exist_ok=True)
    for n in range(count):
        header = f"---\ndescription: Does task {n}.\nvariables: {{team: web}}\n---\n"
        (project / f"templates/task-{n}.md").write_text(header + "Help {{ vars.team }} with {{ request }}.\n")
    (project / "fixtures/extra.json").write_text(json.dumps({"request": "triage", "vars": {"owner": "ops"}}))
    return project


def skills(count, name):
    """The skills' folders. A run after the first converts each skill again, and writes nothing."""
    folders = [Path(f"{name(0)}-{count}/{n}/{name(n)}") for n in range(count)]
    for n, folder in enumerate(folders):
        folder.mkdir(parents=True)
        (folder / "SKILL.md").write_text(f"---\ndescription: Step {n}.\n---\nDo $ARGUMENTS.\n")
    return folders


def keys(count):
    Path(f"keys-{count}.json").write_text(json.dumps({f"key{n}": n for n in range(count)}))
    return f"--vars keys-{count}.json"


def trigger(n, prompt):
    events = [{"data": {"message": {"role": "user", "content": prompt}}}]
    job = {"ccr": {"environment_id": "env_1", "events": events}}
    cron = "CRON_TZ=Europe/Berlin 7 9 * * 1-5"
    return {"id": f"trig_{n}", "name": f"Task {n}", "enabled": True, "cron_expression": cron, "job_config": job}


def live_routines(count, line="Sort the issues.\n"):
    Path(f"live-{count}.json").write_text(json.dumps({"data": [trigger(n, line * 50) for n in range(count)]}))
    return f"--live live-{count}.json"


def routines(count, runner="claude"):
    """A folder of routine files that share a partial. One in ten needs a `run_if`."""
    folder = Path(f"{runner}-{count}")
    folder.mkdir(exist_ok=True)
    (folder / "_rules.md").write_text("Never push to main.\n")
    for n in range(count):
        schedule = "first Monday of the month at 9:07" if n % 10 == 9 else "every weekday at 9:07"
        keys = f"name: Task {n}\nrunner: {runner}\nschedule: {schedule}\ntimezone: Europe/Berlin"
        (folder / f"{n}.md").write_text(f"---\n{keys}\n---\n" + "Sort the issues.\n" * 50 + '{% include "_rules.md" %}')
    return folder
