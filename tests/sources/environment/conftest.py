import pytest

from support.builders import distribution, write
from support.environments import FILES, SITE


@pytest.fixture
def site(tmp_path):
    write(tmp_path / "env", {"pyvenv.cfg": ""})
    return write(tmp_path / "env" / SITE, distribution(FILES))
