"""A stored table sifts a large snapshot as it streams by, and must agree with one in memory."""

import datetime as dt

import numpy as np
import pyarrow as pa
import pytest

import zipper

KEYS = 150_000  # with their text, more than one chunk of a sieve
AMPLE = 512 << 20  # the least memory limit under which a sieve works
SCHEMA = pa.schema({"id": pa.int64(), "name": pa.string(), "tier": pa.int32(), "bio": pa.string()})
BIOS = pa.array([f"{i:0100}" for i in range(7)])


def day(number):
    return dt.date(2024, 1, number)


def rows(ids, revision=0):
    """Every twentieth key changes with the revision. The tiers are wider than the table's."""
    ids = np.asarray(ids)
    tiers = ids % 5 + revision * (ids % 20 == 0)
    table = pa.table(
        {
            "id": ids,
            "name": pa.array(ids * 31).cast(pa.string()),
            "tier": pa.array(tiers, mask=ids % 11 == 0),
            "bio": BIOS.take(ids % 7),
        }
    )
    return pa.Table.from_batches(table.to_batches(10_000))


def with_value(table, row, column, value):
    values = table[column].to_pylist()
    values[row] = value
    position = table.column_names.index(column)
    return table.set_column(position, column, pa.array(values, table[column].type))


class Twins:
    def __init__(self, path, memory_limit=None, **options):
        self.memory = zipper.Table(SCHEMA, ["id"], **options)
        self.stored = zipper.Table(SCHEMA, ["id"], path=path, memory_limit=memory_limit, **options)

    def call(self, verb, *args, **options):
        wanted, got = (getattr(t, verb)(*args, **options) for t in (self.memory, self.stored))
        assert repr(got) == repr(wanted)
        return got

    def refuse(self, verb, *args, **options):
        messages = []
        for table in (self.memory, self.stored):
            with pytest.raises(zipper.Error) as caught:
                getattr(table, verb)(*args, **options)
            messages.append(str(caught.value))
        assert messages[0] == messages[1]
        return messages[0]

    def check(self):
        order = [("id", "ascending"), ("start_date", "ascending")]
        wanted, got = (pa.table(t.history()).sort_by(order) for t in (self.memory, self.stored))
        assert got.equals(wanted)
        self.stored.verify()


@pytest.fixture
def twins(tmp_path):
    return Twins(tmp_path / "t.zt")


@pytest.fixture
def loaded(twins):
    twins.call("init", rows(np.arange(KEYS) * 2), at=day(1))
    return twins


