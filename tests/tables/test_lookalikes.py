"""Rows of data that look like headers or totals, and headers that look like data."""

import pandas as pd
import pytest

from simnet import SimnetError

ROWS = "wt,0.1,0.2,0.5\nm1,0.1,0.15,0.3\nm2,0.1,0.3,0.6\n"


@pytest.mark.parametrize("name", ["Max", "SD", "SE", "N"])
def test_an_entity_with_typical_values_is_no_summary(read, name):
    text = f"name,q1,q2,q3\nAnn,1,2,3\nBob,3,3,3\nCy,5,4,4\n{name},3,3,3\nZoe,2,3,1\nTim,4,3,5\n"
    assert len(read(text)) == 6


def test_statistics_under_a_groups_mean_are_summaries(read):
    text = "name,a,b\nAnn,1,2\nBob,3,6\nMean,2,4\nMax,3,6\nZoe,2,3\nTim,4,9\n"
    assert list(read(text).ids) == ["Ann", "Bob", "Zoe", "Tim"]


def test_the_rows_of_pandas_describe_are_summaries(read):
    frame = pd.DataFrame({"a": [1.5, 4, 2, 8, 3], "b": [7, 1, 1.25, 9, 2]})
    assert len(read(pd.concat([frame, frame.describe()]).to_csv())) == 5


def test_an_entity_just_above_the_total_is_kept(read):
    assert len(read("name,a,b\nAnn,1.5,2\nBob,3,7\nMax,9,1\nTotal,13.5,10\n")) == 3


def test_metadata_of_one_column_under_an_empty_corner(read, tmp_path):
    (file := tmp_path / "diets.csv").write_text(",diet\n8,fat\n5,lean\n")
    assert list(read("id,a\n5,1.5\n8,3\n", "diet", metadata=file).labels) == ["lean", "fat"]


def test_a_last_row_of_rare_species_is_no_total(read):
    assert len(read("site,a,b,c\ns1,1,0,4\ns2,0,1,3\ns3,0,0,7\ns4,0,0,2\ns5,1,1,0\n")) == 5


@pytest.mark.parametrize(
    "names", ["0h,2h,8h", "400 nm,410 nm,450 nm", "25%,50%,75%", "1990,2000,2010"]
)
def test_amounts_as_column_names(read, names):
    table = read(f"strain,{names}\n{ROWS}")
    assert (table.features, len(table)) == (names.split(","), 3)
    assert "line 1 as column names" in table.remarks[0]


@pytest.mark.parametrize("names", ["0,6,24", "0.1,1,10", "4479,11,230"])
def test_bare_numbers_after_a_word_never_become_an_entity_silently(read, names):
    with pytest.raises(SimnetError, match="header=1 or header='none'"):
        read(f"strain,{names}\n{ROWS}")
    assert len(read(f"m0,{names}\n{ROWS}")) == 4


def test_a_first_row_under_the_detection_limit_is_no_header(read):
    with pytest.raises(SimnetError, match=r"Column 'a'.*line 2 has '<1'"):
        read("name,a,b\nblank,<1,<2\nBob,1,2\nCy,4,5\nDi,2,2\n")


def test_a_survey_export_with_three_rows_of_headings(read):
    codes = ",".join(f'"{{""ImportId"":""QID{at}""}}"' for at in (1, 2))
    assert read(f"Q1,Q2\nHow happy?,How tired?\n{codes}\n1,2\n4,5\n").features == ["Q1", "Q2"]


FILMS = "film,minutes,score\nAlien,117,8.5\nBrazil,132,7.8\nHeat,170,8.3\n"


def test_a_last_row_that_only_starts_with_total_stays_unless_it_outgrows_the_rest(read):
    assert list(read(f"{FILMS}Total Recall,113,7.5\n").ids)[-1] == "Total Recall"
    assert len(read(f"{FILMS}Total with extras,500,\n")) == 3


def test_a_last_entity_may_be_the_only_one_rated_average(read):
    text = "name,a,b,rating\nAnn,1,2,good\nBob,3,7,poor\nCy,9,1,good\nDi,8,8,average\n"
    assert list(read(text, "rating").labels) == ["good", "poor", "good", "average"]


def test_na_is_a_category_only_among_codes_like_it(read):
    text = "a,region\n1.5,{}\n2.5,NA\n3.5,{}\n"
    table = read(text.format("EU", "AS"), "region")
    assert list(table.labels) == ["EU", "NA", "AS"]
    assert "'NA' counts as a category" in table.remarks[0]
    assert list(read(text.format("EU", "AS"), "region", gaps="NA").labels) == ["EU", None, "AS"]
    assert list(read(text.format("east", "west"), "region").labels) == ["east", None, "west"]
