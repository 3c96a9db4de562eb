"""Reads what a GoogleTest program prints."""

import re
from collections.abc import Iterator

from trial import Outcome

VERDICTS = {"OK": Outcome.PASSED, "FAILED": Outcome.FAILED, "SKIPPED": Outcome.SKIPPED}


def listed_cases(output: str) -> Iterator[str]:
    """From --gtest_list_tests."""
    suite = ""
    for indent, name in re.findall(r"^(  )?(\S+)(?:  #.*)?$", output, re.M):
        if indent:
            yield suite + name
        else:
            suite = name


def outcomes(output: str) -> dict[str, Outcome]:
    """A case that began and has no verdict took its process with it."""
    found = {}
    for part in output.split("[ RUN      ] ")[1:]:
        case = part.split(maxsplit=1)[0]
        verdict = re.search(rf"\[ +(OK|FAILED|SKIPPED) +\] {re.escape(case)}", part)
        found[case] = VERDICTS[verdict[1]] if verdict else Outcome.FAILED
    return found
