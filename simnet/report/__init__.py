"""One self-contained HTML page about a comparison, which works offline."""

from simnet.report.gallery import Gallery, Panel
from simnet.report.methods import methods_paragraph
from simnet.report.page import write_report

__all__ = ["Gallery", "Panel", "methods_paragraph", "write_report"]
