import json
import re
import shutil
import subprocess
from urllib.parse import unquote

import pytest
from support import DUMPS, EXAMPLES, onnx_text, run, run_process

WASTEFUL = DUMPS / "lint" / "wasteful.onnxtxt"
BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
MARKUP = "<img src=x onerror=alert(1)></script>&amp;[a](1)"
CLEAN = onnx_text("x", "y", "y = Relu(x)")


def records(*words, **options):
    return [json.loads(line) for line in run("lint", *words, "--json", **options).out.splitlines()]


def test_the_status_says_whether_there_are_findings():
    assert run("lint", WASTEFUL).status == 1
    assert run("lint", "-", stdin=CLEAN)[:2] == (0, "<stdin>: no findings\n")


def test_json_has_a_matchs_keys_and_the_stake():
    (record,) = records(WASTEFUL, "--select", "duplicate")
    assert record == {
        **{"file": str(WASTEFUL), "pattern": "duplicate", "function": "main", "bindings": {}},
        **{
            "ops": [{"op": "Exp", "name": "again", "line": 9}],
            "rule": "duplicate",
            "message": "it repeats first",
        },
        **{"fixable": True, "flops": 6, "bytes": 24},
    }


def test_the_dearest_rule_and_finding_come_first():
    nodes = "small = Exp(s)", "large = MatMul(x, x)", "i = Identity(x)", "y = Relu(i)"
    found = records("-", stdin=onnx_text("x, float[1] s", "y", *nodes))
    assert [record["ops"][0]["name"] for record in found] == ["large", "small", "i"]


def test_select_and_ignore_take_names():
    chosen = records(WASTEFUL, "--select", "dead,no_op", "--select", "duplicate", "--ignore", "no_op")
    assert {record["rule"] for record in chosen} == {"dead", "duplicate"}
    result = run("lint", WASTEFUL, "--select", "duplicates")
    assert (result.status, "`duplicate`" in result.err) == (2, True)


@pytest.mark.parametrize("words", [["--check"], ["-o", "x"], ["--fix"], ["--fix", "--dry-run", "--top", "0"]])
def test_options_that_would_do_nothing_are_refused(words):
    assert run("lint", WASTEFUL, *words).status == 2


def test_a_rule_is_explained_and_encode_shows_it():
    assert all(
        words in run("lint", "--explain", "dead").out for words in ("Why it matters", "It reports", ":-")
    )
    assert "is_live(Op) :-" in run("encode", "--show", "lints/dead").out
    assert "eps_underflow" in run("lint", "--list").out


def test_opaque_kernels_are_not_called_clean():
    text = """@R.function
def main(x: R.Tensor((4,), dtype="float32")) -> R.Tensor((4,), dtype="float32"):
    y = R.call_dps_packed("kernel", (x,), out_sinfo=R.Tensor((4,), dtype="float32"))
    return y
"""
    result = run("lint", "-", stdin=text)
    assert (result.status, "cannot tell whether it is clean" in result.err) == (2, True)


def test_workers_and_logs_give_what_one_process_does():
    words = "lint", DUMPS / "lint", EXAMPLES / "mlp_passes.log"
    alone = run(*words)
    assert run_process(*words, "--jobs", "2")[:2] == alone[:2]
    assert "mlp_passes.log: " in alone.out


def test_a_catalogue_holds_patterns_and_logic(tmp_path):
    (tmp_path / "a.lm").write_text('def slow_exp():\n    """Exp runs on the host."""\n    y = Exp(x)\n')
    (tmp_path / "summed.lp").write_text(
        "% A sum.\nfinding(Op) :- ml_node(Value, add), result(Op, 0, Value).\n"
    )
    found = records(WASTEFUL, "--catalogue", tmp_path, "--select", "slow_exp,summed")
    assert sorted((one["message"], one["ops"][0]["name"]) for one in found) == [
        ("A sum", "y"),
        ("Exp runs on the host", "again"),
        ("Exp runs on the host", "first"),
    ]


@pytest.mark.parametrize("logic", ["finding(Op) :- op(Op, _", 'finding("Exp").', "match(1)."])
def test_bad_logic_is_an_error_that_names_its_file(tmp_path, logic):
    (tmp_path / "bad.lp").write_text(logic)
    result = run("lint", WASTEFUL, "--catalogue", tmp_path / "bad.lp")
    assert (result.status, "bad.lp" in result.err) == (2, True)


def test_a_baseline_lets_only_new_findings_fail(tmp_path):
    model, baseline = tmp_path / "model.onnxtxt", tmp_path / "baseline.json"
    model.write_text(onnx_text("x", "y", "old = Exp(x)", "y = Relu(x)"))
    assert run("lint", model, "--write-baseline", baseline).status == 0
    model.write_text(onnx_text("x", "y", "renamed = Exp(x)", "y = Relu(x)"))
    assert run("lint", model, "--baseline", baseline).status == 0
    model.write_text(onnx_text("x, z", "y", "new = Exp(z)", "old = Exp(x)", "y = Relu(x)"))
    assert [record["ops"][0]["name"] for record in records(model, "--baseline", baseline)] == ["new"]
    assert "no lint baseline" in run("lint", model, "--baseline", model).err


@pytest.mark.parametrize("option", ["--write-baseline", "--sarif", "--html"])
def test_a_report_replaces_only_its_like(tmp_path, option):
    report, other = tmp_path / "report", tmp_path / "other.onnxtxt"
    other.write_text(CLEAN)
    assert [run("lint", WASTEFUL, option, path).status == 2 for path in (report, report, other)] == [
        False,
        False,
        True,
    ]
    assert other.read_text() == CLEAN


