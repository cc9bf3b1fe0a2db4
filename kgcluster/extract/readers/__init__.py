"""Files and Python values to documents.

`paths` finds the files and `sources` sends each to its format's reader. `prose` gives the text of a
whole document; `delimited`, `binary_tables`, `json_values` and `python_values` give rows, which `tables`
turns into documents.
"""

from kgcluster.extract.readers.options import ReadOptions
from kgcluster.extract.readers.sources import read
from kgcluster.extract.readers.summary import Summary

__all__ = ["ReadOptions", "Summary", "read"]
