"""One self-contained HTML page about a study, a discovery or a network, which works offline."""

from simnet.report.gallery import Gallery, Panel
from simnet.report.page import write_report
from simnet.report.paragraphs import methods_paragraph

__all__ = ["Gallery", "Panel", "methods_paragraph", "write_report"]
