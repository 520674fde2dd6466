import os
import shutil
import subprocess

import pytest


@pytest.fixture
def run_program():
    """Runs one of the Rust programs, from $SECONDWIND_PROGRAMS or else PATH. It must succeed."""

    def run(name, *arguments):
        program = shutil.which(name, path=os.environ.get("SECONDWIND_PROGRAMS"))
        assert program, f"set SECONDWIND_PROGRAMS to the folder that holds {name}"
        done = subprocess.run([program, *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    return run
