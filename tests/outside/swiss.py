"""Has FIDE's checker, gacrux, go through the tournaments that swiss_cases.rs prints to its input."""

import concurrent.futures
import contextlib
import io
import json
import sys
import tempfile

from gacrux.pairingchecker import pairingchecker
from gacrux.tiebreakchecker import tiebreakchecker

CODES = {
    "points": "PTS",
    "buchholz_cut_1": "BH/C1",
    "buchholz": "BH",
    "sonneborn_berger": "SB",
    "wins": "WIN",
    "direct_encounter": "DE",
}


def run(checker, trf, *flags):
    with tempfile.NamedTemporaryFile("w", suffix=".trf", newline="") as file:
        file.write(trf)
        file.flush()
        sys.argv = ["gacrux", "-i", file.name, "-b", "utf-8", "-d", "T", *flags]
        with contextlib.redirect_stdout(io.StringIO()) as output:
            checker().common_main()
    return output.getvalue()


def faults(trf, tournament):
    """Where gacrux disagrees with a finished tournament."""
    found = []
    is_swiss = tournament["format"] == "swiss"
    # One that ended early was paired with its planned last round in view.
    system = ["-m", "dutch" if is_swiss else "berger", "-N", str(tournament["rounds"])]
    verdict = run(pairingchecker, trf, "-c", *system)
    if verdict.split()[-2:] != ["Check:", "True"]:
        found.append(f"pairings:\n{verdict}")
    names = ["points", *tournament["tiebreaks"]]
    codes = [CODES[name] for name in names]
    table = run(tiebreakchecker, trf, "-s" if is_swiss else "-p", "-t", *codes)
    rows = [line.split("\t") for line in table.splitlines() if line[:1].isdigit()]
    theirs = {
        int(number): dict(zip(["rank", *names], map(float, cells), strict=True))
        for number, *cells in rows
    }
    # For direct encounter gacrux gives a place among the tied, and we give points. The ranks check it.
    compared = ["rank", *(name for name in names if name != "direct_encounter")]
    for standing in tournament["standings"]:
        figures = standing | standing["tiebreaks"]
        own = theirs[standing["number"]]
        found += [
            f"{standing['number']} has {name} {figures[name]}, not {own[name]}"
            for name in compared
            if figures[name] != own[name]
        ]
    return found


def check(line):
    case = json.loads(line)
    return case, faults(case["trf"], case["tournament"])


def main():
    checked = rounds = differing = 0
    with concurrent.futures.ProcessPoolExecutor() as pool:
        for case, found in pool.map(check, sys.stdin):
            checked += 1
            rounds += case["tournament"]["round"]
            differing += bool(found)
            if found:
                print(f"Seed {case['seed']}:", *found, case["trf"], sep="\n")
    print(f"{checked} tournaments of {rounds} rounds; {differing} differ.")
    sys.exit(differing > 0 or checked == 0)


if __name__ == "__main__":
    main()
