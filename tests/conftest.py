import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's data, which the project may not hold."""
    if not Path(os.environ.get("ASRLM_DATA", "data"), "formats").is_dir():
        pytest.skip("needs the reference data, named by ASRLM_DATA")
    return Path(os.environ.get("ASRLM_DATA", "data"))
