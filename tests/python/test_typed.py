import dataclasses
import gc
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest

import ledge

LAYER = {"input": [1, 32, 32, 64], "layers": [{"op": "conv", "name": "conv", "filters": 64, "kernel": 3}]}


def test_a_result_holds_what_estimate_reports():
    result = ledge.evaluate(ledge.Model("text_reader"), ledge.Hardware(), width=numpy.int64(801))
    report = ledge.estimate("text_reader", width=801)
    assert result.report() == report
    totals = result.totals
    assert (totals.macs, totals.compiles) == (report["macs"], report["compiles"])
    assert totals.steady_latency_ms == report["latency_ms"]["steady"]
    assert totals.compiled_file_bytes == report["bytes"]["compiled_file"]
    assert [(layer.name, list(layer.output_shape), layer.cycles) for layer in result.layers] == [
        (layer["name"], layer["output_shape"], layer["cycles"]) for layer in report["layers"]
    ]
    assert [dataclasses.asdict(each) for each in result.decisions] == [{"tensor": "", **d} for d in report["decisions"]]


def test_a_decoder_takes_its_dimensions_and_types():
    sizes = {"hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 3, "num_attention_heads": 4}
    config = {"model_type": "llama", "dtype": "bfloat16", "vocab_size": 500, **sizes}
    flags = {"dim": {"tokens": 9, "context": 0}, "weights": "int4", "activations": "int8", "kv_cache": "float8"}
    result = ledge.evaluate(config, "systolic-32x32", **flags)
    report = ledge.estimate(config, config="systolic-32x32", **flags)
    assert result.report()["generation"] == report["generation"]
    assert result.assumptions == [each["message"] for each in report["assumptions"]]
    assert len(result.assumptions) == 3
    wider = ledge.evaluate(config, "systolic-32x32", dim=flags["dim"])
    assert wider.totals.off_chip_bytes > 3 * result.totals.off_chip_bytes


def test_assumptions_are_those_of_the_report():
    result = ledge.evaluate("unet")
    assert result.assumptions == [each["message"] for each in result.report()["assumptions"]] != []


@pytest.mark.parametrize(
    "keywords",
    [
        {"size": 48, "batch": 2},
        {"height": 40, "engine": "systemc"},
        {"input": (1, 8, 9, 64), "objective": "traffic"},
        {"input": {"input": [1, 8, 9, 64]}, "cut": "conv"},
    ],
)
def test_keywords_mean_what_they_do_to_estimate(keywords):
    assert ledge.evaluate(LAYER, "gemmini", **keywords).report() == ledge.estimate(LAYER, config="gemmini", **keywords)


def test_a_model_is_read_once(tmp_path):
    path = tmp_path / "net.yaml"
    path.write_text(ledge.list("small_cnn"))
    model = ledge.Model(path)
    path.unlink()
    assert ledge.evaluate(model, size=64).totals == ledge.evaluate("small_cnn", size=64).totals
    assert ledge.estimate(model)["model"] == model.name == str(path)


def test_a_model_comes_from_bytes(source):
    path = source / "tests/fuzz/seeds/compiled.tflite"
    assert ledge.inspect(path.read_bytes())["bytes"] == ledge.inspect(path)["bytes"]
    with pytest.raises(ledge.InputError, match=r"^model\.onnx"):
        ledge.Model(b"no model")


def test_changing_keys_leaves_the_original():
    small = ledge.Hardware({"extends": "systolic-32x32"})
    before = small.yaml()
    large = small.with_keys({"array.rows": 64, "clock": "2 GHz"})
    expected = ledge.estimate(LAYER, config=small, set={"array.rows": 64, "clock": "2 GHz"})
    assert ledge.evaluate(LAYER, large).report() == expected != ledge.evaluate(LAYER, small).report()
    assert small.yaml() == before == ledge.config_show(small)


def test_results_outlive_their_inputs_and_each_other():
    model, hardware = ledge.Model("text_reader"), ledge.Hardware()
    widths = range(790, 830)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda width, m=model, h=hardware: ledge.evaluate(m, h, width=width), widths))
    del model, hardware
    gc.collect()
    assert [result.report() for result in results] == [ledge.estimate("text_reader", width=width) for width in widths]


@pytest.mark.parametrize(
    ("call", "phrase"),
    [
        (lambda: ledge.Model("absent.tflite"), "absent.tflite"),
        (lambda: ledge.Hardware("gemini"), "gemmini"),
        (lambda: ledge.Hardware().with_keys({"array.row": 4}), "array.rows"),
        (lambda: ledge.evaluate("unet", width=801), "800 and 808"),
        (lambda: ledge.evaluate("unet", width=801, engine="systemc"), "800 and 808"),
        (lambda: ledge.evaluate("unet", width=-1), "from 1 to"),
        (lambda: ledge.evaluate("unet", width=8, size=8), "both sides"),
        (lambda: ledge.evaluate("unet", engine="systemd"), "systemc"),
        (lambda: ledge.estimate(ledge.Model("unet"), form="gemm"), "when you load it"),
        (lambda: ledge.estimate(ledge.Hardware()), "cannot be a Hardware"),
    ],
)
def test_bad_input_is_an_input_error(call, phrase):
    with pytest.raises(ledge.InputError, match=phrase):
        call()


def test_warnings_come_at_loading_and_stay_with_the_result(batched_model, ramulator_config):
    with pytest.warns(UserWarning) as caught:
        hardware, model = ledge.Hardware(ramulator_config), ledge.Model(batched_model)
    assert [warning.filename for warning in caught] == [__file__] * 2
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        result = ledge.evaluate(model, hardware.with_keys({"array.rows": 4}))
    assert [f"warning: {each}" for each in result.warnings] == [str(warning.message) for warning in caught]


def test_keys_and_keywords_without_effect_warn():
    with pytest.warns(UserWarning, match="keep_activations has no effect"):
        ledge.Hardware("coral-usb").with_keys({"keep_activations": False})
    with pytest.warns(UserWarning, match="--objective has no effect"):
        assert len(ledge.evaluate(LAYER, objective="energy").warnings) == 1


def test_a_signature_is_chosen_when_a_model_is_loaded(source):
    path = source / "tests/fuzz/seeds/tflite_bodies.tflite"
    part = ledge.Model(path, signature="part")
    assert ledge.evaluate(part, ledge.Hardware(), width=5).totals.macs == 5 * 8 * 8
    assert ledge.estimate(path, signature="part", width=5)["macs"] == 5 * 8 * 8
    with pytest.warns(Warning, match="trips has no effect"):
        ledge.Model(path, signature="part", trips=2)
