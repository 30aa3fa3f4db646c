"""The findings of a comparison, with their displays and their report."""

import os
import textwrap

import pandas as pd

from simnet.core.display import MOST_ROWS, card, printable
from simnet.core.errors import counted
from simnet.core.findings import Findings


class Study(Findings):
    """What ``compare`` returns. See ``Findings`` for the attributes."""

    def write_report(
        self, path: str | os.PathLike[str], command: str | None = None, *, title: str | None = None
    ) -> None:
        """Write one HTML page that works offline.

        ``command`` is shown as the way to repeat the study, and ``title`` as the heading.
        """
        from simnet.report import write_report
        from simnet.study.diagnose import diagnose

        write_report(self, path, diagnosis=diagnose(self.source), command=command, title=title)

    @property
    def _brief(self) -> pd.DataFrame:
        return self.table.loc[:, :"tied_with_best"].round(3)

    def __repr__(self) -> str:
        top = self._brief.head(MOST_ROWS)
        parts = [
            f"Study of {counted(len(self.table), 'choice')}",
            textwrap.fill(printable(self.verdict), 100, break_on_hyphens=False),
            top.to_string(index_names=False, formatters={"normalization": printable}),
            *(f"- {printable(remark)}" for remark in self.remarks),
        ]
        return "\n".join(parts)

    def _repr_html_(self) -> str:
        return card("Study", self.verdict, table=self._brief.reset_index(), notes=self.remarks)
