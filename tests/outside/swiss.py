"""Has FIDE's checker, gacrux, go through the tournaments that swiss_cases.rs prints to its input."""

import concurrent.futures
import contextlib
import io
import json
import sys
import tempfile

from gacrux.pairingchecker import pairingchecker
from gacrux.tiebreakchecker import tiebreakchecker

FIGURES = {
    "PTS": "points",
    "BH/C1": "buchholz_cut_1",
    "BH": "buchholz",
    "SB": "sonneborn_berger",
    "WIN": "wins",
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
    names = list(FIGURES) if is_swiss else ["PTS", "SB", "WIN"]
    table = run(tiebreakchecker, trf, "-s" if is_swiss else "-p", "-t", *names)
    rows = [line.split("\t") for line in table.splitlines() if line[:1].isdigit()]
    theirs = {int(row[0]): [float(cell) for cell in row[1:]] for row in rows}
    for standing in tournament["standings"]:
        figures = standing | standing["tiebreaks"]
        ours = [standing["rank"], *(figures[FIGURES[name]] for name in names)]
        if ours != theirs.get(standing["number"]):
            found.append(
                f"{standing['number']} has {ours}, not {theirs.get(standing['number'])}"
            )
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
