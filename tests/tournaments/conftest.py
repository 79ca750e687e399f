import shutil
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def with_faulty():
    """Copies the faulty plugins into a folder, and gives the config line that names them."""

    def copy(folder):
        shutil.copy2(Path(__file__).with_name("faulty.py"), folder)
        return 'plugins = ["faulty.py"]\n'

    return copy
