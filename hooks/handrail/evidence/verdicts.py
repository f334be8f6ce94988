"""Pass, fail or unknown. A pass needs the check's own exit status to be known as 0."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from handrail.clients.outcomes import Outcome
from handrail.evidence.tools import FAILURE_SIGNS, RUNS_OTHERS

CUT_SHORT = (124, 129, 130, 137, 143)
"""The statuses of `timeout`, and of a hang-up, an interrupt or a kill."""
_UNKNOWN = {
    "masked": "the call's exit status is not this check's own",
    "void": "with these arguments it checks nothing",
    "astray": "the folder that it ran in is not known",
}


class Verdict(NamedTuple):
    result: str
    exit_code: int | None = None
    note: str = ""


def judge(checks: Sequence[tuple[str, str]], outcome: Outcome) -> list[Verdict]:
    """`checks` holds the program and the standing of each check of one call."""
    blamed = _blamed(checks, outcome)
    masked = any(standing == "masked" for _, standing in checks)
    return [
        _verdict(standing, outcome, index in blamed, bool(blamed), masked) for index, (_, standing) in enumerate(checks)
    ]


def _verdict(standing: str, outcome: Outcome, blamed: bool, any_blamed: bool, any_masked: bool) -> Verdict:
    code = outcome.exit_code
    if standing in ("void", "astray"):
        return Verdict("unknown", note=_UNKNOWN[standing])
    if outcome.awaited is not None:
        return Verdict("unknown", note="it is running in the background")
    if code == 0 and standing != "masked":
        unexplained = outcome.hidden_failure and not any_masked and blamed
        return (
            Verdict("fail", note="the client saw a failure behind its exit status")
            if unexplained
            else Verdict("pass", 0)
        )
    if code and code not in CUT_SHORT and standing == "own":
        return Verdict("fail", code)
    if blamed:
        return Verdict("fail", note="its output shows a failure")
    if standing == "masked":
        hidden = outcome.hidden_failure and not any_blamed
        return (
            Verdict("fail", note="the client saw a failure") if hidden else Verdict("unknown", note=_UNKNOWN[standing])
        )
    if code is None or code in CUT_SHORT:
        return Verdict("unknown", note="it was cut short" if code else "the client gave no exit status")
    if standing == "chain" and not any_blamed:
        return Verdict("fail", note=f"it or another check of the call failed, with status {code}")
    return Verdict("unknown", note=f"the call exited with {code}, perhaps because of another command")


def _blamed(checks: Sequence[tuple[str, str]], outcome: Outcome) -> set[int]:
    """The checks whose failure the output shows. A script runner answers for any tool that is not there itself."""
    if outcome.exit_code == 0 and not outcome.hidden_failure and all(standing != "masked" for _, standing in checks):
        return set()
    tail = outcome.output.tail
    shown = {program for program, sign in FAILURE_SIGNS.items() if re.search(sign, tail, re.MULTILINE)}
    unclaimed = shown - {program for program, _ in checks}
    return {
        index
        for index, (program, _) in enumerate(checks)
        if program in shown or (unclaimed and (program not in FAILURE_SIGNS or program in RUNS_OTHERS))
    }
