"""A streaming walk through an XML graph file."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from itertools import starmap
from pathlib import Path
from xml.parsers import expat

from simnet.core.errors import SimnetError
from simnet.export.draft import EDGES_AT_ONCE, Draft, EdgeValues


class XmlReader(ABC):
    """Fills a Draft from the elements of one format, whichever namespace its version uses."""

    root: str
    #: The tag of an edge's value.
    value_tag: str

    def __init__(self) -> None:
        self.draft = Draft()
        self._open: list[dict[str, str]] = []
        self._text: list[str] = []
        self._edges: list[dict[str, str]] = []
        self._in_edge = False
        self._values: defaultdict[str, dict[int, str]] = defaultdict(dict)

    @abstractmethod
    def start(self, tag: str, attributes: dict[str, str]) -> None:
        """Take an element as it opens, unless it is an edge or an edge's value."""

    @abstractmethod
    def end(self, tag: str, attributes: dict[str, str], text: str) -> None:
        """Take such an element as it closes, with its text."""

    @abstractmethod
    def of_edges(
        self, edges: list[dict[str, str]], values: dict[str, dict[int, str]]
    ) -> tuple[list[bool], EdgeValues]:
        """Whether each edge is directed, and their columns, from the values by key and by edge."""

    def read(self, path: Path) -> Draft:
        """Walk through the file."""
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = _refuse_definitions
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text.append
        try:
            with path.open("rb") as file:
                # Large pieces: expat scans a long value anew with each piece of it.
                while piece := file.read(2**24):
                    parser.Parse(piece)
            parser.Parse(b"", True)
            self._add_edges()
        except SimnetError:
            raise
        except KeyError as error:
            raise SimnetError(
                f"an element up to line {parser.CurrentLineNumber:,} needs {error}, which the "
                "file does not give. Save the graph again."
            ) from None
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise SimnetError(f"its XML is damaged ({error}). Save the graph again.") from None
        return self.draft

    # Nearly all elements are edges and their values, which these two take without another call.
    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2] if ":" in name else name
        if not self._open and tag != self.root:
            raise SimnetError(f"it starts with <{tag}>, not <{self.root}>. Check its suffix.")
        self._open.append(attributes)
        self._text.clear()
        if tag == "edge":
            self._in_edge = True
        elif not (self._in_edge and tag == self.value_tag):
            self.start(tag, attributes)

    def _end(self, name: str) -> None:
        tag, attributes = name.rpartition(":")[2] if ":" in name else name, self._open.pop()
        if tag == "edge":
            self._in_edge = False
            self._edges.append(attributes)
            if len(self._edges) == EDGES_AT_ONCE:
                self._add_edges()
        elif self._in_edge and tag == self.value_tag:
            key = attributes.get("key") or attributes.get("for") or attributes["id"]
            self._values[key][len(self._edges)] = attributes.get("value") or "".join(self._text)
        else:
            self.end(tag, attributes, "".join(self._text))
            self._text.clear()

    def _add_edges(self) -> None:
        if edges := self._edges:
            sources, targets = ([edge[end] for edge in edges] for end in ("source", "target"))
            self.draft.add_edges(sources, targets, *self.of_edges(edges, self._values))
        self._edges.clear()
        self._values.clear()


def edge_column(texts: dict[int, str], fallback: Iterable[str | None]) -> list[str | None]:
    """A text for each edge: its own, or else its fallback."""
    return list(starmap(texts.get, enumerate(fallback)))


def _refuse_definitions(name: str, system: str | None, public: str | None, inline: int) -> None:
    # Entities can blow a tiny file up or pull in another. expat never fetches an outside DTD.
    if inline:
        raise SimnetError("its DOCTYPE defines entities, which graph files don't need. Remove it.")
