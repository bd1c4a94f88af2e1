"""Plain `regress`: least squares, for deck 2's side-by-side."""

from typing import TYPE_CHECKING

from course.models import Model
from course.models.least_squares import LeastSquares, least_squares
from course.stata import layout, terms
from course.stata.layout import fixed, general
from course.stata.options import Options
from course.stata.syntax import Statement

if TYPE_CHECKING:
    from course.stata.session import Session


def regress(session: "Session", statement: Statement) -> None:
    options = Options(statement.options, "noc|onstant l|evel()")
    level, constant = options.level("level"), "noconstant" not in options
    rows = session.rows(statement)
    design = terms.design(statement.body, session.data, rows, constant=constant, extra={})
    with statement.body.blamed():
        model = Model(design.formula, design.table, names=[*design.coefficients, "sigma2"])
        found = least_squares(model, level)
    body = [
        (
            name.partition(":")[2],
            [general(b), general(se), fixed(t, 2), fixed(p, 3), *map(general, ends)],
        )
        for name, (b, se, t, p, *ends) in found.coefficients.iterrows()
    ]
    headings = ["Coefficient", "Std. err.", "t", "P>|t|", f"[{100 * level:g}% conf.", "interval]"]
    session.say(
        _header(found, len(model.table)) + "\n\n" + layout.table(design.outcome, headings, body)
    )
    session.notes += design.notes
    if model.dropped:
        session.notes.append(f"{model.dropped:,} observation(s) dropped for missing values.")


def _header(found: LeastSquares, rows: int) -> str:
    sources = [
        (source.title(), [general(ss, 11), f"{df:,.0f}", general(ms, 11)])
        for source, (ss, df, ms) in found.variance.iterrows()
    ]
    sources.insert(2, ("", []))
    df_model, df_residual, _ = found.variance["df"]
    figures = [
        ("Number of obs", f"{rows:,}"),
        (f"F({df_model}, {df_residual})", fixed(found.f, 2)),
        ("Prob > F", fixed(found.f_p_value, 4)),
        ("R-squared", fixed(found.r2, 4)),
        ("Adj R-squared", fixed(found.adjusted_r2, 4)),
        ("Root MSE", general(found.root_mse, 7)),
    ]
    analysis = layout.table("Source", ["SS", "df", "MS"], sources).splitlines()[1:-1]
    return layout.side_by_side(analysis, figures)