def arranged(order):
    random = np.random.default_rng(1)
    kept = np.arange(KEYS) * 2
    kept = kept[(kept % 202 != 0) & ((kept < 5000) | (kept > 9000))]
    ids = np.append(kept, np.arange(1, 2 * KEYS, 300))
    if order == "sorted":
        ids.sort()
    elif order == "shuffled":
        random.shuffle(ids)
    elif order == "shuffled late":
        random.shuffle(ids[KEYS // 2 :])
    return ids


@pytest.mark.parametrize("order", ["appended", "sorted", "shuffled", "shuffled late"])
def test_a_snapshot_in_any_order(loaded, order):
    report = loaded.call("merge", rows(arranged(order), 1), at=day(2), snapshot=True)
    assert report.keys_added == 1000 and report.keys_removed > 0 and report.keys_changed > 0
    loaded.check()
    loaded.call("undo")
    loaded.check()


def test_groups_and_a_time_of_day(tmp_path):
    twins = Twins(tmp_path / "t.zt", groups={"fast": ["tier"]})
    twins.call("init", rows(np.arange(KEYS) * 2), at=dt.datetime(2024, 1, 1, 9))
    twins.call("merge", rows(arranged("sorted"), 1), at=day(2), snapshot=True)
    twins.check()


def test_later_deltas_and_repairs_keep_their_say(loaded):
    loaded.call("merge", rows(np.arange(0, 4000, 20), 2), at=day(3))
    loaded.call("merge", rows(np.arange(20_000, 24_000, 2), 0), at=day(5))
    loaded.call("repair", rows(np.arange(30_000, 31_000, 20), 3), start=day(2), end=day(4))
    loaded.call("merge", rows(np.arange(KEYS) * 2), at=day(3), snapshot=True)
    loaded.check()


@pytest.mark.parametrize("repeated", [4, 20], ids=["unchanged", "changed"])
def test_a_key_that_comes_twice_is_one_row(twins, repeated):
    ids = np.append(np.arange(KEYS) * 2, repeated)
    assert twins.call("init", rows(ids), at=day(1)).duplicates == 1
    assert twins.call("merge", rows(ids, 1), at=day(2), snapshot=True).duplicates == 1
    twins.check()


@pytest.mark.parametrize("row", [2, KEYS], ids=["first", "second"])
def test_rows_of_one_key_that_differ_are_refused(twins, row):
    ids = np.append(np.arange(KEYS) * 2, 4)
    bad = with_value(rows(ids), row, "name", "other")
    assert "other values" in twins.refuse("init", bad, at=day(1))
    twins.call("init", rows(ids), at=day(1))
    assert "other values" in twins.refuse("merge", bad, at=day(2), snapshot=True)
    twins.check()


def test_bad_rows_in_several_chunks_are_cited_together(twins, tmp_path):
    good = rows(np.arange(KEYS))
    wide = with_value(with_value(good, 7, "tier", 1 << 40), KEYS - 1, "tier", 1 << 41)
    assert "2 rows" in twins.refuse("init", wide, at=day(1))
    assert not list((tmp_path / "t.zt").glob("*.data"))
    twins.call("init", good, at=day(1))
    keyless = with_value(wide, KEYS - 2, "id", None)
    assert "a null key" in twins.refuse("merge", keyless, at=day(2), snapshot=True)
    twins.check()


def test_guards_count_the_settled_rows(loaded):
    few_changed = rows(np.arange(KEYS) * 2, 1)
    loaded.refuse("merge", few_changed, at=day(2), snapshot=True, max_changed=0.05)
    loaded.call("merge", few_changed, at=day(2), snapshot=True, max_changed=0.2, dry_run=True)
    loaded.check()


def test_a_retry_is_known_by_all_its_rows(loaded):
    snapshot = rows(np.arange(KEYS) * 2, 1)
    first = loaded.stored.merge(snapshot, at=day(2), snapshot=True, batch_id="x")
    assert (
        loaded.stored.merge(snapshot, at=day(2), snapshot=True, batch_id="x").commit == first.commit
    )
    with pytest.raises(zipper.Error, match="belongs to an earlier"):
        loaded.stored.merge(snapshot[1:], at=day(2), snapshot=True, batch_id="x")


def test_rows_that_outgrow_one_bucket(tmp_path):
    first = Twins(tmp_path / "a.zt", memory_limit=AMPLE)
    first.call("init", rows(np.arange(4 * KEYS)), at=day(1))
    first.check()
    grown = Twins(tmp_path / "b.zt", memory_limit=AMPLE)
    grown.call("init", rows(np.arange(KEYS)), at=day(1))
    assert grown.stored.stats().buckets == 1
    grown.call("merge", rows(np.arange(8 * KEYS), 1), at=day(2), snapshot=True)
    grown.check()
    assert first.stored.stats().buckets > 1 and grown.stored.stats().buckets > 1


def with_long_bios(table, count, length):
    bios = pa.concat_arrays([pa.repeat("x" * length, count), pa.repeat("", len(table) - count)])
    return table.set_column(3, "bio", bios)


@pytest.mark.parametrize("batch_rows", [20, None])
def test_skewed_text_fits_a_tight_limit(tmp_path, batch_rows):
    twins = Twins(tmp_path / "t.zt", memory_limit=64 << 20, threads=2)
    skewed = with_long_bios(rows(np.arange(40_000)).combine_chunks(), 2000, 20_000)
    if batch_rows is None:
        twins.call("init", rows(np.arange(40_000)), at=day(1))
    twins.call(
        "merge", pa.Table.from_batches(skewed.to_batches(batch_rows)), at=day(2), snapshot=True
    )
    twins.check()


def test_a_stretch_that_is_too_large_to_load_is_passed_over(tmp_path):
    twins = Twins(tmp_path / "t.zt", memory_limit=AMPLE, threads=8)
    twins.call("init", with_long_bios(rows(np.arange(KEYS)), 2000, 10_000), at=day(1))
    assert twins.stored.stats().buckets == 1
    twins.call("merge", rows(np.arange(KEYS)), at=day(2), snapshot=True)
    twins.check()


def test_a_shuffled_snapshot_before_many_deltas_fits_a_tight_limit(tmp_path):
    twins, ids = Twins(tmp_path / "t.zt", memory_limit=64 << 20, threads=2), np.arange(40_000)
    twins.call("init", rows(ids), at=day(1))
    for number in range(3, 25):
        twins.call("merge", rows(ids, number), at=day(number))
    twins.call("merge", rows(np.random.default_rng(1).permutation(ids)), at=day(2), snapshot=True)
    twins.check()
