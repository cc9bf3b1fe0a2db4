"""The kgcluster command, then its seconds in each stage as JSON: python -m benchmarks.stages cluster ...

Give it `--jobs 1`, so that the stages take turns in this process.
"""

import json
import pkgutil
import time
from collections.abc import Callable
from typing import Any

STAGES = {
    "parse and annotate": ["ingest.dispatch:read_batch"],
    "encode": ["extract.vectors:MiniLM.encode", "extract.vectors:StaticVectors.encode"],
    "store": ["kg.loading:Loader.add", "kg.loading:Loader.add_shared", "kg.store:Store.load"],
    "SPARQL": ["queries.views:GraphViews.__getitem__"],
    "cluster": ["cluster.fusion:Fusion.fit"],
    "name": ["runs.fit:label"],
}


class Clock:
    """Gives each moment to the innermost stage."""

    def __init__(self) -> None:
        self.seconds = dict.fromkeys([*STAGES, "imports and the rest"], 0.0)
        self._stage, self._since = "imports and the rest", time.perf_counter()

    def switch(self, stage: str) -> str:
        now, earlier = time.perf_counter(), self._stage
        self.seconds[earlier] += now - self._since
        self._stage, self._since = stage, now
        return earlier

    def timed(self, stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            outer = self.switch(stage)
            try:
                return function(*arguments, **options)
            finally:
                self.switch(outer)

        return call


if __name__ == "__main__":
    clock = Clock()
    for stage, targets in STAGES.items():
        for target in targets:
            module, _, path = target.partition(":")
            holder, _, name = path.rpartition(".")
            owner = pkgutil.resolve_name(f"kgcluster.{module}:{holder}")
            setattr(owner, name, clock.timed(stage, getattr(owner, name)))
    try:
        pkgutil.resolve_name("kgcluster.cli:main")()
    finally:
        clock.switch("")
        print(json.dumps(clock.seconds))
