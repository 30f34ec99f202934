"""Reading an account, from mocks on loopback and with made-up logins."""

import json
import shlex
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from inputs import connectors
from measure import PROGRAM, RENDER, ROOT, heading, milliseconds, row, run

REPLY_DELAY = 0.1


class Service(BaseHTTPRequestHandler):
    replies = {
        "/api/oauth/profile": {"organization": {"uuid": "org-1"}},
        "/api/oauth/organizations/org-1/code/repos/acme/widgets": {"status": {"app_installed": False}},
        "/api/oauth/organizations/org-1/sync/github/auth": {"is_authenticated": True},
        "/v1/environment_providers": {
            "environments": [{"environment_id": "env_1", "name": "Default", "kind": "anthropic_cloud"}]
        },
        "/v1/mcp_servers": {
            "data": [{**it, "display_name": it["name"], "eligible": True} for it in connectors(2)]
        },
    }

    def do_GET(self):
        time.sleep(REPLY_DELAY)
        body = json.dumps(self.replies[self.path.split("?")[0]]).encode()
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))


def print_rows_of(script):
    print(run(shlex.join([str(ROOT / "bench" / script), shutil.which(PROGRAM)])).stdout, end="")


def account():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Service)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    Path("token").write_text("sk-ant-oat01-made-up")
    warm = f"{RENDER} --token-file token --api-url http://127.0.0.1:{server.server_port}"
    assert "Wiki-1" in run(warm).stdout
    assert json.loads(run(warm.replace(RENDER, f"{PROGRAM} context")).stdout)["github_access"]
    offline, cached = milliseconds([RENDER, warm], runs=50, rounds=20)
    [cold] = milliseconds([f"{warm} --refresh"], runs=20)
    heading("Account", "Time", "Ratio")
    row("None", f"{offline:.2f} ms", "1.00")
    row("Token route, warm cache", f"{cached:.2f} ms", f"{cached / offline:.2f}")
    row("Token route, cold, each reply delayed 100 ms", f"{cold:.0f} ms", "")
    print_rows_of("claude-route")


def relay():
    heading("Through Claude Code", "Size", "Seconds", "Tenfold", "Model requests", "Tenfold")
    print_rows_of("relay")
