"""Fonts for the letters that matplotlib's own font lacks, such as Chinese, Japanese and Korean."""

import logging
from contextlib import suppress
from functools import cache

from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, findSystemFonts, fontManager, get_font
from matplotlib.text import Text

from simnet.core.errors import listing


def choose_fonts(figure: Figure) -> None:
    """Give users' text the installed fonts that it needs. Letters that none has become �."""
    texts = [one for one in figure.findobj(Text) if not one.get_text().isascii()]
    lacking = {text: _lacking(text) for text in texts if not text.get_parse_math()}
    if not (wanted := frozenset().union(*lacking.values())):
        return
    families, lost = _covering(wanted)
    stand_ins = dict.fromkeys(map(ord, lost), "\ufffd")
    for text in filter(lacking.get, lacking):
        text.set(fontfamily=[*text.get_fontfamily(), *families])
        text.set_text(text.get_text().translate(stand_ins))
    if not lost:
        return
    # An axis writes its labels anew each time that it is drawn.
    for axis in (axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)):
        if any(lacking.get(tick.label1) or lacking.get(tick.label2) for tick in axis.majorTicks):
            axis.set_ticklabels(
                [one.get_text().translate(stand_ins) for one in axis.get_ticklabels()]
            )
    logging.getLogger("simnet").warning(
        "No installed font has %s, so the picture shows \ufffd instead. Install one that has, "
        "such as Noto Sans CJK for Chinese, Japanese and Korean.",
        listing(sorted(lost), 5),
    )


def _lacking(text: Text) -> set[str]:
    letters = set(text.get_text()) - {"\n"}
    for family in text.get_fontfamily():
        font = text.get_fontproperties().copy()
        font.set_family(family)
        letters -= _letters(findfont(font))
    return letters


@cache
def _letters(path: str) -> frozenset[str]:
    return frozenset(map(chr, get_font(path).get_charmap()))


def _covering(letters: frozenset[str]) -> tuple[list[str], frozenset[str]]:
    """Choose families that have these letters, sans-serif first; also return those left over."""
    families: list[str] = []
    for family, path in _installed().items():
        if letters and (
            found := {one for one in letters if get_font(path).get_char_index(ord(one))}
        ):
            families, letters = [*families, family], letters - found
    return families, letters


@cache
def _installed() -> dict[str, str]:
    # matplotlib lists the fonts once, and never sees those installed afterwards.
    for path in sorted(set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}):
        # It refuses fonts of bitmaps, such as coloured emoji.
        with suppress(RuntimeError):
            fontManager.addfont(path)
    fonts = [
        font
        for font in fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400) and "Last" not in font.name
    ]
    fonts.sort(key=lambda font: ("Sans" not in font.name, "Mono" in font.name, font.name))
    return {font.name: font.fname for font in fonts}
