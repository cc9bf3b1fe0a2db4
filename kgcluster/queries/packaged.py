"""The .rq files that ship in the package.

A file's first line describes it. A line such as `# parameters: cluster:integer word` names the variables
that a caller may bind; they are strings unless marked.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Packaged:
    name: str
    text: str

    @property
    def description(self) -> str:
        return self.text.partition("\n")[0].removeprefix("#").strip()

    @property
    def parameters(self) -> dict[str, bool]:
        """Each parameter, and whether it is an integer."""
        line = re.search(r"^# parameters:(.*)$", self.text, re.MULTILINE)
        return {p.partition(":")[0]: p.endswith(":integer") for p in (line[1].split() if line else ())}


@cache
def packaged_queries() -> dict[str, Packaged]:
    """Those for people, by bare name; then those that the package runs, as "FOLDER/NAME"."""
    files = {f"{p.parent.name}/{p.stem}".removeprefix("inspect/"): p for p in _FOLDER.glob("*/*.rq")}
    names = sorted(files, key=lambda name: ("/" in name, name))
    return {name: Packaged(name, files[name].read_text(encoding="utf-8")) for name in names}
