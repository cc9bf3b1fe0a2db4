"""Python values as RDF literals, and back."""

from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from pyoxigraph import Literal

from kgcluster.kg.vocabulary import XSD

_READERS: dict[str, Callable[[str], object]] = {
    XSD.integer.value: int,
    XSD.decimal.value: Decimal,
    XSD.double.value: float,
    XSD.float.value: float,
    XSD.boolean.value: lambda text: text in ("true", "1"),
    XSD.date.value: date.fromisoformat,
    XSD.dateTime.value: datetime.fromisoformat,
}


def literal(value: str | bool | int | float | date) -> Literal:
    if isinstance(value, date):
        return Literal(value.isoformat(), datatype=XSD.dateTime if isinstance(value, datetime) else XSD.date)
    if isinstance(value, int) and not isinstance(value, bool):
        return Literal(str(value), datatype=XSD.integer)  # Literal(int) stops at 64 bits
    return Literal(value)


def python_value(term: Any) -> Any:
    """A literal's value, an IRI's text, or None for what is unbound. An ill-formed literal stays text."""
    if isinstance(term, Literal) and (read := _READERS.get(term.datatype.value)):
        try:
            return read(term.value)
        except (ValueError, ArithmeticError):
            return term.value
    return None if term is None else getattr(term, "value", str(term))
