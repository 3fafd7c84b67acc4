"""The hand-written encodings that ship with the package."""

from functools import cache
from importlib import import_module
from pathlib import Path

# Not importlib.resources: importing it takes longer than a small query does.
_FOLDER = Path(next(iter(import_module("logicmatch.encodings").__path__)))


def names(folder: str = "") -> list[str]:
    """The rules in one folder, named as `encoding` takes them."""
    files = (path.name for path in (_FOLDER / folder).iterdir() if path.suffix in (".lp", ".dl"))
    return sorted(f"{folder}/{name}" if folder else name for name in files)


def every_name() -> list[str]:
    """The shared rules, and then the files of each folder."""
    inner = (path for path in (*_FOLDER.glob("*.lm"), *_FOLDER.glob("*/*")) if path.suffix in (".lp", ".lm"))
    return names() + sorted(path.relative_to(_FOLDER).as_posix() for path in inner)


def path_of(name: str) -> Path:
    return _FOLDER / name


@cache
def encoding(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def summary(name: str) -> str:
    """The first sentence of an encoding's opening comment, or of its first pattern's docstring."""
    line = next(line for line in encoding(name).splitlines() if not line.startswith("def "))
    return line.strip('%#" ').partition(". ")[0].removesuffix(".")
