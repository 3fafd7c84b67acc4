"""The layers, the public API, and what a wheel holds."""

import ast
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import EXAMPLES, ROOT

import logicmatch

# A module may import from its own layer and those above it in this list.
LAYERS = [
    "errors limits collector dims graph terms schema spelling files folders edits",
    "patterns readers",
    "logic shapes",
    "match matching loading records hints encoding own_rules writers",
    "explaining transform pictures dpl grappler",
    "batch testing",
    "cli __init__ __main__",
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer.split()}
SOURCES = [
    *(ROOT / "logicmatch").glob("*.py"),
    *(path for part in (ROOT / "logicmatch").iterdir() for path in part.glob("**/*.py")),
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] == "logicmatch":
            yield from (f"{node.module}.{alias.name}".split(".")[1] for alias in node.names)


def layer(path):
    return path.relative_to(ROOT / "logicmatch").parts[0].removesuffix(".py")


def test_imports_point_one_way():
    assert len(SOURCES) > 100
    assert not [
        (str(path), name) for path in SOURCES for name in imports(path) if DEPTH[name] > DEPTH[layer(path)]
    ]


def test_only_the_edges_know_the_formats():
    inner = [
        path for path in SOURCES if layer(path) in ("patterns", "logic", "explaining", "matching", "dpl")
    ]
    assert not [str(path) for path in inner if {"readers", "writers"} & set(imports(path))]


def test_every_public_name_exists_and_is_documented():
    manual = (ROOT / "docs" / "python.md").read_text()
    assert not [
        name for name in logicmatch.__all__ if not (getattr(logicmatch, name) and f"`{name}" in manual)
    ]


def test_ci_calls_the_readmes_test_command():
    (command,) = [line for line in (ROOT / "README.md").read_text().splitlines() if line.endswith("pytest")]
    assert command in (ROOT / ".ci" / "run").read_text()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    for name in ("logicmatch", "cli", "encodings"):
        shutil.copytree(
            ROOT / name, folder / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=folder, check=True, capture_output=True)
    return next((folder / "dist").iterdir())


def test_the_wheel_holds_the_whole_package_and_nothing_else(wheel):
    names = set(zipfile.ZipFile(wheel).namelist())
    data = [
        path
        for suffix in ("lp", "dl", "json")
        for part in (ROOT / "logicmatch").iterdir()
        for path in part.glob(f"**/*.{suffix}")
    ]
    assert {name for name in names if ".dist-info" not in name} == {
        path.relative_to(ROOT).as_posix() for path in (*SOURCES, *data, ROOT / "logicmatch" / "py.typed")
    }


def test_the_wheel_answers_a_query_outside_the_checkout(wheel, tmp_path):
    zipfile.ZipFile(wheel).extractall(tmp_path)
    words = ["query", "m = relax.matmul(...); relax.add(_, m); del m", EXAMPLES / "llama.relax", "--count"]
    script = (
        "import logicmatch.cli.main as main, os; assert main.__file__.startswith(os.getcwd()); main.main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *words], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "1\n", "")
