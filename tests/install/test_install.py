"""Each way of installing, tried outside the checkout by running a quickstart.

It needs the `system` build. Later builds use its flags, from a folder as deep in a copy of the
sources, so that ccache already has their objects.
"""

import os
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "system"
EXAMPLES = ROOT / "examples"
TOOLS = Path(sys.executable).parent
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
SOURCES = ["CMakeLists.txt", "LICENSE", "pyproject.toml", "capi", "cmake", "include", "src"]
PRINTS = {"quickstart.c": "1 added, 1 changed", "quickstart.cc": "1 changed, 1 added"}
# The locale is part of ccache's key, and Python would otherwise set one.
FOR_CCACHE = ("CCACHE_", "LANG", "LC_", "PYTHONCOERCECLOCALE")
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return tmp_path_factory.mktemp("install")


@pytest.fixture(scope="module")
def run(work):
    """Runs a command with the system's tools alone, and returns what it printed."""
    environment = {
        "HOME": os.environ["HOME"],
        "PATH": SYSTEM_PATH,
        "TMPDIR": str(work),
        "CC": shutil.which("gcc", path=SYSTEM_PATH),
        "CXX": shutil.which("g++", path=SYSTEM_PATH),
        "CMAKE_GENERATOR": "Ninja",
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_BUILD_PARALLEL_LEVEL": str(len(os.sched_getaffinity(0))),
        "CMAKE_CXX_COMPILER_LAUNCHER": str(TOOLS / "ccache"),
        **{name: value for name, value in os.environ.items() if name.startswith(FOR_CCACHE)},
        "CCACHE_BASEDIR": str(work),
    }

    def run(*command, **more):
        done = subprocess.run(
            command, cwd=work, env=environment | more, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="module")
def prefix(work, run):
    """An installation that was then moved."""
    run("cmake", "--install", BUILD, "--prefix", work / "first")
    return (work / "first").rename(work / "prefix")


@pytest.fixture(scope="module")
def repository(work, run):
    """The sources as they are now, committed or not."""
    copy = work / "repository"
    copy.mkdir()
    run("cp", "-r", *(ROOT / name for name in SOURCES), copy)
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    run(*git, "init", "--initial-branch=main")
    run(*git, "add", ".")
    run(*git, "commit", "--message=Copy")
    return copy


def build_with_cmake(run, folder, build, getting_zipper, programs, *options):
    """Builds and runs quickstarts in a project of their own."""
    lines = ["cmake_minimum_required(VERSION 4.4)", "project(user C CXX)", "enable_testing()"]
    lines += ["set(CMAKE_CXX_EXTENSIONS OFF)", getting_zipper]
    lines += ["add_compile_options(-Wno-cpp)"]  # for Debian's Abseil
    for source, target in programs.items():
        shutil.copy(EXAMPLES / source, folder)
        lines += [f"add_executable(run_{source} {source})"]
        lines += [f"target_link_libraries(run_{source} PRIVATE {target})"]
    (folder / "CMakeLists.txt").write_text("\n".join(lines))
    run("cmake", "-S", folder, "-B", build, *options)
    run("cmake", "--build", build)
    for source in programs:
        assert PRINTS[source] in run(build / f"run_{source}")


def build_with_pkg_config(run, prefix, program):
    (file,) = prefix.rglob("zipper.pc")
    flags = run("pkg-config", "--cflags", "--libs", "zipper", PKG_CONFIG_PATH=file.parent).split()
    strict = ["-std=c99", "-pedantic", "-Wall", "-Werror"]
    run("gcc", *strict, EXAMPLES / "quickstart.c", *flags, "-o", program)
    assert PRINTS["quickstart.c"] in run(program, LD_LIBRARY_PATH=file.parents[1])
    assert "[libzipper.so.0]" in run("readelf", "--dynamic", program)


BOTH = {"quickstart.c": "zipper::c", "quickstart.cc": "zipper::zipper"}


def test_find_package(run, prefix, tmp_path):
    find = "find_package(zipper 0.1 REQUIRED)"
    build_with_cmake(run, tmp_path, tmp_path / "build", find, BOTH, f"-DCMAKE_PREFIX_PATH={prefix}")


