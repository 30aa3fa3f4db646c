"""A streaming walk through an XML graph file."""

from abc import ABC, abstractmethod
from pathlib import Path
from xml.parsers import expat

from simnet.core.errors import SimnetError
from simnet.export.draft import Draft


class XmlReader(ABC):
    """Fills a Draft from the elements of one format, whichever namespace its version uses."""

    root: str

    def __init__(self) -> None:
        self.draft = Draft()
        self._open: list[tuple[str, dict[str, str]]] = []
        self._text: list[str] = []

    @abstractmethod
    def start(self, tag: str, attributes: dict[str, str]) -> None:
        """Take an element as it opens."""

    @abstractmethod
    def end(self, tag: str, attributes: dict[str, str], text: str) -> None:
        """Take an element as it closes, with its text."""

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
        except SimnetError:
            raise
        except KeyError as error:
            raise SimnetError(
                f"line {parser.CurrentLineNumber:,} needs {error}, which the file does not give. "
                "Save the graph again."
            ) from None
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise SimnetError(f"its XML is damaged ({error}). Save the graph again.") from None
        return self.draft

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if not self._open and tag != self.root:
            raise SimnetError(f"it starts with <{tag}>, not <{self.root}>. Check its suffix.")
        self._open.append((tag, attributes))
        self._text.clear()
        self.start(tag, attributes)

    def _end(self, _: str) -> None:
        self.end(*self._open.pop(), "".join(self._text))
        self._text.clear()


def _refuse_definitions(name: str, system: str | None, public: str | None, inline: int) -> None:
    # Entities can blow a tiny file up or pull in another. expat never fetches an outside DTD.
    if inline:
        raise SimnetError("its DOCTYPE defines entities, which graph files don't need. Remove it.")
