"""What ``discover`` finds: the communities, their markers, the other scales and the verdict."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from simnet.core.columns import free_name
from simnet.core.display import card, printable
from simnet.core.errors import counted
from simnet.core.files import PathLike
from simnet.core.network import Network
from simnet.core.partition import Partition
from simnet.core.scale_tree import nested_lines, other_scales
from simnet.core.types import Array, Floats

if TYPE_CHECKING:
    from simnet.community import Scale

_SHOWN_COMMUNITIES, _SHOWN_MARKERS = 12, 3


@dataclass(frozen=True, eq=False, repr=False)
class Discovery:
    """The communities of a table, found without its labels.

    Attributes
    ----------
    partition
        The communities, with their ``stability``. Unless ``has_groups``, they may be mere cuts of a
        continuum.
    network
        The network of the best choice of normalization, similarity and sparsifier.
    confidence
        For each row, in row order, the share of the resamples that put it in its community.
    scales
        The other scales, best first, each with its ``partition``, ``stability`` and ``score``.
    markers
        The features that mark each community, strongest first: ``community``, ``feature``,
        ``effect`` (from -1, lower than in all other rows, to 1, higher), and the medians
        ``inside`` and ``outside``.
    has_groups
        Whether the rows divide much better than those of a null sample, which is made without
        communities. False does not rule out ones that overlap, and True does not vouch for their
        number.
    evidence
        By how many standard deviations they divide better. From 2.5 on, the table has communities.
    borderline
        Whether a rerun may well answer otherwise: the evidence is near 2.5, the division is not
        stable, or another scale scores nearly as well. The verdict says which.
    verdict
        The finding, in a few sentences.
    ranking
        The choices, best first: ``normalization``, ``similarity``, ``sparsifier`` and ``score``.
    remarks
        What a user should know, such as the missing values filled and the choices left out.
    settings
        The arguments of ``discover`` that repeat it, as strings, numbers and lists of them.

    Examples
    --------
    >>> import simnet as sn
    >>> found = sn.discover(sn.datasets.wine())
    >>> len(found.summary), list(found.rows)
    (3, ['community', 'confidence', 'cultivar'])
    """

    partition: Partition
    network: Network
    confidence: Floats
    scales: tuple["Scale", ...]
    markers: pd.DataFrame
    has_groups: bool
    evidence: float
    borderline: bool
    verdict: str
    ranking: pd.DataFrame
    remarks: tuple[str, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def stability(self) -> float:
        """How well the whole division comes back when the rows are resampled, from 0 to 1."""
        return self.partition.stability or 0.0

    @property
    def rows(self) -> pd.DataFrame:
        """Each row's ``community`` and ``confidence`` by id, and its label if the table has any."""
        columns: dict[str, Array] = {
            "community": self.partition.membership,
            "confidence": self.confidence,
        }
        if self.network.labels is not None:
            columns[free_name(self.network.label_name or "label", columns)] = self.network.labels
        return pd.DataFrame(columns, pd.Index(self.partition.ids, name="id", tupleize_cols=False))

    @property
    def summary(self) -> pd.DataFrame:
        """Each community's ``rows``, ``stability``, mean ``confidence`` and strongest ``markers``.

        Lone rows are no communities, and have no line.
        """
        summary = self.rows.groupby("community")["confidence"].agg(rows="size", confidence="mean")
        summary.insert(1, "stability", self.partition.stabilities)
        summary = summary[summary["rows"] > 1]
        top = self.markers.groupby("community").head(_SHOWN_MARKERS)
        words = top["effect"].gt(0).map({True: "high ", False: "low "}).astype(str) + top["feature"]
        marks = words.groupby(top["community"]).agg(", ".join)
        return pd.DataFrame(summary).assign(markers=marks.reindex(summary.index, fill_value=""))

    def write_report(
        self, path: PathLike, title: str | None = None, *, command: str | None = None
    ) -> None:
        """Write the communities, their scales and their markers as one HTML page.

        Parameters
        ----------
        path, title, command
            As for ``Study.write_report``.
        """
        from simnet.report import write_report

        write_report(self, path, command=command, title=title)

    def _notes(self) -> list[str]:
        return [*other_scales(self.partition.scales), *self.remarks]

    def __repr__(self) -> str:
        shown = self.summary.head(_SHOWN_COMMUNITIES).reset_index()
        lines = [self.verdict]
        if len(shown):
            lines += shown.to_string(index=False, float_format="%.2f").split("\n")
        if hidden := self.partition.n_groups - len(shown):
            lines += [f"... and {counted(hidden, 'smaller community', 'smaller communities')}."]
        lines += [*nested_lines([self.partition, *self.partition.scales]), *self._notes()]
        return "\n".join(map(printable, lines))

    def _repr_html_(self) -> str:
        table = self.summary.round(2).reset_index()
        return card("Discovery", self.verdict, table=table, notes=self._notes())
