"""Notice when Numba starts to compile, so that a pause can be explained."""

from collections.abc import Callable
from contextlib import suppress


def on_compilation(action: Callable[[], None]) -> None:
    """Call the action at the start of each compilation, if this release of Numba can say when."""
    with suppress(Exception):
        from numba.core import event

        class Listener(event.Listener):  # type: ignore[misc]
            def on_start(self, _: object) -> None:
                action()

            def on_end(self, _: object) -> None:
                """Numba requires this method."""

        event.register("numba:compile", Listener())
