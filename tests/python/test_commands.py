import json
import re
import subprocess
import tempfile

import pytest

import ledge
from ledge import _keywords

LAYER = {"input": [1, 32, 32, 64], "layers": [{"op": "conv", "name": "conv", "filters": 64, "kernel": 3}]}
ROWS = [{"model": "small_cnn", "latency_ms": 0.9, "size": 64}, {"model": LAYER, "latency_ms": 2.4, "size": None}]


@pytest.fixture
def command(build):
    return lambda *words: subprocess.run([build / "ledge", *words], stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture
def compiled(source):
    return source / "tests/fuzz/seeds/compiled.tflite"


def test_every_command_is_a_function(command):
    names = re.findall(r"^  ([a-z]+)  ", command("--help"), re.MULTILINE)
    assert len(names) >= 13
    renamed = {"config": "config_show", "import": "import_timeloop"}
    assert [name for name in names if not hasattr(ledge, renamed.get(name, name))] == []


@pytest.mark.parametrize(
    "name", ["estimate", "sweep", "explain", "compare", "advise", "fix", "check", "inspect", "calibrate", "array"]
)
def test_every_flag_is_a_typed_keyword(command, name):
    flags = set(re.findall(r"^  (?:-\w,)?--([a-z-]+)", command(name, "--help"), re.MULTILINE)) - {"help", "json"}
    keywords = {flag.replace("-", "_") for flag in flags}
    typed = getattr(_keywords, f"{name.title()}Keywords", _keywords.HardwareKeywords).__annotations__
    assert keywords == {*typed, *(["mapping"] if name == "check" else [])}
    for keyword in keywords:
        # Keywords are checked in the order of their names.
        with pytest.raises(ledge.InputError, match="unknown keyword 'zzz'"):
            getattr(ledge, name)("absent", **{keyword: "1", "zzz": 1})


def test_functions_report_what_their_commands_do(command, compiled):
    for report, line in [
        (ledge.estimate("small_cnn", "unet"), "estimate small_cnn unet"),
        (ledge.estimate("mobilenet_v2", segments=2), "estimate mobilenet_v2 --segments 2"),
        (ledge.advise("text_reader", width=range(790, 811), near=801), "advise text_reader --width 790:810 --near 801"),
        (ledge.advise("small_cnn", "unet", rates=[30, 1]), "advise small_cnn unet --rates 30,1"),
        (ledge.inspect(compiled, clock="std"), f"inspect {compiled} --clock std"),
    ]:
        assert report == json.loads(command(*line.split(), "--json"))
        assert len(report.to_pandas()) > 0
    assert ledge.array((3, 4, 5)) == json.loads(command("array", "3x4x5", "--json"))
    assert ledge.config_show("nvdla", set={"clock": "2GHz"}) == command("config", "show", "nvdla", "--clock", "2GHz")
    assert ledge.schedule("small_cnn", config="gemmini") == command("schedule", "small_cnn", "-c", "gemmini")
    assert ledge.schema("sweep") == json.loads(command("schema", "sweep"))
    assert ledge.list("unet") == command("list", "unet")
    assert "coral-usb" in ledge.list()["presets"] and "unet" in ledge.list()["examples"]


def test_fix_writes_a_model_that_was_given_as_bytes(source, tmp_path):
    if not (model := source.parent / "shared/models/resize/fpn.tflite").exists():
        pytest.skip("needs the evidence in ../shared")
    report = ledge.fix(model.read_bytes(), size=96, output=tmp_path / "fixed.tflite")
    assert report["after"] == ledge.estimate(tmp_path / "fixed.tflite")
    assert report.to_pandas()["kind"].tolist() == ["resize"]


def test_timeloop_files_are_imported_and_run(source, tmp_path):
    with pytest.warns(UserWarning, match="left out"):
        paths = ledge.import_timeloop(source / "tests/fuzz/seeds/timeloop_nodes.yaml", output=tmp_path)
    report = ledge.estimate(paths["model"], config=paths["hardware"], mapping=paths["mapping"])
    assert report["macs"] == 4 * 8 * 6 * 6 * 3 * 3


def test_a_missed_budget_is_a_result():
    assert "largest" not in ledge.advise("small_cnn", size=range(32, 40), max_latency="1 us")["sizes"]


def test_shards_of_a_model_in_memory_merge(tmp_path):
    for name, shard in [("a", "0/2"), ("b", "1/2"), ("whole", None)]:
        ledge.sweep(LAYER, width=range(8, 16), shard=shard, csv=tmp_path / f"{name}.csv")
    assert ledge.merge(tmp_path / "b.csv", tmp_path / "a.csv", csv=tmp_path / "merged.csv") == 8
    assert (tmp_path / "merged.csv").read_text() == (tmp_path / "whole.csv").read_text()


@pytest.mark.parametrize("config", ["coral-usb", {"extends": "coral-usb"}, ledge.Hardware("coral-usb")])
def test_a_fit_can_be_loaded_whatever_it_started_from(tmp_path, config):
    fit = ledge.calibrate(ROWS, config=config, clock="std", output=tmp_path / "fitted.yaml")
    latency = ledge.evaluate("small_cnn", tmp_path / "fitted.yaml", size=64).totals.steady_latency_ms
    assert latency == pytest.approx(fit["rows"][0]["fitted_ms"], rel=0.01)


def test_nothing_in_memory_goes_through_a_file(monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    monkeypatch.chdir(tmp_path)
    assert not ledge.check(LAYER, [{"layers": ["conv"]}], config={"extends": "gemmini"})["violations"]
    assert len(ledge.sweep(LAYER, plan={"width": [8, 9]})["points"]) == 2
    assert list(tmp_path.iterdir()) == []


def test_loaded_objects_stand_for_paths():
    model, hardware = ledge.Model("small_cnn"), ledge.Hardware("gemmini")
    for function, keywords in [
        (ledge.estimate, {}),
        (ledge.sweep, {"width": range(32, 36), "set": {"array.rows": [8, 16]}}),
        (ledge.explain, {"width": [32, 33]}),
        (ledge.compare, {"clock": ["1 GHz", "2 GHz"]}),
        (ledge.advise, {"size": range(32, 36)}),
        (ledge.check, {"mapping": []}),
    ]:
        assert function(model, config=hardware, **keywords) == function("small_cnn", config="gemmini", **keywords)


def test_what_is_in_memory_hides_no_other_input(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.yaml").write_text(ledge.list("small_cnn"))
    changed = ledge.Hardware("gemmini").with_keys({"array.rows": 4})
    points = ledge.sweep(LAYER, "model.yaml", config=[changed, "gemmini"])["points"]
    assert [(point["model"], point["config"]) for point in points] == [
        (model, config) for model in ("model2.yaml", "model.yaml") for config in ("gemmini #2", "gemmini")
    ]
    assert len({point["cycles"]["total"] for point in points}) == 4


@pytest.mark.parametrize("load", [False, True])
@pytest.mark.parametrize("victim", ["net.yaml", "chip.yaml", "base.yaml"])
@pytest.mark.parametrize(
    ("function", "keyword"),
    [
        (ledge.estimate, "html"),
        (ledge.estimate, "emit_mapping"),
        (ledge.estimate, "trace"),
        (ledge.sweep, "csv"),
        (ledge.sweep, "html"),
        (ledge.compare, "html"),
        (lambda model, **flags: ledge.calibrate([{"model": model, "latency_ms": 1}], **flags), "output"),
    ],
)
def test_no_output_replaces_an_input(monkeypatch, tmp_path, function, keyword, victim, load):
    monkeypatch.chdir(tmp_path)
    files = {"net.yaml": json.dumps(LAYER), "chip.yaml": "extends: base.yaml", "base.yaml": "extends: gemmini"}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    model, config = tmp_path / "net.yaml", tmp_path / "chip.yaml"
    if load:
        model, config = ledge.Model("net.yaml"), ledge.Hardware("chip.yaml").with_keys({"array.rows": 8})
    monkeypatch.chdir(tmp_path.parent)
    # An output that is opened before the inputs are read is refused for what its file holds.
    with pytest.raises(ledge.InputError, match="an input" if load else "an input|would be overwritten"):
        function(model, config=config, **{keyword: tmp_path / victim})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_every_function_warns_once_of_each_input(batched_model, ramulator_config, compiled):
    with pytest.warns(UserWarning):
        loaded = ledge.Model(batched_model), ledge.Hardware(ramulator_config)
    for model, config in [(batched_model, ramulator_config), loaded]:
        for function, arguments, keywords in [
            (ledge.estimate, [model], {}),
            (ledge.sweep, [model], {"batch": [1, 2]}),
            (ledge.explain, [model], {"batch": [1, 2]}),
            (ledge.compare, [model], {"batch": [1, 2]}),
            (ledge.advise, [model], {"width": [8, 9]}),
            (ledge.calibrate, [[{"model": model, "latency_ms": 1}]], {"set": {"link.bandwidth": "1 GB/s"}}),
            (ledge.inspect, [compiled], {}),
            (ledge.array, ["2x2x2"], {}),
        ]:
            with pytest.warns(UserWarning) as caught:
                function(*arguments, config=config, **keywords)
            heard = " ".join(str(warning.message) for warning in caught)
            reads_model = function not in (ledge.inspect, ledge.array)
            assert (heard.count("UseRamulatorTrace"), heard.count("batch column")) == (1, reads_model)
            assert {warning.filename for warning in caught} == {__file__}


def test_a_star_import_hides_nothing_of_python():
    assert not {"list", "array", "inspect"} & set(ledge.__all__)
