"""Options that several commands share are declared once, as the fields of a dataclass."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Any


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter, and hand the command its instance."""
    own = inspect.signature(command).parameters
    bundles: dict[str, Any] = {
        name: parameter.annotation
        for name, parameter in own.items()
        if is_dataclass(parameter.annotation)
    }
    fields = {name: inspect.signature(bundle).parameters for name, bundle in bundles.items()}
    flat = [
        field.replace(kind=field.KEYWORD_ONLY)
        for name, parameter in own.items()
        for field in (fields[name].values() if name in bundles else [parameter])
    ]

    @wraps(command)
    def run(**options: Any) -> None:
        for name, bundle in bundles.items():
            options[name] = bundle(**{field: options.pop(field) for field in fields[name]})
        command(**options)

    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run
