"""Stata's sampling options, as the keywords of `course.fit`."""

import math
from dataclasses import replace
from typing import Any

from course.mcmc import Block, Tuning
from course.stata import expressions, parameters
from course.stata.options import Options
from course.stata.syntax import Span, clause, pieces

MOST_NUMBERED_STARTS = 8
OPTIONS = (
    "nch|ains() mcmcs|ize() burn|in() thin|ning() rseed() block()* nob|locking init|ial() "
    "initall() adapt|ation() sc|ale() "
    + " ".join(f"init{chain}()" for chain in range(1, MOST_NUMBERED_STARTS + 1))
)


def keywords(
    options: Options, names: list[str], default_blocks: list[Block], first: dict[str, float]
) -> dict[str, Any]:
    """`first` has the starting values that were written into the likelihood, as in {var=1}."""
    chains = options.whole("nchains", 1, minimum=1)
    tuning = Options.within(options.get("adaptation"), "every() maxiter() tarate()")
    blocks = _blocks(options, names, [] if "noblocking" in options else default_blocks)
    scale, rate = options.positive("scale"), _rate(tuning)
    found: dict[str, Any] = {
        "sampler": "mh",
        "chains": chains,
        "draws": options.whole("mcmcsize", 10_000, minimum=1),
        "burnin": options.whole("burnin", 2_500, minimum=0),
        "thin": options.whole("thinning", 1, minimum=1),
        "start": _starts(options, names, chains, first),
        "blocks": [_tuned(block, scale, rate) for block in blocks],
    }
    if all(block.gibbs for block in blocks):
        if name := next((name for name in ("scale", "adaptation") if name in options), None):
            raise options.place(name).error(f"{name}() tunes a random walk, and this run has none.")
        return found | {"sampler": "gibbs"}
    every, most = tuning.whole("every", 100, minimum=10), tuning.whole("maxiter", -1, minimum=0)
    if "every" in tuning or "maxiter" in tuning:
        found["adapt"] = Tuning(every, None if most < 0 else most)
    elif any(block.scale for block in found["blocks"]):
        found["adapt"] = True  # in Stata, a scale is only where the tuning starts
    return found


def _rate(tuning: Options) -> float | None:
    rate = tuning.positive("tarate")
    if rate is not None and rate >= 1:
        raise tuning.place("tarate").error("tarate() is an acceptance rate, between 0 and 1.")
    return rate


def _tuned(block: Block, scale: float | None, rate: float | None) -> Block:
    """A block's own settings come before the command's. Stata divides a scale by √size."""
    if block.gibbs:
        return block
    scale = block.scale or scale  # type: ignore[assignment]
    sd = scale / math.sqrt(len(block.names)) if scale else None  # type: ignore[arg-type]
    return replace(block, scale=sd, acceptance=block.acceptance or rate)


def _blocks(options: Options, names: list[str], defaults: list[Block]) -> list[Block]:
    """The user's blocks; then what they leave of the default ones; then one for all the rest."""
    blocks, free = [], dict.fromkeys(names)
    for argument in options.all("block"):
        listed, given = clause(argument)
        own = Options(given, "gibbs split sc|ale() adapt|ation()")
        own.refuse_together("gibbs", "scale")
        own.refuse_together("gibbs", "adaptation")
        members = parameters.resolve_all(listed, names)
        if not members:
            raise argument.error("Name the parameters of this block.")
        for name in members:
            if free.pop(name, "taken"):
                raise listed.error(f"{parameters.braced(name)} is already in a block.")
        rate = _rate(Options.within(own.get("adaptation"), "tarate()"))
        for part in [[name] for name in members] if "split" in own else [members]:
            gibbs = "gibbs" in own
            blocks.append(Block(part, gibbs=gibbs, scale=own.positive("scale"), acceptance=rate))
    for block in [*defaults, Block(names)]:
        if members := [name for name in block.names if name in free]:  # type: ignore[union-attr]
            blocks.append(replace(block, names=members))
            free = {name: None for name in free if name not in members}
    return blocks


def _starts(options: Options, names: list[str], chains: int, first: dict[str, float]) -> Any:
    """initial() and init1() are for the first chain. A chain with no values starts at random."""
    options.refuse_together("initial", "init1")
    shared = _values(options.get("initall"), names)
    each = [
        shared | _values(options.get(f"init{k}"), names) for k in range(1, MOST_NUMBERED_STARTS + 1)
    ]
    for chain in range(chains + 1, MOST_NUMBERED_STARTS + 1):
        if f"init{chain}" in options:
            raise options.place(f"init{chain}").error(f"There is no chain {chain}. Set nchains().")
    each[0] = first | each[0] | _values(options.get("initial"), names)
    if not any(each[1:chains]):
        return each[0] or None
    return [values or None for values in (each + [shared] * min(chains, 1000))[:chains]]


def _values(argument: Span | None, names: list[str]) -> dict[str, float]:
    """As in "{mpg:} 0 {var} 10"."""
    values: dict[str, float] = {}
    waiting: list[str] = []
    for piece in pieces(argument) if argument else []:
        if piece.text.startswith("{") or not waiting:
            waiting += parameters.resolve(piece, names)
        else:
            values |= dict.fromkeys(waiting, expressions.constants(piece, 1)[0])
            waiting = []
    if waiting and argument:
        raise argument.error("Follow each parameter with its starting value, as in {var} 10.")
    return values
