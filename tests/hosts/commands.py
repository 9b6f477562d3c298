"""Running programs, in the build that hosts.mk names."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ["BUILD"]
CC, CXX = (os.environ[name].split() for name in ("CC", "CXX"))


def run(*command, cwd=ROOT, **environment):
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def numbers(pattern, text):
    """The number at the # of `pattern`, wherever the pattern matches."""
    found = re.findall(pattern.replace("#", r"(-?\d+(?:\.\d+)?)"), text)
    assert found, f"no {pattern!r} in:\n{text}"
    return [float(number) for number in found]
