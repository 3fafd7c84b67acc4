"""The layers, the public API, and what a wheel holds."""

import ast
import shutil
import subprocess
import sys
import zipfile
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest
from support import EXAMPLES, ROOT

import logicmatch
from logicmatch.formats.table import FORMATS

SOURCES = {
    ".".join(("logicmatch", *path.relative_to(top).with_suffix("").parts)).removesuffix(".__init__"): path
    for top, folder in ((ROOT / "logicmatch", "."), (ROOT, "cli"))
    for path in (top / folder).rglob("*.py")
}
DOORS = {"__init__", "__main__", "api", "dpl", "fx", "grappler", "testing"}
# Each folder, and those that it may import besides `base`. docs/architecture.md draws them.
LAYERS = {
    "base": "",
    "ir": "",
    "registries": "",
    "facts": "ir",
    "formats": "ir facts meaning patterns registries",
    "patterns": "ir facts",
    "shapes": "ir facts",
    "compiler": "ir facts patterns",
    "slicing": "ir patterns compiler",
    "engines": "ir facts patterns shapes compiler slicing",
    "views": "ir facts patterns compiler slicing engines",
    "meaning": "ir facts slicing views",
    "dumps": "ir formats shapes views",
    "querying": "costing ir registries facts patterns compiler slicing engines views meaning",
    "explaining": "costing meaning ir facts patterns compiler slicing engines views querying",
    "costing": "ir facts shapes meaning dumps",
    "scanning": "costing ir facts patterns meaning querying",
    "describing": "ir patterns querying",
    "comparing": "costing meaning ir facts patterns compiler engines views dumps slicing querying scanning explaining"
    " describing",
    "workers": "",
    "running": "ir formats dumps workers comparing",
    "transform": "costing shapes running meaning ir facts patterns formats dumps compiler engines views querying"
    " slicing",
    "rule_testing": "ir facts patterns formats dumps querying running transform",
    "linting": "ir registries facts patterns slicing views meaning formats querying costing running transform",
    "verifying": "linting costing scanning meaning ir facts patterns formats shapes engines dumps querying"
    " explaining workers",
}


def imports(name):
    """The project's modules that one imports anywhere: at its top, in a function, or only for types."""
    path = SOURCES[name]
    package = name if path.name == "__init__.py" else name.rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in SOURCES)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            inner = (f"{module}.{alias.name}" for alias in node.names)
            yield from (found if found in SOURCES else module for found in inner if module in SOURCES)


IMPORTS = {name: set(imports(name)) - {name} for name in SOURCES}
EDGES = [(name.split("."), other.split(".")) for name in IMPORTS for other in IMPORTS[name]]


def test_only_the_public_doors_lie_loose():
    entries = {
        path.stem
        for path in (ROOT / "logicmatch").iterdir()
        if path.suffix == ".py" or any(path.glob("*.py"))
    }
    assert entries - set(LAYERS) == DOORS
    assert not [
        path for folder in ("logicmatch", "cli") for path in (ROOT / folder).rglob("*") if path.is_symlink()
    ]


def test_imports_point_one_way():
    assert len(EDGES) > 500
    crossings = {
        (source[1], target[1], ".".join(source)) for source, target in EDGES if source[1:] and target[1:]
    }
    assert not [
        (name, target)
        for source, target, name in crossings
        if (source in LAYERS and target not in ("base", source, *LAYERS[source].split()))
        or (target == "cli" and source not in ("cli", "__main__"))
    ]


def test_there_is_no_import_cycle():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(SOURCES)


def test_clingo_is_started_in_one_place():
    starters = [name for name, path in SOURCES.items() if "clingo.Control(" in path.read_text()]
    assert starters == ["logicmatch.base.clingo_control"]


def test_no_format_imports_another_and_no_reader_a_writer():
    folders = [f"logicmatch.formats.{format.folder}." for format in FORMATS]
    for name, others in IMPORTS.items():
        # Each of these makes or edits models of one format.
        if name.startswith(("logicmatch.running.", "logicmatch.rule_testing.", "logicmatch.fx")):
            continue
        homes = {folder for folder in folders for module in (name, *others) if module.startswith(folder)}
        assert name == "logicmatch.formats.table" or homes <= {f for f in folders if name.startswith(f)}, name
        assert ".write" in name or not [other for other in others if ".write" in other], name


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
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=folder, check=True, capture_output=True)
    return next((folder / "dist").iterdir())


def test_the_wheel_holds_the_whole_package_and_nothing_else(wheel):
    names = set(zipfile.ZipFile(wheel).namelist())
    assert {name for name in names if ".dist-info" not in name} == {
        f"logicmatch/{path.relative_to(ROOT).as_posix().removeprefix('logicmatch/')}"
        for folder in ("logicmatch", "cli", "encodings")
        for path in (ROOT / folder).rglob("*.*")
        if path.suffix != ".pyc"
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
