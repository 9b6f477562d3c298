"""A folder includes only those that come before it in docs/architecture.md."""

import re

import pytest

from commands import ROOT


@pytest.mark.parametrize(("top", "heading"), [("lib", "library"), ("src", "tool")])
def test_includes_go_one_way(top, heading):
    page = (ROOT / "docs/architecture.md").read_text()
    section = page.split(f"## The {heading}'s folders")[1].split("\n## ")[0]
    order = re.findall(r"^\| `(\w+)/` \|", section, re.MULTILINE)
    assert sorted(order) == sorted(path.name for path in (ROOT / top).iterdir() if path.is_dir())
    for place, folder in enumerate(order):
        for path in (ROOT / top / folder).rglob("*.[ch]"):
            used = re.findall(r'^#include "(\w+)/', path.read_text(), re.MULTILINE)
            assert set(used) <= set(order[: place + 1]), path
