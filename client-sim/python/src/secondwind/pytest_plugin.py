"""The `secondwind_server` fixture: a real server for one test. pytest loads this by itself."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, suppress
from typing import Any

import pytest

from .errors import CommandError, ServerError
from .testing import _report
from .testing.server import Server, serve

__all__ = ["CommandError", "Server", "secondwind_server"]

_KEYWORDS = ("world", "matches", "frozen", "seed", "link", "flags")
_SERVER = pytest.StashKey[Server]()
_FAILED = pytest.StashKey[bool]()


def pytest_addoption(parser: pytest.Parser) -> None:
    """Declares where reports go."""
    parser.addini(
        "secondwind_reports",
        "the folder, from the root, for the recordings and reports of tests that fail",
        default="secondwind-reports",
    )


def pytest_configure(config: pytest.Config) -> None:
    """Declares the marker."""
    config.addinivalue_line(
        "markers",
        "secondwind(*settings, world='flat', matches=None, frozen=False, seed=None, link=None, "
        "flags=()): what secondwind_server plays",
    )


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    """Fails a test that has passed although one of the world's scripts failed."""
    __tracebackhide__ = True
    if server := item.stash.get(_SERVER, None):
        server._check_scripts()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    """Notes a failure, for the fixture to find as it ends."""
    if (yield).get_result().failed:
        item.stash[_FAILED] = True


@pytest.fixture
def secondwind_server(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Server]:
    """A fresh server, run from `$SECONDWIND_BIN`, the `secondwind-server` wheel or PATH.

    `@pytest.mark.secondwind("rules.preset=squad", world="flat", frozen=True, seed=7)` takes the
    arguments of `secondwind.testing.serve`. A test that fails gets the log, and a report to watch.
    """
    test = request.node
    settings, options = _read_marks(test)
    folder = tmp_path_factory.mktemp("secondwind")
    with ExitStack() as stack:
        try:
            server = stack.enter_context(serve(*settings, **options, folder=folder))
        except ServerError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        test.stash[_SERVER] = server
        yield server
        del test.stash[_SERVER]
        if failed := test.stash.get(_FAILED, False):
            # A clean stop completes the recording. A server that hangs still leaves most of it.
            with suppress(ServerError, OSError):
                server._stop()
    # pytest shows what is printed here with a test that failed.
    print((folder / "log").read_text(), end="")
    if failed and server._process:
        reports = request.config.rootpath / request.config.getini("secondwind_reports")
        print(*_report.keep(server._process, reports, test.nodeid), sep="\n")


def _read_marks(test: pytest.Item) -> tuple[list[str], dict[str, Any]]:
    settings: list[str] = []
    options: dict[str, Any] = {}
    # The module's marks come first, so that the test's own win.
    for mark in reversed(list(test.iter_markers("secondwind"))):
        settings += mark.args
        options |= mark.kwargs
    if unknown := [keyword for keyword in options if keyword not in _KEYWORDS]:
        pytest.fail(
            f"the secondwind marker has no keyword `{unknown[0]}`: it takes {', '.join(_KEYWORDS)},"
            ' and settings as text, such as "rules.preset=squad"',
            pytrace=False,
        )
    return settings, options
