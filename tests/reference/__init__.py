"""Tools that share no code with the service: a map generator, a solver in C++, and a replayer."""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def generated(*arguments):
    command = [sys.executable, HERE / "generate.py", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


class Textbook:
    def __init__(self, folder):
        self._program = folder / "textbook"
        subprocess.run(["g++", "-O2", "-o", self._program, HERE / "textbook.cpp"], check=True)

    def run(self, search, text):
        """Its answers (None where there is no plan), and the seconds that it searched."""
        done = subprocess.run(
            [self._program, search], input=text, capture_output=True, text=True, check=True
        )
        answers = [int(word) if word.isdigit() else None for word in done.stdout.split()]
        return answers, float(done.stderr)
