#!/usr/bin/python3
"""Checks that docs/compatibility.md says what the last oracle and matrix runs found."""

import argparse
import difflib
import json
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs/compatibility.md"
TOOLS = "kafka-tools"

LAYOUT = """\
# Compatibility

`./dev conformance compatibility --write` makes this page from the last runs, and
`./dev conformance` fails when it is stale.

[The oracle](../tests/oracle/README.md) sends the same requests to Apache Kafka {kafka} and to
mini-broker, as one node and as three, and compares the replies field by field. It masks ids,
addresses, times and the wording of messages. It also compares faults, with the real operation on
Kafka and the action here: a coordinator that moves in each state of a group or transaction, a node
that restarts, reassignments with a stopped replica, and offsets that expire.

It plays {cases:,} scripted cases and at least
{least_random_requests:,} seeded random requests, and finds only the
[known differences](#known-differences). Kafka's codec reads our encoding of each request and reply,
in each version, and must find the same values under the same field names.

## APIs

Every version below is compared. The errors are those that the scripted cases draw from both
brokers; [a rule](rules.md) can inject any other. An API that is not here is not advertised.

{apis}

{footnotes}

## Clients

Each client runs [the same scenarios](../tests/clients/scenarios.py) against three nodes, with
[its preset](clients.md). A letter says why a client cannot run one.

{matrix}

{reasons}

These tools of Kafka {kafka} pass as well: {tools}.

## Known differences

The oracle sees each of these in every run, and fails on any other.

{seen}

These are of timing or of kind, so a comparison of replies does not show them.

{unseen}
"""


def table(head, rows):
    lines = [" | ".join(str(cell).replace("|", r"\|") for cell in row) for row in [head, *rows]]
    lines.insert(1, " | ".join("---" for _ in head))
    return "\n".join(f"| {line} |" for line in lines)


def span(versions):
    return "-".join(map(str, sorted(set(versions))))


def api_table(apis):
    rows = [
        (api["key"], api["name"], span(api["ours"]), span(api["kafka"]), ", ".join(api["errors"]))
        for api in apis
    ]
    return table(["key", "API", "versions", "Kafka's", "errors compared"], rows)


def refused_versions(apis):
    return "\n".join(
        f"Like Kafka, mini-broker advertises {api['name']} from version {api['ours'][0]} for old"
        f" clients' sake, and serves it from version {api['kafka'][0]}."
        for api in apis
        if api["ours"][0] < api["kafka"][0]
    )


def matrix_and_reasons(clients):
    letters = {}

    def mark(result):
        if result == "pass":
            return "✓"
        return letters.setdefault(
            result.removeprefix("unsupported: "), chr(ord("a") + len(letters))
        )

    rows = [
        [f"`{scenario}`", *(mark(client["results"][scenario]) for client in clients)]
        for scenario in clients[0]["results"]
    ]
    head = ["scenario", *(f"{client['name']} {client['version']}" for client in clients)]
    return table(head, rows), "\n".join(f"- {letter}: {why}" for why, letter in letters.items())


def difference_table(differences):
    return table(["difference", "reason"], [(each["what"], each["why"]) for each in differences])


def page(oracle, clients):
    [tools] = [client["results"] for client in clients if client["name"] == TOOLS]
    matrix, reasons = matrix_and_reasons([each for each in clients if each["name"] != TOOLS])
    parts = {
        "apis": api_table(oracle["apis"]),
        "footnotes": refused_versions(oracle["apis"]),
        "matrix": matrix,
        "reasons": reasons,
        "tools": ", ".join(f"`{name}`" for name in tools),
        "seen": difference_table(each for each in oracle["differences"] if each["patterns"]),
        "unseen": difference_table(each for each in oracle["differences"] if not each["patterns"]),
    }
    return LAYOUT.format_map(oracle | parts)


def results_of(part, file):
    path = ROOT / "build/conformance" / file
    if not path.exists():
        sys.exit(f"page: there are no results in {path}; ./dev conformance {part} must pass first")
    return json.loads(path.read_text(encoding="utf-8"))


def main():
    parser = argparse.ArgumentParser("./dev conformance compatibility", description=__doc__)
    parser.add_argument("--write", action="store_true", help="rewrite the page instead")
    options = parser.parse_args()
    oracle = results_of("oracle", "oracle.json")
    clients = results_of("clients", "matrix.json")["clients"]
    if any("fail" in client["results"].values() for client in clients):
        sys.exit("page: the matrix has failures; ./dev conformance clients must pass first")
    fresh = page(oracle, clients)
    if options.write:
        PAGE.write_text(fresh, encoding="utf-8")
    elif (stored := PAGE.read_text(encoding="utf-8")) != fresh:
        lines = [text.splitlines(keepends=True) for text in (stored, fresh)]
        sys.stderr.writelines(difflib.unified_diff(*lines, "the page", "the runs", n=0))
        sys.exit(
            "docs/compatibility.md is stale; ./dev conformance compatibility --write renews it"
        )


if __name__ == "__main__":
    main()
