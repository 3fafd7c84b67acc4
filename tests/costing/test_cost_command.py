"""`logicmatch cost`: its table, its JSON, profiles and the page."""

import json
import re
import shutil
import subprocess
from urllib.parse import unquote

import numpy
import onnxruntime
import pytest
from support import DUMPS, EXAMPLES, onnx_text, run, run_process

COST = DUMPS / "cost"
BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
MARKUP = "<img src=x onerror=alert(1)></script>&amp;"


def records(*words):
    result = run("cost", *words, "--json")
    assert result.status == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


def test_json_has_every_row_and_then_the_total():
    *rows, last = records(COST / "block.opt.hlo", "--by", "op")
    assert len(rows) > 20
    assert last["total"] == {
        key: sum(row[key] for row in rows) for key in ("product_flops", "flops", "bytes")
    }
    assert (last["unknown"], rows[0]["holds"], rows[0]["source"]) == (0, {"dot": 1}, "cost_jax.py:49")


def test_the_table_says_what_it_assumed():
    assert "assume batch=1" in run("cost", EXAMPLES / "resnet.onnx").out
    assert "assume" not in run("cost", EXAMPLES / "resnet.onnx", "--dim", "batch=2").out


def test_unknown_ops_are_listed_and_the_status_is_0():
    result = run("cost", "-", stdin=onnx_text("a", "y", "y = my.Thing(a)"))
    assert result.status == 0
    assert "at least" in result.out
    assert "1 my.Thing; first at y (line 3)" in result.out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--dim", "batch"], "as in batch=1"),
        (["--dim", "batch=-1"], "as in batch=1"),
        (["--dim", "size=1"], "Its open sizes are batch"),
        (["--depth", "2"], "--by scope"),
        (["--profile", "missing.json"], "cannot read it"),
        (["--profile", COST / "cnn.onnx"], "no whole JSON profile"),
        (["--profile", COST / "cnn.onnx.cost.json"], "times no node"),
    ],
)
def test_bad_options(words, message):
    result = run("cost", EXAMPLES / "resnet.onnx", *words)
    assert (result.status, message in result.err) == (2, True), result.err


def test_a_log_counts_its_last_state_alone():
    (*_, whole), (*_, chosen) = (
        records(EXAMPLES / "mlp_passes.log", *words) for words in ([], ["--pass", "last"])
    )
    assert whole["state"]
    assert whole["total"] == chosen["total"]


def test_workers_give_the_same_answer(tmp_path):
    for name in ("cnn.onnx", "cnn.mlir", "cnn.onnx.cost.json"):
        shutil.copy(COST / name, tmp_path)
    alone = run("cost", tmp_path, "--json")
    assert alone.out.count('"total"') == 2
    assert run_process("cost", tmp_path, "--json", "--jobs", "2") == alone


def test_the_bars_do_without_unicode():
    result = run_process("cost", COST / "cnn.onnx", PYTHONIOENCODING="ascii")
    assert (result.status, "######" in result.out) == (0, True)


@pytest.mark.parametrize("level", ["ORT_DISABLE_ALL", "ORT_ENABLE_ALL"])
def test_a_profile_ranks_the_rows_and_all_its_time_is_shown(tmp_path, level):
    options = onnxruntime.SessionOptions()
    options.enable_profiling, options.profile_file_prefix = True, str(tmp_path / "profile")
    options.graph_optimization_level = getattr(onnxruntime.GraphOptimizationLevel, level)
    session = onnxruntime.InferenceSession(COST / "cnn.onnx", options)
    for _ in range(3):
        session.run(None, {one.name: numpy.ones(one.shape, "float32") for one in session.get_inputs()})
    profile = session.end_profiling()
    *rows, last = records(COST / "cnn.onnx", "--profile", profile)
    times = [row.get("seconds", 0) for row in rows]
    assert times == sorted(times, reverse=True)
    assert sum(times) == pytest.approx(last["seconds"])
    assert next(row for row in rows if row["name"] == "Conv")["seconds"] > 0
    assert "none of its nodes" in run("cost", COST / "cnn.mlir", "--profile", profile).err


def test_the_page_replaces_only_a_page(tmp_path):
    dump, other = shutil.copy(COST / "cnn.mlir", tmp_path), tmp_path / "notes.html"
    other.write_text("mine")
    assert [run("cost", dump, "--html", target).status for target in (dump, other)] == [2, 2]
    assert [run("cost", dump, "--html", tmp_path / "page.html").status for _ in range(2)] == [0, 0]
    assert other.read_text() == "mine"


@pytest.fixture
def page(tmp_path):
    nodes = (f'["/block/{MARKUP}/a"] "{MARKUP}" = MatMul(x, x)', f'["/head/b"] y = Exp("{MARKUP}")')
    (tmp_path / "m.onnxtxt").write_text(onnx_text("x", "y", *nodes))
    assert run("cost", tmp_path / "m.onnxtxt", "--by", "op", "--html", tmp_path / "page.html").status == 0
    return tmp_path / "page.html"


def test_the_page_needs_nothing_else_and_names_stay_text(page):
    text = page.read_text()
    assert "<img" not in text
    assert text.count("</script>") == 1
    assert not re.search(r"https?:|href=|<link", text)


@pytest.mark.skipif(not BROWSER, reason="there is no Chromium")
def test_the_page_sorts_and_zooms_in_a_browser(page):
    # The page runs no script but its own, so the clicks come from a frame around it.
    driver = page.with_name("driver.html")
    driver.write_text("""<iframe src="page.html" width=1000></iframe><pre></pre><script>
    onload = () => {
      const page = frames[0].document, table = page.querySelector("table");
      const names = () => [...table.tBodies[0].rows].map((row) => row.cells[0].textContent);
      const box = [...page.querySelectorAll(".frame > button")].find((one) => one.textContent.startsWith("head"));
      const seen = { first: names(), images: page.images.length, narrow: box.offsetWidth };
      table.querySelectorAll("th button")[2].click();
      table.querySelectorAll("th button")[2].click();
      box.click();
      Object.assign(seen, { second: names(), wide: box.offsetWidth });
      document.querySelector("pre").textContent = encodeURIComponent(JSON.stringify(seen));
    };</script>""")
    flags = [
        "--headless",
        "--no-sandbox",
        "--allow-file-access-from-files",
        f"--user-data-dir={page.parent / 'profile'}",
    ]
    flags += ["--disable-background-networking", "--disable-component-update", "--no-first-run"]
    shown = subprocess.run(
        [BROWSER, *flags, "--dump-dom", driver.as_uri()], capture_output=True, text=True, timeout=120
    )
    seen = json.loads(unquote(re.search(r"<pre>(.*?)</pre>", shown.stdout)[1]))
    assert (seen["first"], seen["second"], seen["images"]) == ([MARKUP, "y"], ["y", MARKUP], 0)
    assert seen["wide"] > 5 * seen["narrow"]
