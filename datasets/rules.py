"""Where a toolkit scores a benchmark otherwise than it does in general. Each table goes by protocol."""

from dataclasses import replace

from harness.scoring import (
    MATLAB_RULES,
    ONE_PASS_RULES,
    Absent,
    CurveRule,
    Invalid,
    OnePassRules,
    Repair,
    Summary,
    Verdict,
)

type Rules = dict[str, OnePassRules]

_PYTRACKING_FORKS = {name: ONE_PASS_RULES[name] for name in ("pytracking", "ostrack")}
_LASOT_TOOLKIT = replace(MATLAB_RULES, repair=Repair.EMPTY_OR_ANY_NAN)

OTB: Rules = {"official": MATLAB_RULES}
"""For every benchmark whose toolkit is a copy of OTB's, or that has none in MATLAB."""

UAV123: Rules = OTB | {
    name: replace(rules, precision=replace(rules.precision, verdict=Verdict.HIT))
    for name, rules in _PYTRACKING_FORKS.items()
}

# Some published results on monkey-17 have more rows than it has frames.
LASOT: Rules = {
    name: replace(rules, cuts_extra_rows=True)
    for name, rules in (ONE_PASS_RULES | {"official": _LASOT_TOOLKIT}).items()
}

# pytracking makes absent frames miss only on a dataset whose name is exactly "lasot".
LASOT_EXTENSION: Rules = LASOT | {name: replace(LASOT[name], absent=Absent.INVALID) for name in _PYTRACKING_FORKS}

AVIST: Rules = {
    **OTB,
    "pysot": replace(ONE_PASS_RULES["pysot"], absent=Absent.IGNORED),
    **{name: replace(rules, absent=Absent.INVALID) for name, rules in _PYTRACKING_FORKS.items()},
}

# Only its own toolkit has the absence flags.
TNL2K: Rules = {name: replace(rules, absent=Absent.IGNORED) for name, rules in ONE_PASS_RULES.items()}
TNL2K["official"] = _LASOT_TOOLKIT


def _area_under(step: float) -> CurveRule:
    return CurveRule(tuple(index * step for index in range(21)), Invalid.NEVER, Verdict.AS_IS, Summary.AREA)


TRACKINGNET: Rules = {
    "official": OnePassRules(
        success=_area_under(0.05),
        precision=_area_under(2.5),
        norm_precision=_area_under(0.025),
        ties_succeed=True,
        rounds_boxes=True,
    )
}
