"""Invents symbol names that look, and demangle, like those of a large program."""

from collections.abc import Callable
from random import Random

NAMESPACES = "net storage query index sched rpc cache codec auth stats plan txn".split()
NOUNS = """Buffer Session Table Cursor Page Request Stream Node Batch Lock Segment Filter
    Column Socket Timer Arena Record Shard Token Queue Schema Frame Block Range""".split()
ROLES = "Reader Writer Manager Builder Iterator Pool Handler Visitor Cache Impl".split()
VERBS = """read write flush find insert erase parse encode decode merge split visit
    reset update resolve acquire release scan apply compare""".split()
SCALARS = ["i", "m", "b", "d", "j", "PKc", "Pv"]
STRING = "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"


def _counted(word: str) -> str:
    return f"{len(word)}{word}"


def _class_name(rng: Random) -> str:
    return _counted(rng.choice(NOUNS) + rng.choice(NOUNS) + rng.choice(ROLES))


def _type(rng: Random, depth: int = 0) -> str:
    """A mangled type. S_ refers back to the namespace that opens the symbol."""
    roll = rng.random()
    if roll < 0.35:
        return rng.choice(SCALARS)
    if roll < 0.45:
        return STRING
    if roll < 0.80 or depth == 2:
        return f"NS_{_class_name(rng)}E"
    item = _type(rng, depth + 1)
    if roll < 0.92:
        return f"St6vectorI{item}SaI{item}EE"
    return f"St10unique_ptrI{item}St14default_deleteI{item}EE"


def _parameter(rng: Random) -> str:
    mangled = _type(rng)
    return mangled if mangled in SCALARS else rng.choice(["RK", "RK", "P", "O"]) + mangled


def cxx_name(rng: Random) -> str:
    """A member function, one time in four of a class template."""
    const = "K" if rng.random() < 0.3 else ""
    scope = _counted(rng.choice(NAMESPACES)) + _class_name(rng)
    if rng.random() < 0.25:
        scope += f"I{_type(rng)}E"
    method = _counted(rng.choice(VERBS) + rng.choice(NOUNS))
    parameters = "".join(_parameter(rng) for _ in range(rng.randrange(4)))
    return f"_ZN{const}{scope}{method}E{parameters or 'v'}"


def c_name(rng: Random) -> str:
    words = rng.choice(NAMESPACES), rng.choice(NOUNS), rng.choice(VERBS), rng.choice(NOUNS)
    return "_".join(words).lower()


def distinct(invent: Callable[[Random], str], rng: Random, count: int) -> list[str]:
    """`count` different results of invent(rng), in a repeatable order."""
    names: dict[str, None] = {}
    while len(names) < count:
        names[invent(rng)] = None
    return list(names)
