from importlib.util import find_spec
from pathlib import Path

import pytest

from simnet.cli import terminal

READERS = ["inspect", "build", "compare", "discover"]


def contents():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


@pytest.mark.parametrize("command", READERS[1:])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--normalization spm", "Did you mean 'spn'?"),
        ("--similarity coincidence:d=-1", "d must be"),
        ("--sparsifier knn:15;mst", "k must be"),
        ("--layout spring", "Unknown layout"),
        ("--missing mean", "Did you mean 'median'?"),
        ("--search fast", "Unknown search"),
        ("--device gpu", "Unknown device"),
        ("--seed -1", "seed must be"),
        ("--search approximate --device cuda", "leave the search exact"),
        ("-o out.txt", ".gexf"),
        ("-o absent/out.gexf", "does not exist"),
        ("-o out.edges.csv -o ./out.nodes.csv", "Two outputs"),
        ("-o ./wine.csv", "replace the input"),
        ("--metadata more.nodes.csv -o more.edges.csv", "replace the input"),
    ],
)
def test_options_are_checked_before_the_file_is_read(simnet, command, options, message):
    Path("more.nodes.csv").write_text("id,site\n0,a\n")
    before = contents()
    done = simnet(f"{command} wine.csv -o fine.gexf {options}")
    assert message in done.refusal
    assert len(done.err.splitlines()) == 1
    assert contents() == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("build wine.csv --communities lieden", "Did you mean 'leiden'?"),
        ("build wine.csv --layout none -o w.png", "needs a layout"),
        ("build wine.csv --recall 2", "recall must be"),
        ("build absent.csv --nodes feature", "Did you mean 'features'?"),
        ("discover wine.csv -o w.html --layout none", "a report needs a layout"),
        ("build wine.csv --group mouse", "Unknown column 'mouse'"),
        ("compare wine.csv --label cultivar --within site", "Unknown column 'site'"),
        ("inspect wine.csv -o wine.csv", "replace the input"),
        ("inspect wine.csv -o w.edges.csv", "cannot write"),
        ("methods kmm", "Unknown method"),
        ("demo -o wine.csv", "Cannot make the folder"),
        ("demo --seed -1", "seed must be"),
    ],
)
def test_other_refusals(simnet, words, message):
    assert message in simnet(words).refusal
    assert [file.name for file in Path().iterdir()] == ["wine.csv"]


@pytest.mark.parametrize("command", READERS[1:])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "no file"),
        ("a,kind\nx,u\ny,v\n", "numeric"),
        ("a,b,sort\n1,2,u\n3,4,v\n", "Unknown column 'kind'"),
        ("a,b,kind\n1,inf,u\n3,4,v\n", "nfinit"),
        ("a,b,kind\n1.5,2.5,u\n", "two"),
    ],
)
def test_a_bad_table_leaves_an_earlier_output_as_it_was(simnet, command, text, message):
    if text is not None:
        Path("t.csv").write_text(text)
    Path("out.gexf").write_text("earlier")
    before = contents()
    assert message in simnet(f"{command} t.csv --label kind -o out.gexf").refusal
    assert contents() == before


@pytest.mark.parametrize("words", ["bild", "build", "build wine.csv --sed 1", "demo --seed x"])
def test_wrong_usage_exits_with_2(simnet, words):
    done = simnet(words)
    assert (done.status, done.out) == (2, "")
    assert "Usage" in done.err


@pytest.mark.parametrize("command", READERS)
@pytest.mark.parametrize("form", ["", "--json"])
def test_users_text_stays_text(simnet, command, form):
    awkward = "[/bold]\x1b]0;title\x07\x9b2J\u202e"
    rows = [f"{n % 7 + 9 * (n % 2)}.5,{n % 3}.5,{awkward}{n % 2},r{awkward}{n}" for n in range(40)]
    name = "t[red]\x1b[2J.csv"
    Path(name).write_text("\n".join([f"a{awkward},b,kind,name", *rows]), encoding="utf-8")
    done = simnet(f"{command} --label kind --id name {form}", name)
    assert (done.out + done.err).replace("\n", "").isprintable()
    assert r"t[red]\x1b[2J.csv" in done.err
    if form:
        assert done.json["table"]["features"][0] == f"a{awkward}"
    else:
        assert r"[/bold]\x1b]0;title" in done.prose
    refused = simnet(f"{command} --label", awkward, name)
    assert "[/bold]" in refused.refusal
    assert refused.refusal.isprintable()


@pytest.mark.parametrize(
    "words", ["discover --jobs 0", "build --max-edges 0", "compare --permutations 18"]
)
def test_a_number_out_of_range_is_refused_by_its_options_name(simnet, words):
    done = simnet(f"{words} absent.csv")
    assert done.status == 2
    assert f"'{words.split()[1]}'" in done.err
    assert "absent.csv" not in done.err


@pytest.mark.skipif(find_spec("numba_cuda_mlir") is not None, reason="the extra is installed")
@pytest.mark.parametrize("command", READERS[1:])
def test_a_gpu_without_its_extra_is_refused_before_the_file_is_read(simnet, command):
    assert "simnet-graphs[cuda]" in simnet(f"{command} absent.csv --device cuda").refusal


@pytest.mark.parametrize(
    ("both", "option"),
    [
        ("id= (--id)", "--id"),
        ("transpose=True (--transpose)", "--transpose"),
        ("gaps=-999 (--gaps)", "--gaps -999"),
        ("header=2 or header='none' (--header)", "--header 2 or --header 'none'"),
    ],
)
def test_advice_is_spelled_for_the_command_line(capsys, both, option):
    terminal.error(f"Say {both}.")
    assert capsys.readouterr().err == f"Error: Say {option}.\n"
