"""One way to make a call, through each of zipper's interfaces.

Options have their names in the C API. `prepare` does what is not part of a job, and returns the
rest, which gives a read's rows.
"""

from __future__ import annotations

import ctypes
import functools
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

import zipper

READS = {"as_of", "history", "changes", "lookup"}
POSITIONAL = ["time", "a", "b", "to"]
GROUP = "fast"


def command(*arguments) -> None:
    done = subprocess.run(["zipper", *map(str, arguments), "--threads", "2"], capture_output=True)
    assert done.returncode == 0, done.stderr


@functools.cache
def built(path: str) -> ctypes.CDLL:
    """A library of the build that the command comes from."""
    return ctypes.CDLL(Path(shutil.which("zipper")).parents[1] / path)


def new_stream() -> ctypes.Array:
    return (ctypes.c_void_p * 5)()


def exported(rows: pa.Table | None) -> ctypes.Array | None:
    if rows is None:
        return None
    stream = new_stream()
    rows.to_reader()._export_to_c(ctypes.addressof(stream))
    return stream


def imported(stream: ctypes.Array) -> pa.Table:
    return pa.RecordBatchReader._import_from_c(ctypes.addressof(stream)).read_all()


class Library:
    """A table in this process. With a path, it is opened and closed for each call."""

    def __init__(self, path: Path | None, schema: pa.Schema, key: list[str], grouped=None) -> None:
        self.path = path
        self.create(schema, key, grouped)
        if path:
            self.close()

    def prepare(self, verb: str, rows: pa.Table | None = None, **options) -> Callable:
        def work() -> pa.Table | None:
            if self.path:
                self.open()
            result = self.call(verb, rows, options)
            if self.path:
                self.close()
            return result

        return work

    def history(self) -> pa.Table:
        return self.prepare("history")()


class Python(Library):
    def create(self, schema: pa.Schema, key: list[str], grouped: str | None) -> None:
        groups = {GROUP: [grouped]} if grouped else None
        self.table = zipper.Table(schema, key, groups=groups, path=self.path, threads=2)

    def open(self) -> None:
        self.table = zipper.open(self.path, threads=2)

    def close(self) -> None:
        self.table.close()

    def call(self, verb: str, rows: pa.Table | None, options: dict) -> pa.Table | None:
        args = [options[name] for name in POSITIONAL if name in options]
        named = {name: value for name, value in options.items() if name not in POSITIONAL}
        result = getattr(self.table, verb)(*[rows] * (rows is not None), *args, **named)
        return pa.table(result) if verb in READS else None


class C(Library):
    @staticmethod
    def run(function: str, *args) -> None:
        library, error = built("capi/libzipper.so"), ctypes.c_void_p()
        library.zipper_error_message.restype = ctypes.c_char_p
        words = [arg.encode() if isinstance(arg, str) else arg for arg in args]
        status = getattr(library, "zipper_" + function)(*words, ctypes.byref(error))
        assert status == 0, library.zipper_error_message(error)

    @staticmethod
    def free(kind: str, handle: ctypes.c_void_p) -> None:
        getattr(built("capi/libzipper.so"), f"zipper_{kind}_free")(handle)

    def options(self, **values) -> ctypes.c_void_p:
        options = ctypes.c_void_p()
        self.run("options_create", ctypes.byref(options))
        for name, value in values.items():
            if isinstance(value, pa.Table):
                self.run("options_set_stream", options, name, exported(value))
            elif isinstance(value, bool):
                self.run("options_set_bool", options, name, value)
            elif isinstance(value, int):
                self.run("options_set_int64", options, name, ctypes.c_int64(value))
            elif value is not None:
                self.run("options_set_string", options, name, str(value))
        return options

    def create(self, schema: pa.Schema, key: list[str], grouped: str | None) -> None:
        options, self.table = self.options(path=self.path, threads=2), ctypes.c_void_p()
        for name in key:
            self.run("options_append", options, "key", name)
        if grouped:
            self.run("options_add_pair", options, "groups", GROUP, grouped)
        columns = (ctypes.c_void_p * 9)()
        schema._export_to_c(ctypes.addressof(columns))
        self.run("table_create", columns, options, ctypes.byref(self.table))
        pa.Schema._import_from_c(ctypes.addressof(columns))  # which releases it
        self.free("options", options)

    def open(self) -> None:
        options = self.options(threads=2)
        self.run("table_open", str(self.path), options, ctypes.byref(self.table))
        self.free("options", options)

    def close(self) -> None:
        self.free("table", self.table)
        self.table = ctypes.c_void_p()

    def call(self, verb: str, rows: pa.Table | None, options: dict) -> pa.Table | None:
        handle, result = self.options(**options), ctypes.c_void_p()
        inputs = [] if rows is None else [exported(rows)]
        outputs = [ctypes.byref(result)] if verb in READS else [] if verb == "verify" else [None]
        self.run("table_" + verb, self.table, *inputs, handle, *outputs)
        self.free("options", handle)
        if verb not in READS:
            return None
        self.run("result_export", result, stream := new_stream())
        self.free("result", result)
        return imported(stream)


class Cpp(Library):
    """Through native/cpp_calls.cc."""

    def create(self, schema: pa.Schema, key: list[str], grouped: str | None) -> None:
        options = {"key": ",".join(key), "groups": grouped or "", "path": self.path or ""}
        self.call("create", schema.empty_table(), options)

    def open(self) -> None:
        self.call("open", None, {"path": self.path})

    def close(self) -> None:
        self.call("close", None, {})

    def call(self, verb: str, rows: pa.Table | None, options: dict) -> pa.Table | None:
        function = built("bin/bench_cpp_calls.so").bench_call
        function.restype = ctypes.c_char_p
        words = [
            str(word).encode() for pair in options.items() if pair[0] != "keys" for word in pair
        ]
        out = new_stream() if verb in READS else None
        failure = function(
            verb.encode(),
            (ctypes.c_char_p * (len(words) + 1))(*words),
            exported(options.get("keys", rows)),
            out,
        )
        assert failure is None, failure
        return None if out is None else imported(out)


class Command:
    """It reads Parquet, and writes a read's rows to an Arrow file."""

    def __init__(self, path: Path, _schema: pa.Schema, key: list[str], grouped=None) -> None:
        self.path, self.result = path, path.with_name("result.arrow")
        self.definition = ["--key", ",".join(key)] + ["--group", f"{GROUP}={grouped}"] * bool(
            grouped
        )

    def prepare(self, verb: str, rows: pa.Table | None = None, **options) -> Callable:
        words = [verb.replace("_", "-"), self.path] + (
            [] if rows is None else [self.word_for(rows)]
        )
        for name, value in options.items():
            words += ["--" + name.replace("_", "-")] * (name not in POSITIONAL)
            words += [self.word_for(value)] * (value is not True)
        words += self.definition * (verb in ("init", "adopt"))
        words += ["-o", self.result] * (verb in READS)
        self.result.unlink(missing_ok=True)
        return lambda: command(*words)

    def word_for(self, value):
        if not isinstance(value, pa.Table):
            return value
        file = self.path.with_name("input.parquet")
        pq.write_table(value, file, compression="zstd", row_group_size=1 << 17)
        return file

    def history(self) -> pa.Table:
        self.prepare("history")()
        return pa.ipc.open_file(self.result).read_all()

    def close(self) -> None:
        pass
