import pytest

pytest_plugins = ["pytester"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A keyring for this test alone, for Python and Rust bots alike."""
    monkeypatch.setenv("SECONDWIND_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def server(secondwind_server):
    return secondwind_server


@pytest.fixture
async def ana(server):
    async with server.join("ana") as bot:
        yield bot


@pytest.fixture
async def ben(server):
    async with server.join("ben") as bot:
        yield bot
