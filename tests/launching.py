"""Runs the real launcher in a process that has most modules loaded, so that no test waits for them.

The tests in team/ and the packaging check start it from nothing, as a user does.
"""

import multiprocessing
import os
import runpy
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
INSTALLED = os.environ.get("PROOFDESK_TEST_LAUNCHER")  # by the packaging check
LAUNCHER = INSTALLED or str(ROOT / "launcher.py")

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload([] if INSTALLED else ["tests.preloaded"])


def launched(*arguments, folder, log):
    process = _context.Process(target=_run, args=(arguments, dict(os.environ), folder, log))
    process.start()
    return process


def _run(arguments, environment, folder, log):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), sys.stderr.fileno())
    sys.argv, sys.path = [LAUNCHER, *arguments], [path for path in sys.path if Path(path) != ROOT]
    runpy.run_path(LAUNCHER, run_name="__main__")
