import json
import subprocess

import jsonschema
import pytest
import yaml

FILES = {"hardware": "configs/presets/*.yaml", "model": "models/examples/*.yaml", "sweep": "sweeps/**/*.yaml"}


def ledge(build, *arguments):
    return subprocess.run([build / "ledge", *arguments], check=True, stdout=subprocess.PIPE).stdout


def validator(build, name):
    schema = json.loads(ledge(build, "schema", name))
    jsonschema.validators.validator_for(schema).check_schema(schema)
    return jsonschema.validators.validator_for(schema)(schema)


@pytest.mark.parametrize("name", FILES)
def test_shipped_files_fit_their_schema(source, build, name):
    check = validator(build, name)
    documents = [yaml.safe_load(path.read_text()) for path in source.glob(FILES[name])]
    assert documents
    for document in documents:
        check.validate(document)
        assert not check.is_valid({**document, "no_such_key": 1})


def test_emitted_mapping_fits_its_schema(build, tmp_path):
    check = validator(build, "mapping")
    for config in ("gemmini", "coral-usb"):
        ledge(build, "estimate", "unet", "--config", config, "--emit-mapping", tmp_path / "mapping.yaml")
        check.validate(yaml.safe_load((tmp_path / "mapping.yaml").read_text()))
    assert not check.is_valid({"no_such_key": 1})
