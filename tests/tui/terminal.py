"""The installed command, in a real pseudo-terminal."""

import os
import pty
import re
import select
import subprocess
import sys
import termios
import time
from pathlib import Path

PLYGROUND = Path(sys.executable).with_name("plyground")
ESCAPES = re.compile(r"\x1b\[[0-9;?<>=$ ]*[A-Za-z]")


class Terminal:
    def __init__(self, *arguments, size=(80, 24), program=PLYGROUND, **environment):
        self.fd, self.device = pty.openpty()
        termios.tcsetwinsize(self.device, size[::-1])
        self.modes = termios.tcgetattr(self.device)
        self.output, self._looked = b"", 0
        inherited = {key: value for key, value in os.environ.items() if key not in ("COLUMNS", "LINES")}
        self.process = subprocess.Popen(
            [program, *map(str, arguments)],
            stdin=self.device,
            stdout=self.device,
            stderr=self.device,
            env={**inherited, "TERM": "xterm-256color", "COLORTERM": "truecolor", **environment},
            start_new_session=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.fd)
        os.close(self.device)

    def read(self, seconds):
        if select.select([self.fd], [], [], seconds)[0]:
            self.output += os.read(self.fd, 1 << 16)
            return True
        return False

    def type(self, keys):
        self._looked = len(self.output)
        os.write(self.fd, keys.encode())

    def see(self, text, patience=120):
        """Wait for text to be drawn, since the last keys were typed."""
        deadline = time.monotonic() + patience
        while text not in (drawn := ESCAPES.sub("", self.output[self._looked :].decode(errors="replace"))):
            alive = self.process.poll() is None
            assert self.read(0.2) or alive, f"It ended without {text!r}:\n{drawn[-3000:]}"
            assert time.monotonic() < deadline, f"No {text!r} in:\n{drawn[-3000:]}"

    def wait(self, patience):
        """The exit status."""
        deadline = time.monotonic() + patience
        while self.process.poll() is None:
            assert time.monotonic() < deadline, "It is still running."
            self.read(0.01)
        while self.read(0):
            pass
        return self.process.returncode

    @property
    def restored(self):
        """Whether the modes, the main screen and the cursor are back."""
        last = self.output.rfind
        switched_back = last(b"\x1b[?1049l") > last(b"\x1b[?1049h") and last(b"\x1b[?25h") > last(b"\x1b[?25l")
        return switched_back and termios.tcgetattr(self.device) == self.modes
