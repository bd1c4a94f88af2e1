"""Spare each command the slowest part of importing Jupyter."""

import importlib
import importlib.util
import sys
from types import ModuleType

IRI_GRAMMAR = "rfc3987_syntax"


def defer_iri_grammar() -> None:
    """Call it before anything imports nbformat, nbgrader or JupyterLab.

    They import jsonschema, which spends over a second on building parsers for its "iri" format.
    None of their schemas has that format, so here the parsers are built only if one is used.
    """
    if IRI_GRAMMAR in sys.modules or importlib.util.find_spec(IRI_GRAMMAR) is None:
        return
    stand_in = ModuleType(IRI_GRAMMAR)
    vars(stand_in)["is_valid_syntax"] = _is_valid_syntax
    sys.modules[IRI_GRAMMAR] = stand_in
    try:
        importlib.import_module("jsonschema")
    finally:
        del sys.modules[IRI_GRAMMAR]


def _is_valid_syntax(term: str, value: str) -> bool:
    return bool(importlib.import_module(IRI_GRAMMAR).is_valid_syntax(term, value))
