"""Compares results with their references, and ends a test with the verdict."""

import math
import operator
import sys

MAX_REPORTED = 40


class Checks:
    def __init__(self):
        self.count = 0
        self.failures = []

    def compare(self, what, results, expected, matches=operator.eq, inputs=None):
        """An expected value of None is one that the specification leaves open."""
        for index, (result, wanted) in enumerate(zip(results, expected, strict=True)):
            if wanted is None:
                continue
            self.count += 1
            if not matches(result, wanted):
                where = f"of {inputs[index]}" if inputs else f"at {index}"
                self.failures.append(f"{what} {where}: {result!r}, not {wanted!r}")
                return

    def finish(self):
        for failure in self.failures[:MAX_REPORTED]:
            print(failure)
        print(f"{self.count} values checked, {len(self.failures)} cases failed")
        sys.exit(1 if self.failures or not self.count else 0)


def identical(result, wanted):
    """Tells the zeros apart, and takes any NaN for another."""
    if math.isnan(wanted):
        return math.isnan(result)
    return result == wanted and math.copysign(1, result) == math.copysign(1, wanted)
