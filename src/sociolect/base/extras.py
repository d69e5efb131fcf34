"""Optional dependencies, imported only when used."""

from importlib import import_module
from typing import Any

from sociolect.base.errors import InputError


def require(module: str, extra: str) -> Any:
    """Import ``module``, or fail with the command that installs it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"This needs {module}, which could not be imported ({error}). "
            f'In the sociolect checkout, run: pip install ".[{extra}]"'
        ) from error
