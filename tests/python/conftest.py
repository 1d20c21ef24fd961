import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def source():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def build(source):
    return Path(os.environ.get("LEDGE_BUILD", source / "build"))
