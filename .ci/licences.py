"""Reads `cargo metadata` on standard input, and fails unless every crate is permissively licensed."""

import json
import re
import sys

PERMISSIVE = {
    "0BSD",
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "bzip2-1.0.6",
    "CC0-1.0",
    "CDLA-Permissive-2.0",
    "ISC",
    "MIT",
    "MIT-0",
    "Unicode-3.0",
    "Unicode-DFS-2016",
    "Unlicense",
    "Zlib",
}


def is_permissive(expression: str) -> bool:
    """Whether an SPDX expression can be met with permissive licences alone."""
    # An exception only grants more, and older crates write "/" for OR.
    text = re.sub(r" WITH [\w.-]+", "", expression).replace("/", " OR ")
    while inner := re.search(r"\(([^()]*)\)", text):
        stand_in = "MIT" if is_permissive(inner[1]) else "none"
        text = text.replace(inner[0], stand_in)
    return any(
        all(name.strip() in PERMISSIVE for name in choice.split(" AND "))
        for choice in text.split(" OR ")
    )


def main() -> int:
    crates = json.load(sys.stdin)["packages"]
    refused = [crate for crate in crates if not is_permissive(crate["license"] or "")]
    for crate in refused:
        print(f"{crate['name']} {crate['version']}: {crate['license'] or 'no licence'}")
    print(
        f"{len(crates) - len(refused)} of {len(crates)} crates are permissively licensed"
    )
    return 1 if refused else 0


if __name__ == "__main__":
    sys.exit(main())
