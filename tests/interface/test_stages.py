"""The benchmark of stages wraps functions by name, so a renaming can break it unseen."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_a_run_passes_through_every_stage(news_csv, tmp_path):
    command = [
        "-m",
        "benchmarks.stages",
        "cluster",
        news_csv,
        "-k4",
        "--store",
        tmp_path / "s.kg",
        "--jobs=1",
    ]
    done = subprocess.run([sys.executable, *command], cwd=ROOT, capture_output=True, text=True, check=True)
    seconds = json.loads(done.stdout.splitlines()[-1])
    assert len(seconds) == 7 and all(seconds.values())
