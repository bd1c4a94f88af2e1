import dataclasses
import subprocess
import sys

import nbclient
import nbformat
import numpy as np
import pytest
from scipy import stats

import course
from course.mcmc import targets


@pytest.fixture(scope="module")
def chains():
    return course.sample(targets.prevalence, [0.1], draws=200, burnin=100, seed=1, progress=False)


@pytest.mark.parametrize(
    "exact", [stats.beta(2, 40), course.BetaBinomial(2, 40), {"theta": stats.beta(2, 40)}]
)
def test_chains_are_drawn_under_an_exact_density(chains, exact):
    x, y = course.plot(chains, exact=exact).axes[2].lines[0].get_data()
    np.testing.assert_allclose(y, stats.beta.pdf(x, 2, 40))


def test_parameters_can_be_chosen(chains):
    two = dataclasses.replace(chains, names=["a", "b"], draws=chains.draws * [1, 2])
    assert len(course.plot(two).axes) == 6
    assert course.plot(two, "b").axes[0].get_ylabel() == "b"
    with pytest.raises(ValueError, match="dict"):
        course.plot(two, exact=stats.norm())


def test_mistakes_are_explained(chains):
    with pytest.raises(ValueError, match="conjugate model or the chains"):
        course.plot([1, 2])
    with pytest.raises(ValueError, match="Did you mean 'level'"):
        course.plot(course.BetaBinomial(1, 1), levels=0.9)
    with pytest.raises(ValueError, match="scipy distribution"):
        course.plot(chains, exact=3)
    with pytest.raises(ValueError, match="takes a BetaBinomial"):
        course.explore(course.GammaPoisson(2, rate=1))


def test_the_conjugate_half_loads_neither_numba_nor_pyplot():
    program = (
        "import sys, course\n"
        "model = course.BetaBinomial(2, 3)\n"
        "course.plot(model)\n"
        "assert course.explore(model).model == model\n"
        "assert not {'numba', 'matplotlib.pyplot'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.slow
def test_a_figure_shows_once_with_or_without_pyplot():
    plot = "import course\ncourse.plot(course.BetaBinomial(2, 3))"
    cells = [plot, "import matplotlib.pyplot as plt\nplt.plot([1]);", plot]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells])
    nbclient.execute(notebook)
    for cell in notebook.cells[::2]:
        (output,) = cell.outputs
        assert "image/png" in output.data
