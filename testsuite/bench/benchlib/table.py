"""Lays results out as text."""

from typing import Any

ROLES = ("ours", "peer", "floor")
LAYOUT = "{:17}|{:>21} |{:>21} |{:>21} |{:>14} |{:>14} | {}"


def heading() -> str:
    units = f"{'wall s':>8}{'cpu s':>8}{'MiB':>5}"
    ratios = f"{'wall':>7}{'cpu':>7}"
    return "\n".join([LAYOUT.format("", *ROLES, "peer/ours", "ours/floor", "").rstrip(),
                      LAYOUT.format("scenario", units, units, units, ratios, ratios, "check")])


def row(result: dict[str, Any]) -> str:
    errors = [f"{role} failed, {result[role]['error']}" for role in ROLES if "error" in result.get(role, {})]
    return LAYOUT.format(result["scenario"], *(_figures(result.get(role, {})) for role in ROLES),
                         _ratios(result["peer/ours"]), _ratios(result["ours/floor"]),
                         "; ".join([result["check"], *errors]))


def _figures(timing: dict[str, Any]) -> str:
    return "{wall_s:8.3f}{cpu_s:8.3f}{rss_mib:5.0f}".format(**timing) if "wall_s" in timing else "-"


def _ratios(ratios: dict[str, float] | None) -> str:
    return "{wall:7.1f}{cpu:7.1f}".format(**ratios) if ratios else "-"
