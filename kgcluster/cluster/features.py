"""What every method clusters on."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]

# Joins the parts of a feature that has several, such as an event's action, subject and object.
SEPARATOR = "\t"


@dataclass(frozen=True)
class View:
    """One kind of feature: counts of shape (documents, features), and the features' names, sorted."""

    counts: csr_array
    names: list[str]


@dataclass(frozen=True)
class Features:
    """A row for each distinct text, in an order that does not depend on the order of the input.

    `views` pulls each from the graph when it is first asked for, so a method pays only for those it
    uses. `own_views` names the ones that the user's queries add. `vectors` holds the dense ones
    ("encoder", "static"), and may be empty. `copies` counts the documents that share each row's text.
    """

    views: Mapping[str, View]
    vectors: Mapping[str, Floats]
    copies: Ints
    own_views: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.copies)
