"""Includes point down the list of layers in docs/architecture.md."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# From the bottom. Folders that share a line may not include each other.
LAYERS = [
    ["protocol"],
    ["base"],
    ["model"],
    ["analysis"],
    ["core"],
    ["runtime"],
    ["registry", "store"],
    ["runs"],
    ["contracts"],
    ["control"],
    ["cli"],
    ["fixtures"],
]
HEIGHTS = {folder: height for height, folders in enumerate(LAYERS) for folder in folders}

# The layer of each public header that is not part of the model.
PUBLIC = {
    "values": "base",
    "process": "base",
    "page": "analysis",
    "trace": "analysis",
    "cluster": "runtime",
    "registry": "runtime",
    "explore": "runs",
    "explored_cluster": "runs",
    "spawned": "runs",
    "test_cluster": "runs",
    "test_framework": "runs",
}
INCLUDE_ROOTS = [ROOT, *ROOT.glob("mini_broker/**/include"), *ROOT.glob("fixtures/*/include")]


def layer_of(path):
    top, *rest = path.relative_to(ROOT).parts
    if top != "mini_broker":
        return top
    return PUBLIC.get(path.stem, "model") if rest[0] == "include" else rest[0]


def includes():
    for top in "protocol", "mini_broker", "fixtures":
        for source in sorted((ROOT / top).rglob("*.[ch]pp")):
            for name in re.findall(r'^#include [<"](.+)[>"]', source.read_text(), re.MULTILINE):
                for root in INCLUDE_ROOTS:
                    if (root / name).is_file():
                        yield source, root / name


def is_allowed(source, header):
    upper, lower = layer_of(source), layer_of(header)
    return upper == lower or HEIGHTS[upper] > HEIGHTS[lower]


class Layers(unittest.TestCase):
    def test_includes_point_down(self):
        found = list(includes())
        self.assertGreater(len(found), 500)
        wrong = [
            f"{source.relative_to(ROOT)} includes {header.relative_to(ROOT)}"
            for source, header in found
            if not is_allowed(source, header)
        ]
        self.assertFalse(wrong, "\n" + "\n".join(wrong))

    def test_an_include_that_points_up_or_across_is_refused(self):
        core, store = ROOT / "mini_broker/core/a.cpp", ROOT / "mini_broker/store/a.hpp"
        self.assertTrue(is_allowed(store, core))
        self.assertFalse(is_allowed(core, store))
        self.assertFalse(is_allowed(core, ROOT / "mini_broker/include/mini_broker/cluster.hpp"))
        self.assertFalse(is_allowed(ROOT / "mini_broker/registry/a.cpp", store))
