"""The two engines' verdicts: ours through the program, the official one through its C API."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from pact_ffi import ffi, lib

BIN = Path(os.environ["MINI_BROKER_BIN"])
SEED = int(os.environ.get("MINI_BROKER_SEED", "1"))
SPECIFICATION_V3 = 4


def contract(*arguments):
    done = subprocess.run(
        [BIN / "mini-broker", "contract", *arguments], capture_output=True, text=True, check=False
    )
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


def verify(pact_file, messages, *options):
    """`messages` maps descriptions to (payload, metadata). Returns the results by description."""
    entries = [
        {
            "interaction": description,
            "message": {
                "value": payload,
                "headers": [{"key": key, "value": value} for key, value in metadata.items()],
            },
        }
        for description, (payload, metadata) in messages.items()
    ]
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(entries, file)
        file.flush()
        given = ("--pact", pact_file, "--messages", file.name, "--json")
        [pact] = contract("verify", *given, *options)["pacts"]
    return {result["description"]: result for result in pact["interactions"]}


def pact_file_of(interactions, by_jvm=False):
    named = [{**one, "description": str(number)} for number, one in enumerate(interactions)]
    file = tempfile.NamedTemporaryFile("w")  # noqa: SIM115
    pact = {"consumer": {"name": "c"}, "provider": {"name": "p"}, "messages": named}
    json.dump(pact | {"metadata": {"pact-jvm": {}} if by_jvm else {}}, file)
    file.flush()
    return file


def made_strict(interactions):
    with pact_file_of(interactions) as file:
        return contract("strict", "--pact", file.name)["messages"]


def payload_of(message):
    contents = message["contents"]
    return contents if isinstance(contents, str) else json.dumps(contents)


def our_verdicts(cases, *options, by_jvm=False):
    """Each case is an interaction and a message, in the form of V3."""
    messages = {}
    for number, (_, actual) in enumerate(cases):
        messages[str(number)] = (payload_of(actual), actual["metadata"])
    with pact_file_of([expected for expected, _ in cases], by_jvm) as file:
        results = verify(file.name, messages, *options)
    return [results[str(number)]["passed"] for number in range(len(cases))]


def official_verdict(expected, actual):
    sides = [
        lib.pactffi_message_new_from_json(0, json.dumps(side).encode(), SPECIFICATION_V3)
        for side in (expected, actual)
    ]
    assert ffi.NULL not in sides, f"the official library cannot read {expected}"
    mismatches = lib.pactffi_match_message(*sides)  # This frees both.
    assert mismatches != ffi.NULL, f"the official library cannot match {expected} with {actual}"
    iterator = lib.pactffi_mismatches_get_iter(mismatches)
    passed = lib.pactffi_mismatches_iter_next(iterator) == ffi.NULL
    lib.pactffi_mismatches_iter_delete(iterator)
    lib.pactffi_mismatches_delete(mismatches)
    return passed
