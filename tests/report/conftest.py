import os
import shutil

import numpy as np
import pandas as pd
import pytest

import simnet as sn
from simnet.tables import as_table

QUIET_BROWSER = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


# Not for the whole run: while Playwright is open, no other test could start an event loop.
@pytest.fixture(scope="module")
def browser():
    stop = pytest.fail if os.environ.get("SIMNET_REQUIRE_TOOLS") else pytest.skip
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        stop("needs chromium on PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        stop("needs the package playwright")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET_BROWSER)


@pytest.fixture
def visit(browser):
    """A function that opens a file. Any error, dialog or other request fails the test."""
    contexts, faults = [], []

    def open_page(path, width=1280, **options):
        size = {"width": width, "height": 900}
        contexts.append(browser.new_context(viewport=size, offline=True, **options))
        page, address = contexts[-1].new_page(), path.as_uri()
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url != address and faults.append(request.url))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def wine_study():
    return sn.compare(sn.datasets.wine(), permutations=99, communities="leiden")


@pytest.fixture(scope="session")
def wine_report(wine_study, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "wine.html"
    diagnosis = sn.diagnose(wine_study.source)
    sn.report.write_report(
        wine_study, path, diagnosis, command="simnet compare wine.csv --label cultivar"
    )
    return path


@pytest.fixture(scope="session")
def marked_up():
    """A table with markup in its ids, categories, column names and cells."""
    values = np.repeat([[1.0, 9.0], [9.0, 1.0]], 15, axis=0)
    values += np.random.default_rng(0).random(values.shape)
    kinds = ["</script><script>alert(1)</script>"] * 14 + ["<!--<script> $a$ {{ 7*7 }}"] * 16
    frame = pd.DataFrame(values, columns=["<img src=x onerror=alert(2)>", "\"'><b>&amp;\x0b"])
    frame["<script>alert(3)</script>"] = kinds
    frame["<style>*{display:none}</style>"] = ["<svg onload=alert(4)>", "__proto__"] * 15
    frame.index = [f"<script>alert({row})</script>" for row in range(30)]
    return as_table(frame, "<script>alert(3)</script>")
