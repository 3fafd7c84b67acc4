"""Runs the benchmarks, and prints their ratios as a Markdown table."""

import subprocess
import sys
import tempfile
from pathlib import Path

import against_itself
import against_peers
import against_release
import click
import comparing
import costing
import fusing
import linting
import logs
import lowering
import readers
import scanning
import searches
import transforming
import verifying
from growth import growth
from measuring import HERE, Bench

WITH_PEERS = (
    against_peers.GROUPS
    | fusing.GROUPS_WITH_PEERS
    | scanning.GROUPS_WITH_PEERS
    | linting.GROUPS_WITH_PEERS
    | lowering.GROUPS_WITH_PEERS
    | verifying.GROUPS_WITH_PEERS
)
ALONE = {
    **against_release.GROUPS,
    **against_itself.GROUPS,
    **searches.GROUPS,
    **scanning.GROUPS,
    **costing.GROUPS,
    **linting.GROUPS,
    **comparing.GROUPS,
    **logs.GROUPS,
    **transforming.GROUPS,
    **verifying.GROUPS,
    **readers.GROUPS,
    "growth": growth,
}
GROUPS = WITH_PEERS | ALONE


def peers_environment(folder: Path) -> Path:
    python = folder / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run(
        [python, "-m", "pip", "install", "-q", "-r", HERE / "peers" / "requirements.txt", "-e", HERE.parent],
        check=True,
        stdout=sys.stderr,
    )
    return python


@click.command()
@click.argument("groups", nargs=-1, type=click.Choice(list(GROUPS)))
@click.option("--peers/--no-peers", default=True, help="Install and run TVM, onnxscript and torch.")
@click.option("--peers-env", type=Path, default=HERE.parent / ".venv-peers", help="Their environment.")
@click.option("--repeats", default=5, show_default=True, help="Runs to take the median of.")
@click.option("--plot", type=Path, default="time-against-size.png", show_default=True)
def main(groups: tuple[str, ...], peers: bool, peers_env: Path, repeats: int, plot: Path) -> None:
    """Run these GROUPS, or all of them."""
    chosen = [name for name in groups or GROUPS if peers or name in ALONE]
    needs_peers = peers and any(name in WITH_PEERS or name == "growth" for name in chosen)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), peers_environment(peers_env) if needs_peers else None, repeats, plot)
        print("| work | logicmatch | against | ratio | target | |\n| --- | --- | --- | --- | --- | --- |")
        for name in chosen:
            for row in GROUPS[name](bench):
                print(row, flush=True)


if __name__ == "__main__":
    main()
