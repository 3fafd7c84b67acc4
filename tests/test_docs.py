"""The manual's examples print what they say, and it names every option, predicate and file rightly."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

from logicmatch import parse_patterns
from logicmatch.cli.main import logicmatch
from logicmatch.facts import schema
from logicmatch.querying import portable_facts

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


def pages_with(language):
    """The guide to torch needs torch, so tests/producers runs its examples."""
    pages = [page for page in PAGES if blocks(page, language) and page.name != "torch-guide.md"]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A folder that looks like the checkout, in which examples may write."""
    for name in ("examples", "tests"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)


def untimed(output):
    return re.sub(r"[\d.,]+ ms before and [\d.,]+ ms after", "", output.strip())


@pages_with("console")
@pytest.mark.usefixtures("checkout")
def test_commands(page):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for block in blocks(page, "console"):
        for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            done = subprocess.run(
                command,
                shell=True,
                env=environment,
                text=True,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            assert untimed(done.stdout) == untimed(expected), command


@pages_with("pycon")
@pytest.mark.usefixtures("checkout")
def test_python(page):
    examples = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page.name, str(page), 0
    )
    assert doctest.DocTestRunner().run(examples).failed == 0


def test_the_language_reference_parses():
    assert all(parse_patterns(block) for block in blocks(ROOT / "docs" / "patterns.md", "python"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_every_option_is_in_the_manual():
    commands = [logicmatch.get_command(None, name) for name in logicmatch.list_commands(None)]
    spellings = [option.opts for command in commands for option in command.params if option.opts[0][0] == "-"]
    words = {word for page in PAGES for word in re.findall(r"-[\w-]+", page.read_text(encoding="utf-8"))}
    assert not [names for names in spellings if words.isdisjoint(names)]


def test_every_predicate_is_in_the_manual_with_its_arity():
    text = (ROOT / "docs" / "logic.md").read_text(encoding="utf-8")
    listed = {(name, terms.count(",") + 1) for name, terms in re.findall(r"`(\w+)\(([^()]*)\)`", text)}
    arities = {name: len(types) for name, types in schema.PREDICATES.items()} | portable_facts.PREDICATES
    assert not arities.items() - listed
    assert f"logicmatch_facts({schema.VERSION})" in text


def test_the_architecture_names_every_folder_and_only_files_that_exist():
    text = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    paths = set(re.findall(r"`([a-z_]+/[a-z_/.]*)`", text))
    assert not [
        path for path in paths if not ((ROOT / path).exists() or (ROOT / "logicmatch" / path).exists())
    ]
    folders = {f"{path.parent.name}/" for path in (ROOT / "logicmatch").glob("*/__init__.py")}
    assert folders - paths <= {"dpl/"}
