"""Each MCP tool, from the request's first byte to the reply's last, on a server that is running."""

import json
import shlex
import statistics
import subprocess
import time

import inputs
import pane
from measure import PROGRAM, heading, row

RUNS = 50


class Server:
    def __init__(self, flags):
        start = time.perf_counter()
        command = shlex.split(f"{PROGRAM} mcp {flags}")
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        client = {"name": "bench", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.process.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
        self.ask("tools/list")
        self.start_up = time.perf_counter() - start

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def ask(self, method, **params):
        """The result, and the seconds that it took."""
        request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n"
        start = time.perf_counter()
        self.process.stdin.write(request)
        self.process.stdin.flush()
        line = self.process.stdout.readline()
        taken = time.perf_counter() - start
        result = json.loads(line)["result"]
        assert not result.get("isError"), result
        return result, taken

    def call(self, tool, **arguments):
        return self.ask("tools/call", name=tool, arguments=arguments)

    def on_a_buffer(self, tool, kilobytes, **arguments):
        loaded, _ = self.call("buffer_load", text=inputs.text(kilobytes))
        return self.call(tool, name=loaded["structuredContent"]["name"], **arguments)


def start_up(project):
    with Server(f"--template {project}") as server:
        return server.start_up


def mcp():
    heading("MCP", "Size", "ms", "Tenfold")
    projects = [inputs.templates(count) for count in [20, 200]]
    times = [statistics.median(start_up(project) for _ in range(RUNS)) for project in projects]
    row("Start, and list the tools", "20 templates", *(f"{taken * 1000:.1f}" for taken in times))

    def request(kilobytes):
        return {"request": inputs.text(kilobytes)}

    with pane.agent(), Server(f"--template {projects[0]} --scheduling --tmux {pane.SOCKET}") as server:
        for name, size, call in [
            ("The prompt `schedule`", "1 KB", lambda n: server.ask("prompts/get", name="schedule", arguments=request(n))),
            ("`render`", "1 KB", lambda n: server.call("render", **request(n))),
            ("A template's tool", "1 KB", lambda n: server.call("task-1", **request(n))),
            ("`context`", "1 KB", lambda n: server.call("context", **request(n))),
            ("`cron`", "5 runs", lambda n: server.call("cron", schedule="every weekday at 9:07am", count=n)),
            ("`buffer_load`", "10 KB", lambda n: server.call("buffer_load", text=inputs.text(n))),
            ("`buffer_show`", "10 KB", lambda n: server.on_a_buffer("buffer_show", n)),
            ("`buffer_paste`", "10 KB", lambda n: server.on_a_buffer("buffer_paste", n, pane=pane.PANE)),
            ("`buffer_delete`", "10 KB", lambda n: server.on_a_buffer("buffer_delete", n)),
        ]:
            count = int(size.split()[0])
            rounds = [[call(n)[1] for n in [count, count * 10]] for _ in range(RUNS)]
            row(name, size, *(f"{statistics.median(times) * 1000:.1f}" for times in zip(*rounds)))
