"""A progress bar that appears only when work turns out to be long."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from importlib import import_module

DELAY_SECONDS = 2.0
_REDRAW_SECONDS = 0.25

# Only the outermost piece of work gets a bar.
_in_progress: ContextVar[bool] = ContextVar("in_progress", default=False)


@contextmanager
def progress(description: str | None, total: float) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with each amount done. A description of None shows nothing."""
    if description is None or _in_progress.get():
        yield lambda amount: None
        return
    started, done = time.monotonic(), 0.0
    show: Callable[[float], None] | None = None

    def advance(amount: float) -> None:
        nonlocal done, show
        done += amount
        if show is None and time.monotonic() - started > DELAY_SECONDS:
            show = stack.enter_context(_bar(description, total, done))
        if show is not None:
            show(done)

    with ExitStack() as stack:
        stack.callback(_in_progress.reset, _in_progress.set(True))
        yield advance


@contextmanager
def _bar(description: str, total: float, done: float) -> Iterator[Callable[[float], None]]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    bar = Progress(
        *Progress.get_default_columns(),
        "left",
        console=console,
        transient=True,
        disable=console.is_jupyter or not console.is_terminal,
        redirect_stdout=False,
        auto_refresh=False,  # Which would need a thread.
    )
    task, drawn = bar.add_task(description, total=total, completed=int(done)), time.monotonic()
    with _in_notebook(bar) if console.is_jupyter else nullcontext(bar.refresh) as redraw, bar:

        def show(completed: float) -> None:
            nonlocal drawn
            bar.update(task, completed=completed)
            if time.monotonic() - drawn > _REDRAW_SECONDS:
                redraw()
                drawn = time.monotonic()

        yield show


@contextmanager
def _in_notebook(bar: object) -> Iterator[Callable[[], None]]:
    """Rich animates a notebook only with ipywidgets, so this replaces one output instead."""
    output = import_module("IPython.display").display(bar, display_id=True)
    try:
        yield lambda: output.update(bar)
    finally:
        output.update({"text/plain": ""}, raw=True)
