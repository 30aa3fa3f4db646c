"""Files that are damaged, too large, or from a later version."""

import io
import json
import tracemalloc
import zipfile
from types import SimpleNamespace

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import simnet as sn
from tests.saved.equality import assert_same


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    network = sn.build_network([[1], [2], [30], [40]], list("aabb"), sparsifier="knn:1")
    sn.save(network, path := tmp_path_factory.mktemp("saved") / "a.simnet", [0, 0, 1, 1])
    return path


@pytest.fixture
def changed(whole, tmp_path):
    """Load the file after a change to its manifest or to some members."""

    def load(change=lambda manifest: None, **replaced):
        with zipfile.ZipFile(whole) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        change(manifest := json.loads(members["simnet.json"]))
        members["simnet.json"] = json.dumps(manifest)
        for ending, content in replaced.items():
            (name,) = [name for name in members if name.rpartition(".")[0].endswith(ending)]
            members[name] = content
        with zipfile.ZipFile(tmp_path / "b.simnet", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                if content is not None:
                    archive.writestr(name, content)
        return sn.load(tmp_path / "b.simnet")

    return load


def parquet(**columns):
    pq.write_table(pa.table(columns), file := io.BytesIO(), store_schema=False)
    return file.getvalue()


def test_a_later_version_says_to_upgrade(changed):
    with pytest.raises(sn.SimnetError, match=r"format version 2, from simnet 9\.1.*Upgrade"):
        changed(lambda manifest: manifest.update(version=2, written_by="9.1", result=None))


def test_an_unknown_field_is_passed_over_and_an_absent_one_takes_its_default(changed, whole):
    def change(manifest):
        manifest["result"]["novelty"] = {"$": "of a later release"}
        del manifest["result"]["recall"]

    assert_same(changed(change), sn.load(whole))


def test_a_cut_or_a_changed_byte_is_noticed_or_harmless(whole, tmp_path):
    data, wanted, refused = whole.read_bytes(), sn.load(whole), []
    for at in range(0, len(data), 61):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 16]) + data[at + 1 :]):
            (tmp_path / "b.simnet").write_bytes(damaged)
            try:
                assert_same(sn.load(tmp_path / "b.simnet"), wanted)
            except sn.SimnetError as error:
                refused.append(str(error))
    assert len(refused) > 1.5 * len(data) / 61
    assert all("damaged" in message for message in refused)


@pytest.mark.parametrize(
    "members",
    [
        {"edges": None},
        {"simnet": None},
        {"simnet": "[" * 100_000},
        {"simnet": '{"format": "other", "version": 1}'},
        {"edges": b"PAR1"},
        {"edges": parquet(source=[0], target=[4], weight=[1.0])},
        {"edges": parquet(source=[-1], target=[1], weight=[1.0])},
        {"edges": parquet(source=[1], target=[0], weight=[1.0])},
        {"edges": parquet(source=[0], target=[1], weight=[np.nan])},
        {"edges": parquet(source=[0.5], target=[1], weight=[1.0])},
        {"membership": parquet(value=[0, 0, 1, 10**12])},
        {"ids": parquet(value=[0, 1, 2])},
        {"ids": parquet(value=[0, 1, 2, 2])},
        {"ids": parquet(value=[[0], [1], [2], [3]])},
    ],
    ids=lambda members: next(iter(members)),
)
def test_a_wrong_member(changed, members):
    with pytest.raises(sn.SimnetError, match=r"damaged or cut short.*save the result again"):
        changed(**members)


@pytest.mark.parametrize(
    "fields",
    [
        {"$": "os.getcwd"},
        {"methods": {"$": "pathlib.Path", "text": "a"}},
        {"methods": 3},
        {"source": None},
        {"ids": {"$": "array", "file": "network/ids.parquet", "shape": [2, 2], "type": "int64"}},
        {"ids": {"$": "array", "file": "network/ids.parquet", "shape": [4], "type": "Sparse"}},
        {"ids": {"$": "array", "file": "../a.simnet", "shape": [4], "type": "int64"}},
    ],
)
def test_a_manifest_can_name_nothing_outside_the_format(changed, fields):
    with pytest.raises(sn.SimnetError, match="damaged"):
        changed(lambda manifest: manifest["result"].update(fields))


@pytest.mark.parametrize(
    "members",
    [
        lambda: {"simnet": b" " * 2**22},
        lambda: {"ids": parquet(value=pa.nulls(5_000_000))},
        lambda: {
            "labels": parquet(value=pa.DictionaryArray.from_arrays([0] * 10**4, ["a" * 10**4]))
        },
    ],
)
def test_a_member_too_large_for_memory_is_refused_unread(changed, monkeypatch, members):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=10**8))
    with pytest.raises(sn.SimnetError, match=r"its part .* needs 0\.\d+ GB of memory"):
        changed(**members())


def test_a_member_larger_than_it_says_is_not_unpacked(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.simnet", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("simnet.json", b" " * 2**24, compresslevel=1)
        archive.getinfo("simnet.json").file_size = 10
    tracemalloc.start()
    with pytest.raises(sn.SimnetError, match="damaged"):
        sn.load(tmp_path / "a.simnet")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**22


def test_a_normalization_that_has_changed_since_is_pointed_out(changed, caplog):
    loaded = changed(lambda manifest: manifest["result"]["origin"].update(normalization="rank"))
    assert caplog.messages == []
    sn.assign(loaded, loaded.partition, [[35]])
    assert "rank now gives the saved table other values" in caplog.text