def test_the_c_component_needs_no_abseil(run, prefix, tmp_path):
    find = "find_package(zipper REQUIRED COMPONENTS c)"
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_DISABLE_FIND_PACKAGE_absl=ON"]
    build_with_cmake(
        run, tmp_path, tmp_path / "build", find, {"quickstart.c": "zipper::c"}, *options
    )


def test_pkg_config(run, prefix, tmp_path):
    build_with_pkg_config(run, prefix, tmp_path / "program")


def test_the_debian_package(run, tmp_path):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("zipper_*.deb")
    assert "libabsl" in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    build_with_pkg_config(run, tmp_path / "root" / "usr", tmp_path / "program")


def test_a_subproject_builds_no_tests_and_installs_nothing(run, repository, tmp_path):
    # FetchContent ends in add_subdirectory, so this tries both.
    fetch = f"""include(FetchContent)
        FetchContent_Declare(zipper SOURCE_DIR {repository} BINARY_DIR {repository}/build/user/z)
        FetchContent_MakeAvailable(zipper)"""
    build = repository / "build" / "user"
    build_with_cmake(run, tmp_path, build, fetch, BOTH, "-DCMAKE_COMPILE_WARNING_AS_ERROR=ON")
    assert "Total Tests: 0" in run("ctest", "--test-dir", build, "--show-only")
    run("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


@pytest.fixture(scope="module")
def built_wheel(work, run, repository):
    """What `pip install git+file://...` builds and installs."""
    options = ["--no-build-isolation", "--no-index", "--wheel-dir", work / "built"]
    # The environment's own folders would lend the build its Abseil, which is for another compiler.
    options += [
        "-Csearch.site-packages=false",
        f"-Ccmake.define.CMAKE_IGNORE_PREFIX_PATH={TOOLS.parent}",
    ]
    options += ["-Ccmake.define.CMAKE_COMPILE_WARNING_AS_ERROR=ON"]
    run(*PIP, "wheel", *options, f"git+{repository.as_uri()}")
    (wheel,) = (work / "built").glob("zipper-*-cp310-abi3-*.whl")
    return wheel


@pytest.fixture(scope="module")
def portable_wheel(work, run, built_wheel):
    repair = [TOOLS / "auditwheel", "repair", "--wheel-dir", work / "portable", built_wheel]
    run(*repair, PATH=f"{SYSTEM_PATH}:{TOOLS}")
    (wheel,) = (work / "portable").glob("zipper-*manylinux*.whl")
    return wheel


@pytest.mark.parametrize("wheel", ["built_wheel", "portable_wheel"])
def test_a_wheel_loads_before_or_after_other_arrow_libraries(run, wheel, request, tmp_path):
    venv.create(tmp_path, system_site_packages=True, symlinks=True)
    python = tmp_path / "bin" / "python"
    run(python, *PIP[1:], "install", "--no-index", request.getfixturevalue(wheel))
    others = "pyarrow.parquet, polars, duckdb"
    for imports in (f"zipper, {others}", f"{others}, zipper"):
        code = f"import {imports}; print(zipper.__file__); " + "exec(open(sys.argv[1]).read())"
        printed = run(python, "-c", "import sys; " + code, EXAMPLES / "quickstart.py")
        assert printed.startswith(str(tmp_path)) and "keys_added=1, keys_changed=1" in printed


def test_the_portable_wheel_is_typed_and_self_contained(run, portable_wheel, tmp_path):
    with zipfile.ZipFile(portable_wheel) as wheel:
        wheel.extractall(tmp_path)
    assert (tmp_path / "zipper" / "py.typed").exists()
    assert (tmp_path / "zipper" / "_native.pyi").exists()
    loaded = run("ldd", tmp_path / "zipper" / "_native.abi3.so").splitlines()
    outside = {
        line.split(".")[0].strip() for line in loaded if "=>" in line and str(tmp_path) not in line
    }
    assert outside <= {"libc", "libdl", "libm", "libgcc_s", "libstdc++"}
