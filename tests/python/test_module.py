import _thread
import runpy
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest

import ledge

LAYER = {"input": [1, 32, 32, 64], "layers": [{"op": "conv", "name": "conv", "filters": 64, "kernel": 3}]}


def test_estimate_takes_a_model_and_a_config_in_memory():
    report = ledge.estimate(LAYER, width=numpy.int64(16), config={"extends": "systolic-32x32", "clock": "2 GHz"})
    assert report["macs"] == 32 * 16 * 64 * 64 * 9
    assert (report["model"], report["config"]) == ("model.yaml", "config.yaml")
    assert report.to_pandas()["name"].tolist() == ["conv"]


@pytest.mark.parametrize("shape", [(1, 8, 9, 64), "1x8x9x64", {"input": [1, 8, 9, 64]}, [[1, 8, 9, 64]]])
def test_input_is_written_any_way(shape):
    assert ledge.estimate(LAYER, input=shape)["outputs"][0]["shape"] == [1, 8, 9, 64]


def test_sweep_drops_into_pandas():
    report = ledge.sweep("small_cnn", width=range(32, 64, 8), config="systolic-32x32", set={"array.rows": [16, 32]})
    table = report.to_pandas()
    assert sorted(table["width"]) == [32, 32, 40, 40, 48, 48, 56, 56]
    assert (table["latency_ms.steady"] > 0).all()


def test_explanation_adds_up():
    report = ledge.explain("text_reader", width=[800, 801])
    assert report.to_pandas()["delta.latency_ns"].sum() == report["delta"]["latency_ns"] != 0


def test_compare_has_a_row_for_each_pair():
    assert len(ledge.compare("small_cnn", LAYER, config=["coral-usb", "coral-pcie"]).to_pandas()) == 4


def test_check_returns_violations():
    def violations(tile):
        stages = [{"layers": ["conv"], "conv": {"tile": tile}}]
        return ledge.check(LAYER, stages, config="gemmini", size=128)["violations"]

    assert violations({"rows": 2, "columns": 16, "filters": 16, "channels": 16}) == []
    assert violations({"rows": 128, "columns": 128, "filters": 64, "channels": 64})[0]["layer"] == "conv"


def test_errors_are_exceptions():
    with pytest.raises(ledge.InputError, match="800 and 808"):
        ledge.estimate("unet", width=801)
    with pytest.raises(ValueError, match=r"^model\.yaml:\d+.*filters"):
        ledge.estimate({"input": [1, 8, 8, 3], "layers": [{"op": "conv", "filter": 8}]})
    with pytest.raises(ledge.InputError, match="--wdth"):
        ledge.estimate("unet", wdth=8)
    with pytest.raises(ledge.Error, match="latency"):
        ledge.estimate("unet", max_latency="1 us")


def test_threads_get_the_same_answers():
    def cycles(_):
        return ledge.estimate("small_cnn", engine="systemc")["cycles"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(cycles, range(8))) == [cycles(0)] * 8


def test_ctrl_c_stops_a_sweep(tmp_path):
    # The other thread runs only if the sweep has let go of the interpreter.
    rows = tmp_path / "rows.csv"

    def interrupt():
        while not rows.exists() or rows.stat().st_size < 10_000:
            threading.Event().wait(0.01)
        _thread.interrupt_main()

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        ledge.sweep("mobilenet_v2", width=range(32, 1032), height=range(32, 1032), csv=rows)
    assert 10 < len(rows.read_text().splitlines()) < 1_000_000


def test_search_example_keeps_its_budget(source, capsys):
    runpy.run_path(str(source / "python/examples/architecture_search.py"), run_name="__main__")
    assert float(capsys.readouterr().out.split(" in ")[1].split()[0]) < 4.2


def test_rates_make_one_front():
    report = ledge.sweep("transformer", "small_cnn", config="gemmini", set={"array.rows": [8, 16]}, rates=[30, 0.5])
    times = [point["latency_ms"]["steady"] / 1000 for point in report["points"]]
    assert [design["points"] for design in report["designs"]] == [[0, 2], [1, 3]]
    assert report["designs"][0]["load"] == pytest.approx(30 * times[0] + 0.5 * times[2])
