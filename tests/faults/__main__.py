"""Runs the server in PLYBOARD_BIN through crashes, outages, damage and floods, on loopback."""

import sys

from runner import main

sys.exit(main("tests/faults", __doc__))
