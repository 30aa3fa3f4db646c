"""Method objects, the strings that spell them, and the families that list them."""

import inspect
import re
from collections.abc import Callable, Iterator
from dataclasses import MISSING, Field, dataclass, fields
from typing import Any, ClassVar, Generic, TypeVar

from simnet.core.errors import SimnetError, unknown_name
from simnet.core.parameters import canonical, checked, spelled

# Only before a letter, so that 1e+5 stays a number.
_JOIN = re.compile(r"\+\s*(?=[A-Za-z])")


@dataclass(frozen=True)
class Method:
    """A named choice with checked parameters. ``str()`` gives its method string.

    Subclasses are frozen dataclasses whose fields come from ``parameter``.
    """

    name: ClassVar[str]
    #: Whether the string opens with the first parameter's value, if it has one, as ``knn:15`` does.
    leads_with_value: ClassVar[bool] = False

    def __post_init__(self) -> None:
        for field in self.parameters():
            value, kind = getattr(self, field.name), field.metadata["kind"]
            if value is None and field.default is None:
                continue
            value = checked(f"In {self.name}, {field.name}", kind, value)
            object.__setattr__(self, field.name, value)

    @classmethod
    def parameters(cls) -> list[Field[Any]]:
        """The parameters, in the order of the signature."""
        declared = [field for field in fields(cls) if "kind" in field.metadata]
        return sorted(declared, key=lambda field: field.kw_only is True)

    @classmethod
    def summary(cls) -> str:
        """The first line of the docstring."""
        return (inspect.getdoc(cls) or "").partition("\n")[0]

    def __str__(self) -> str:
        values = {field: getattr(self, field.name) for field in self.parameters()}
        shown = [field for field, value in values.items() if value != field.default]
        parts = []
        if self.leads_with_value:
            first = next(iter(values), None)
            if first is not None and not first.kw_only and values[first] is not None:
                parts = [spelled(values[first])]
                shown = [field for field in shown if field is not first]
        elif shown:
            shown = [field for field, value in values.items() if value is not None]
        parts += [f"{field.name}={spelled(values[field])}" for field in shown]
        return f"{self.name}:{','.join(parts)}" if parts else self.name


M = TypeVar("M", bound=Method)
Registered = TypeVar("Registered", bound=Method)


class Family(Generic[M]):
    """The methods that can fill one role, by name.

    ``join`` makes one method of those that a string links with ``+``. Errors show ``example``.
    """

    def __init__(
        self,
        role: str,
        base: type[Method],
        join: Callable[[tuple[M, ...]], M] | None = None,
        *,
        example: str,
    ) -> None:
        self.role = role
        self._base = base
        self._join = join
        self._example = example
        self._members: dict[str, Any] = {}

    def register(self, member: type[Registered]) -> type[Registered]:
        """Class decorator that makes a method known by its name."""
        self._members[member.name] = member
        return member

    def __iter__(self) -> Iterator[type[M]]:
        return iter(self._members.values())

    def parse(self, method: "str | M") -> M:
        """Turn a method string into its object. An object passes through."""
        if not isinstance(method, str | self._base):
            raise SimnetError(
                f"A {self.role} is a method string, such as {self._example!r}, "
                f"or a method object; got {method!r}."
            )
        if not isinstance(method, str):
            return method
        parts = tuple(self._parse_one(part) for part in _JOIN.split(method))
        if len(parts) == 1:
            return parts[0]
        if self._join is None:
            raise SimnetError(f"Choose one {self.role}: {method!r} joins several with '+'.")
        return self._join(parts)

    def _parse_one(self, text: str) -> M:
        name, _, arguments = text.partition(":")
        if canonical(name) not in self._members:
            raise unknown_name(self.role, name.strip(), self._members)
        member: type[M] = self._members[canonical(name)]
        parameters = {canonical(field.name): field for field in member.parameters()}
        given: dict[str, str] = {}
        for position, argument in enumerate(arguments.split(",") if arguments.strip() else []):
            if not parameters:
                raise SimnetError(f"{member.name} takes no parameters; got {text!r}.")
            key, equals, value = argument.rpartition("=")
            if not equals:
                key = next(iter(parameters))
                if position > 0 or parameters[key].kw_only:
                    raise SimnetError(
                        f"In {text!r}, write {value.strip()!r} as key=value, with a point for "
                        f"decimals. The keys are: {', '.join(parameters)}."
                    )
            if canonical(key) not in parameters:
                raise unknown_name(f"{member.name} parameter", key.strip(), parameters)
            key = parameters[canonical(key)].name
            if key in given:
                raise SimnetError(f"{text!r} gives {key} twice. Keep one.")
            given[key] = value.strip()
        for field in parameters.values():
            if field.default is MISSING and field.name not in given:
                raise SimnetError(
                    f"{member.name} needs {field.name}, {field.metadata['kind']}. "
                    f"Write {member.name}:{field.name}=VALUE."
                )
        return member(**given)
