"""A private tmux server, whose one pane takes pastes as an agent does."""

import contextlib
import shlex
import sys
import time
from pathlib import Path

from measure import run

SOCKET = "--socket bench"
PANE = "%0"

# An agent reads raw input, asks for bracketed pastes, and draws what it gets.
AGENT = """
import os, time, tty
tty.setraw(0)
os.write(1, b"\\033[?2004h")
while os.read(0, 1 << 16):
    os.write(1, b"\\r%f" % time.time())
"""


@contextlib.contextmanager
def agent():
    # A paste goes only to a program that has an agent's name.
    stand_in = Path("claude").absolute()
    stand_in.symlink_to(Path(sys.executable).resolve())
    run(f"tmux -L bench new-session -d {shlex.join([str(stand_in), '-c', AGENT])}")
    try:
        time.sleep(1)
        yield
    finally:
        run("tmux -L bench kill-server")
