"""Writing a run to a file, in the format that the file's extension names."""

import os
from pathlib import Path

from kgcluster.errors import InputError
from kgcluster.files import is_own_output, written_whole
from kgcluster.kg import documents, export
from kgcluster.runs import Run
from kgcluster.workflow import tables
from kgcluster.workflow.workspace import Workspace

_TABLES = {".csv": tables.write_csv, ".jsonl": tables.write_jsonl}
EXTENSIONS = (*_TABLES, *export.FORMATS, ".html")


def check_output(workspace: Workspace, path: Path) -> None:
    """Cheap, so that a command can refuse a bad output before it starts on the work."""
    store, target = workspace.store, path.resolve()
    if path.suffix.lower() not in EXTENSIONS:
        raise InputError(f"Cannot tell the format of {path}. End its name in {', '.join(EXTENSIONS)}.")
    if target.is_dir() or not target.parent.is_dir():
        fault = "it is a folder" if target.is_dir() else f"there is no folder {path.parent}"
        raise InputError(f"Cannot write {path}: {fault}. Choose another path.")
    if store.folder and target.is_relative_to(store.folder.resolve()):
        raise InputError(f"{path} is inside the store. Write it somewhere else.")
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: the folder is read-only. Choose another path.")
    if target.is_file() and _is_input(workspace, target):
        raise InputError(f"{path} is an input, and would be overwritten. Give the output another name.")


def write_output(workspace: Workspace, run: Run, path: Path, *, graphs: bool = False) -> None:
    check_output(workspace, path)
    extension = path.suffix.lower()
    if graphs and extension not in export.FORMATS:
        raise InputError(f"Only RDF can hold the document graphs. Use {', '.join(export.FORMATS)}.")
    with written_whole(path.resolve()) as draft:
        if extension in _TABLES:
            _TABLES[extension](tables.table_rows(run, run.memberships), draft)
        elif extension in export.FORMATS:
            quads = export.run_quads(workspace.store.iris, run, workspace.store if graphs else None)
            with draft.open("wb") as file:
                export.write_rdf(quads, file, export.FORMATS[extension])
        else:
            from kgcluster.explore.report import write_report

            write_report(workspace, run, draft)


def _is_input(workspace: Workspace, file: Path) -> bool:
    """Earlier inputs are known by name alone, since they or the store may have moved."""
    store, lexicons = workspace.store, workspace.store.manifest.lexicons
    if any(file.name == copy.partition("-")[2] for copy in lexicons):
        return True
    if file.suffix.lower() in export.FORMATS:
        return False
    names = {Path(source).name for source in documents.sources(store)} if store.is_open else set()
    read_now = any(other.exists() and file.samefile(other) for other in workspace.inputs)
    return read_now or (file.name in names and not is_own_output(file))
