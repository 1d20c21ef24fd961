import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def source():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def build(source):
    return Path(os.environ.get("LEDGE_BUILD", source / "build"))


@pytest.fixture
def batched_model(tmp_path):
    path = tmp_path / "batched.csv"
    path.write_text("Layer,H,W,R,S,C,M,Stride,Batch\na,8,8,3,3,5,1,1,2,\n")
    return path


@pytest.fixture
def ramulator_config(tmp_path):
    path = tmp_path / "ramulator.cfg"
    sizes = "ArrayHeight: 8\nArrayWidth: 8\nIfmapSramSzkB: 4\nFilterSramSzkB: 4\nOfmapSramSzkB: 4"
    path.write_text(f"[a]\n{sizes}\nDataflow: ws\nUseRamulatorTrace: true\n")
    return path
