import pytest

from simnet.tables import read_table


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as a file, and read it."""

    def save_and_read(content, *arguments, **options):
        file = tmp_path / "table"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(file, *arguments, **options)

    return save_and_read
