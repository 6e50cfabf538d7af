"""Picks checks by the command line, runs them and prints their verdicts."""

import argparse
import resource
import signal
import sys
import time
import traceback

import accounts  # noqa: F401
import chaos  # noqa: F401
import clocks  # noqa: F401
import corrections  # noqa: F401
import costs  # noqa: F401
import crashes  # noqa: F401
import crowding  # noqa: F401
import damage  # noqa: F401
import erasures  # noqa: F401
import failover  # noqa: F401
import limits  # noqa: F401
import outages  # noqa: F401
import restarts  # noqa: F401
import setups  # noqa: F401
import shares  # noqa: F401
import spectators  # noqa: F401
import tls  # noqa: F401
import tournaments  # noqa: F401
import webhooks  # noqa: F401
from harness.scene import FAULTS, Scene, Skip

LONGEST_S = 600


def give_up(*_):
    raise TimeoutError(f"the check took over {LONGEST_S} s")


def run(check, engine, full, bounds_s):
    """Gives the verdict and what the check has to say."""
    signal.alarm(LONGEST_S)
    try:
        with Scene(engine, full, is_benchmark=bounds_s is not None) as scene:
            note = check(scene) or ""
        verdict = "passed"
        for what, took in scene.stopwatch.slowest.items() if bounds_s else ():
            note += f"\n    {what:<50}{took:>8.3f} s under {bounds_s[what]}"
            if took >= bounds_s[what]:
                verdict, note = "failed", f"{note}  MISSED"
        return verdict, note
    except Skip as reason:
        return "skipped", str(reason)
    except Exception:  # noqa: BLE001
        return "failed", "\n" + traceback.format_exc()
    finally:
        signal.alarm(0)


def main(program, description, bounds_s=None):
    """A benchmark gives `bounds_s`, which has the most seconds for each thing that is timed."""
    parser = argparse.ArgumentParser(prog=program, description=description)
    parser.add_argument(
        "--full", action="store_true", help="more rounds, larger floods"
    )
    parser.add_argument(
        "words", nargs="*", help="run only checks with all of these in their name"
    )
    options = parser.parse_args()
    signal.signal(signal.SIGALRM, give_up)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    counts = {"passed": 0, "failed": 0, "skipped": 0}
    for check, engine in FAULTS:
        name = f"{check.__module__}::{check.__name__} on {engine.__name__.lower()}"
        if all(word in name for word in options.words):
            began = time.monotonic()
            verdict, note = run(check, engine, options.full, bounds_s)
            counts[verdict] += 1
            print(
                f"{verdict} {name} ({time.monotonic() - began:.0f} s) {note}",
                flush=True,
            )
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.items()))
    return 0 if counts["passed"] and not counts["failed"] else 1
