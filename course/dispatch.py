"""`plot` and `explore` look at what they were given and call one function."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from course import errors, mcmc, widgets
from course.conjugate import Conjugate
from course.figures.chains import chains_figure
from course.figures.conjugate import conjugate_figure
from course.figures.style import Picture

if TYPE_CHECKING:
    from course.widgets.explorer import Explorer


def plot(subject: Any, parameter: Any = None, **options: Any) -> Picture:
    """A matplotlib figure of a conjugate model or of chains.

    For a model: prior, likelihood and posterior of `parameter`, by default the first. The options
    `level=0.95` and `kind="equal-tailed"` or `"hpd"` choose the shaded interval.

    For chains: trace, autocorrelation and histogram of `parameter` (a name or a list), by default
    all. The option `exact=` draws a scipy distribution or a conjugate model over the histogram;
    for several parameters, give a dict by name.
    """
    if isinstance(subject, Conjugate):
        _check_options(options, ["level", "kind"])
        return conjugate_figure(subject, parameter, **options)
    if isinstance(subject, mcmc.Chains):
        _check_options(options, ["exact"])
        names = subject.names if parameter is None else parameter
        names = names if isinstance(names, list | tuple) else [names]
        exact = _exact_by_name(options.get("exact"), names, subject.names)
        return chains_figure({name: subject[name] for name in names}, exact)
    raise errors.InputError(
        f"plot takes a conjugate model or the chains of a sampler, not {errors.brief(subject)}."
    )


def explore(subject: Any) -> "Explorer":
    """A live explorer that starts from a model's prior and data."""
    return widgets.conjugate(subject)


def _check_options(options: Mapping[str, Any], allowed: list[str]) -> None:
    for name in options:
        errors.one_of("An option of this plot", name, ["parameter", *allowed])


def _exact_by_name(exact: Any, shown: Sequence[str], known: Sequence[str]) -> dict[str, Any]:
    if exact is None:
        return {}
    if not isinstance(exact, Mapping):
        if len(shown) != 1:
            raise errors.InputError(
                f"There are {len(shown)} parameters, so give exact= as a dict from name to density."
            )
        exact = {shown[0]: exact}
    return {
        errors.one_of("A name in exact", name, known): _distribution(name, density)
        for name, density in exact.items()
    }


def _distribution(name: str, density: Any) -> Any:
    if isinstance(density, Conjugate):
        declared = [parameter.name for parameter in density.parameters]
        return density.marginal(name if name in declared or len(declared) > 1 else None)
    if not (hasattr(density, "pdf") and hasattr(density, "ppf")):
        raise errors.InputError(
            "exact must be a conjugate model or a continuous scipy distribution, such as "
            f"stats.beta(2, 40), but it is {errors.brief(density)}."
        )
    return density
