"""`secondwind-sim conform` passes this client, and fails it for each planted mistake."""

import json
import os
import subprocess
import sys
from pathlib import Path

import mistakes
import pytest

SIM = Path(os.environ.get("SECONDWIND_BIN", "secondwind")).with_name("secondwind-sim")


def conform(cases, *adapter):
    flags = [f"--case={case}" for case in cases]
    command = [SIM, "conform", "--json", *flags, "--", sys.executable, *adapter]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ran.stdout, ran.stderr
    results = {case["name"]: case for case in json.loads(ran.stdout)["cases"]}
    return ran.returncode, results


def not_passed(results):
    return {name: case for name, case in results.items() if case["result"] != "passed"}


@pytest.mark.timeout(300)
def test_the_client_conforms_but_for_spectating():
    status, results = conform([], "-m", "secondwind.conform")
    assert list(not_passed(results)) == ["login-spectates"], not_passed(results)
    assert (status, results["login-spectates"]["lacks"]) == (0, "spectating")


@pytest.mark.timeout(300)
def test_its_websocket_opens_and_closes_as_it_should():
    cases = ["closing", "login-says-hello", "login-reads-a-long-frame"]
    status, results = conform(cases, "-m", "secondwind.conform", "--websocket")
    assert (status, not_passed(results)) == (0, {})


@pytest.mark.parametrize("case", mistakes.MISTAKES)
def test_a_planted_mistake_fails_the_case_that_names_it(case):
    status, results = conform([case, "login-says-hello"], mistakes.__file__, case)
    assert (status, list(not_passed(results))) == (1, [case])
    failure = results[case]
    assert failure["sent"]
    assert failure["expected"] != failure["seen"]
    assert "stderr" not in failure["seen"], "the client must be wrong, and not broken"