def test_sarif_places_each_finding_and_tells_of_errors(tmp_path):
    (tmp_path / "a b.onnxtxt").write_text(WASTEFUL.read_text())
    run("lint", tmp_path / "a b.onnxtxt", tmp_path / "missing.onnx", "--sarif", tmp_path / "out.sarif")
    (report,) = json.loads((tmp_path / "out.sarif").read_text())["runs"]
    places = {one["ruleId"]: one["locations"][0]["physicalLocation"] for one in report["results"]}
    assert places["duplicate"]["region"] == {"startLine": 9}
    assert places["duplicate"]["artifactLocation"]["uri"].endswith("/a%20b.onnxtxt")
    assert places.keys() <= {rule["id"] for rule in report["tool"]["driver"]["rules"]}
    assert not report["invocations"][0]["executionSuccessful"]


LOCATION = {
    "physicalLocation": {"artifactLocation": {"uri": str}, "region?": {"startLine": int}},
    "logicalLocations": [{"name": str, "fullyQualifiedName": str}],
}
TEXT = {"text": str}
RULE = {"id": str, "shortDescription": TEXT, "fullDescription?": TEXT, "help?": TEXT}
RESULT = {
    **{"ruleId": str, "level": "warning", "message": TEXT, "properties": dict},
    **{"locations": [LOCATION], "relatedLocations": [{"id": int, **LOCATION}]},
    "partialFingerprints": {"op/v1": str},
}
RUN = {
    "tool": {"driver": {"name": str, "version": str, "rules": [RULE]}},
    "invocations": [
        {"executionSuccessful": bool, "toolExecutionNotifications": [{"level": "error", "message": TEXT}]}
    ],
    "results": [RESULT],
}


def assert_form(found, form):
    """A key that ends in `?` may be missing. SARIF allows no key that it does not define."""
    if isinstance(form, dict):
        assert found.keys() <= {key.removesuffix("?") for key in form}
        for key, inner in form.items():
            if not key.endswith("?") or key[:-1] in found:
                assert_form(found[key.removesuffix("?")], inner)
    elif isinstance(form, list):
        assert len({json.dumps(item) for item in found}) == len(found)
        for item in found:
            assert_form(item, form[0])
    else:
        assert found == form or type(found) is form


def test_sarif_has_the_structure_of_its_version(tmp_path):
    run(
        "lint", WASTEFUL, EXAMPLES / "bert.onnx", tmp_path / "missing.onnx", "--sarif", tmp_path / "out.sarif"
    )
    report = json.loads((tmp_path / "out.sarif").read_text())
    assert_form(report, {"$schema": str, "version": "2.1.0", "runs": [RUN]})
    results = report["runs"][0]["results"]
    assert any(one["relatedLocations"] for one in results)
    assert {"region" in one["locations"][0]["physicalLocation"] for one in results} == {True, False}


@pytest.fixture
def page(tmp_path):
    nodes = f'"{MARKUP}" = MatMul(x, x)', "i = Identity(x)", "y = Relu(i)"
    assert run("lint", "-", "--html", tmp_path / "page.html", stdin=onnx_text("x", "y", *nodes)).status == 1
    return tmp_path / "page.html"


def test_the_page_needs_nothing_else_and_names_stay_text(page):
    text = page.read_text()
    assert ("<img" in text, text.count("</script>"), text.count("<svg")) == (False, 1, 2)
    assert not re.search(r"https?:|href=|<link", text)


@pytest.mark.skipif(not BROWSER, reason="there is no Chromium")
def test_the_page_sorts_and_draws_in_a_browser(page):
    # The page runs no script but its own, so the clicks come from a frame around it.
    driver = page.with_name("driver.html")
    driver.write_text("""<iframe src="page.html" width=1000></iframe><pre></pre><script>
    onload = () => {
      const page = frames[0].document, table = page.querySelector("table");
      const rules = () => [...table.tBodies[0].rows].map((row) => row.cells[0].textContent);
      const box = page.querySelector(".own"), seen = { first: rules(), images: page.images.length };
      table.querySelector("th button").click();
      table.querySelector("th button").click();
      Object.assign(seen, { second: rules(), tip: box.firstChild.textContent, width: box.getBBox().width });
      document.querySelector("pre").textContent = encodeURIComponent(JSON.stringify(seen));
    };</script>""")
    flags = ["--headless", "--no-sandbox", "--allow-file-access-from-files", "--no-first-run"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    command = [BROWSER, *flags, f"--user-data-dir={page.parent / 'profile'}", "--dump-dom", driver.as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    seen = json.loads(unquote(re.search("<pre>(.*?)</pre>", shown)[1]))
    assert (seen["first"], seen["second"], seen["images"]) == (["dead", "no_op"], ["no_op", "dead"], 0)
    assert seen["tip"].startswith(MARKUP)
    assert seen["width"] >= 150


@pytest.mark.parametrize(
    ("rules", "dump", "status", "said"),
    [
        ('["dead", "no_op"]', WASTEFUL.read_text(), 1, "expected no `dead` finding, found 1"),
        ('["constant"]', WASTEFUL.read_text(), 0, ""),
        ('["deed"]', CLEAN, 2, "suite.toml:3"),
        ("[]", CLEAN, 2, "suite.toml:3"),
        ('["no_op"]', onnx_text("x", "y", "a = my.Thing(x)", "y = Cast <to = 1> (a)"), 2, "undecided"),
    ],
)
def test_a_suite_expects_no_finding(tmp_path, rules, dump, status, said):
    (tmp_path / "model.onnxtxt").write_text(dump)
    (tmp_path / "suite.toml").write_text(f'[[check]]\ndumps = ["model.onnxtxt"]\nlint = {rules}\n')
    result = run("verify", tmp_path / "suite.toml")
    assert (result.status, said in result.out + result.err) == (status, True)
