"""A bug, and the test that tells a release that has it from one that has not."""

from collections.abc import Callable
from dataclasses import dataclass

from releases import Release


@dataclass(frozen=True)
class Case:
    # Takes the cluster and the application, and returns what it saw. It does the same for both
    # releases, and a run passes only if that equals `wrong` or `right`, whichever is expected.
    test: Callable
    affected: Release
    fixed: Release
    wrong: object
    right: object

    @property
    def name(self):
        return self.test.__name__


def bug(library, affected, fixed, *, wrong, right, workaround=""):
    """Makes a case of a test."""
    releases = Release(library, affected), Release(library, fixed, workaround)
    return lambda test: Case(test, *releases, wrong, right)
