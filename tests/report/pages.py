"""Ways to read a report from its file."""

from lxml import html

from simnet.report import write_report


def parsed(path):
    return html.fromstring(path.read_text(encoding="utf-8"))


def written(result, tmp_path, **options):
    write_report(result, tmp_path / "report.html", **options)
    return parsed(tmp_path / "report.html")


def rows(table):
    return [[" ".join(c.text_content().split()) for c in row] for row in table.findall("tbody/tr")]
