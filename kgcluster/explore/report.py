"""The report: one HTML file that needs no server and no network."""

from pathlib import Path

from kgcluster.explore.breakdown import Metadata
from kgcluster.explore.catalogue import Catalogue
from kgcluster.explore.overview import overview
from kgcluster.explore.page import render
from kgcluster.runs import Run
from kgcluster.workflow.workspace import Workspace


def write_report(workspace: Workspace, run: Run, path: Path) -> None:
    catalogue = Catalogue(workspace, run)
    title = (workspace.store.folder or path).resolve().stem
    page = render(overview(catalogue, Metadata(catalogue), title, live=False))
    path.write_text(page, encoding="utf-8", errors="replace", newline="\n")
