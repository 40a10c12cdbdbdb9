"""Measures what this machine can do on two threads, and so the least time for each raced job.

    ./dev exec python benchmarks/machine.py [--keys 10000000]

A bound counts only the bytes that a job must move and the cache misses that it must take.
"""

from __future__ import annotations

import argparse
import mmap
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import race

THREADS = 2


def seconds(work: Callable, repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def on_threads(work: Callable, *arrays: np.ndarray) -> None:
    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(work, *(np.array_split(array, THREADS) for array in arrays)))


def untouched(words: int) -> np.ndarray:
    memory = mmap.mmap(-1, words * 8, flags=mmap.MAP_PRIVATE)
    memory.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(memory, np.int64)


def memory_rates(keys: int) -> tuple[float, float, float]:
    """Bytes copied into fresh and into reused memory, and random reads, in a second."""
    source, target = np.arange(keys * 8), untouched(keys * 8)
    fresh = seconds(lambda: on_threads(np.copyto, target, source), repeats=1)
    reused = seconds(lambda: on_threads(np.copyto, target, source))
    places = np.random.default_rng(1).integers(len(source), size=keys)

    def gather(some: np.ndarray, out: np.ndarray) -> None:
        target.take(some, out=out, mode="wrap")

    scattered = seconds(lambda: on_threads(gather, places, source[:keys]))
    return source.nbytes / fresh, source.nbytes / reused, keys / scattered


def memory_bounds(keys: int, row_bytes: float, copies: float, misses: float) -> dict[str, float]:
    find = 3 / misses  # the index, the key, and the row to compare with
    return {
        "init": keys * (row_bytes + 16) / copies,  # the rows, and an index entry written twice
        "delta 1000 rows": 1000 * find,
        "delta 1%": keys * 0.01 * find,
        "delta 15%": keys * 0.15 * find,
        "snapshot": keys * row_bytes / copies,  # two reads cost about one copy
        "snapshot shuffled": keys * find,
        "as_of": keys * (row_bytes + 8) / copies,
        "lookup 20%": keys * 0.2 * 4 / misses,  # its version too
        "rollback a day": keys * 0.06 * 3 / misses,  # each changed key's two heads, and an end
    }


def zstd_times(rows: pa.Table) -> dict[str, float]:
    """The part of coding Parquet that no reader or writer can avoid."""
    sink = pa.BufferOutputStream()
    pq.write_table(rows, sink, compression="none", row_group_size=1 << 17)
    plain, page_bytes = sink.getvalue(), 1 << 20
    pages = [plain[i : i + page_bytes] for i in range(0, plain.size, page_bytes)]
    packed = [pa.compress(page, "zstd") for page in pages]

    def on_pages(work: Callable) -> float:
        with ThreadPoolExecutor(THREADS) as pool:
            return seconds(lambda: sum(pool.map(lambda i: work(i).size, range(len(pages)))))

    return {
        "zstd compress": on_pages(lambda i: pa.compress(pages[i], "zstd")),
        "zstd decompress": on_pages(lambda i: pa.decompress(packed[i], pages[i].size, "zstd")),
    }


def daily_bounds(
    times: dict[str, float], in_memory: dict[str, float], keys: int
) -> dict[str, float]:
    fixed = times["start the command"] + times["fsync a page"]
    read = times["zstd decompress"]
    return {
        "init": fixed + read + in_memory["init"],
        "delta 1%": fixed + read / 100 + in_memory["delta 1%"],
        "delta 1000 rows": fixed + read * 1000 / keys + in_memory["delta 1000 rows"],
        "snapshot": fixed + read + in_memory["snapshot"],
        "as_of to Parquet": fixed + in_memory["as_of"] + times["zstd compress"],
    }


def file_times(rows: pa.Table, folder: Path) -> dict[str, float]:
    def write_half(half: int) -> None:
        part = rows.slice(half * len(rows) // THREADS, len(rows) // THREADS)
        pq.write_table(part, folder / f"{half}.parquet", compression="zstd", row_group_size=1 << 17)

    def encode() -> None:
        with ThreadPoolExecutor(THREADS) as pool:
            list(pool.map(write_half, range(THREADS)))

    def decode() -> None:
        for half in range(THREADS):
            for _batch in pq.ParquetFile(folder / f"{half}.parquet").iter_batches():
                pass

    def sync() -> None:
        with (folder / "page").open("wb", buffering=0) as file:
            file.write(bytes(4096))
            os.fsync(file.fileno())

    pa.set_cpu_count(THREADS)
    times = {
        "encode Parquet": seconds(encode),
        "decode Parquet": seconds(decode),
        **zstd_times(rows),
    }
    os.sync()
    times["fsync a page"] = seconds(sync, 21)
    start = ["zipper", "--version"]
    times["start the command"] = seconds(lambda: subprocess.check_output(start), 21)
    return times


def show(title: str, times: dict[str, float]) -> None:
    print(title + ":")
    for job, taken in times.items():
        print(f"  {job:20}{taken * 1000:9.2f} ms")


def main(keys: int) -> None:
    fresh, copies, misses = memory_rates(keys)
    print(f"copy into fresh memory {fresh / 1e9:.1f} GB/s, into reused {copies / 1e9:.1f} GB/s")
    print(f"random reads {misses / 1e6:.0f} million a second")
    for shape in ("numeric", "text"):
        rows = race.Source(race.SHAPES[shape][1], keys, seed=1).rows(np.arange(keys))
        bounds = memory_bounds(keys, rows.nbytes / keys, copies, misses)
        show(f"least times, {shape}", bounds)
    with tempfile.TemporaryDirectory() as scratch:
        times = file_times(rows, Path(scratch))
    show("files, text", times)
    show("least times, by the command", daily_bounds(times, bounds, keys))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, default=10_000_000)
    main(parser.parse_args().keys)
