"""Compares two abidw descriptions with abidiff, and fails on any break.

New functions and new fields at the end of a struct are not breaks. abidiff's own suppression for
the latter would also hide other changes to the struct, so the new fields are cut off here and
abidiff judges all that remains.
"""

import subprocess
import sys
import tempfile
from xml.etree import ElementTree


def structs(description: ElementTree.ElementTree) -> list[ElementTree.Element]:
    return [s for s in description.iter("class-decl") if s.find("data-member") is not None]


def cut_new_fields(current: ElementTree.ElementTree, recorded: ElementTree.ElementTree) -> None:
    """A field in the old padding stays: an old host's size covers it, but leaves it unset."""
    sizes = {s.attrib["name"]: int(s.attrib["size-in-bits"]) for s in structs(recorded)}
    for struct in structs(current):
        size = sizes.get(struct.attrib["name"])
        if size is None or int(struct.attrib["size-in-bits"]) <= size:
            continue
        struct.set("size-in-bits", str(size))
        for field in struct.findall("data-member"):
            if int(field.attrib["layout-offset-in-bits"]) >= size:
                struct.remove(field)


def main(recorded_path: str, current_path: str) -> int:
    current = ElementTree.parse(current_path)
    if not structs(current):
        sys.exit("The library has no types to compare. Build it with -g.")
    cut_new_fields(current, ElementTree.parse(recorded_path))
    with tempfile.NamedTemporaryFile(suffix=".abi") as cut:
        current.write(cut.name)
        return subprocess.call(["abidiff", "--no-added-syms", recorded_path, cut.name])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
