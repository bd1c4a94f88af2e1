import pytest
from scipy import stats

import course
from course import widgets


def test_the_coin_of_deck_1():
    text = widgets.conjugate().readout.value
    for shown in ("0.7143", "0.462 to 0.909", "0.9539", "p-value 0.073", "0.143", "0.857"):
        assert shown in text


@pytest.mark.parametrize("name", ["alpha", "beta", "trials", "successes", "threshold", "level"])
def test_each_slider_at_both_ends(name):
    explorer = widgets.conjugate()
    slider = explorer.controls[name]
    for end in (-1, 0):
        slider.handle.value = range(len(slider.stops))[end]
        now = explorer.settings
        assert now[name] == slider.box.value == slider.stops[end]
        k, n = now["successes"], now["trials"]
        exact = stats.beta(now["alpha"] + k, now["beta"] + n - k)
        low, high = exact.interval(now["level"])
        text = explorer.readout.value
        assert f"mean {exact.mean():.4g}<" in text
        assert f"probability {exact.sf(now['threshold']):.4g}<" in text
        shown = explorer.image.tooltip.split(" is ")[-1].rstrip(".").split(" to ")
        assert list(map(float, shown)) == pytest.approx([low, high], rel=5e-3)
        left, right = explorer.picture.axes[0].get_xlim()
        assert left <= low < high <= right
        assert exact.pdf(exact.median()) < explorer.picture.axes[0].get_ylim()[1]


@pytest.mark.parametrize(
    "settings, words",
    [
        (dict(alpha=0, successes=0), "improper"),
        (dict(alpha=-1), "alpha must be at least 0"),
        (dict(trials=2.5), "whole number"),
        (dict(trials=float("nan")), "finite"),
        (dict(threshold=2), "threshold must be between 0 and 1"),
        (dict(alpha=0.5, beta=0.5, trials=0, kind="hpd"), "U-shaped"),
    ],
)
def test_impossible_settings_are_explained(settings, words):
    explorer = widgets.conjugate()
    explorer.set(**settings)
    assert 'role="alert"' in explorer.readout.value
    assert words in explorer.readout.value


@pytest.mark.parametrize(
    "model",
    [
        course.BetaBinomial.from_interval(1e-5, 4e-4),
        course.BetaBinomial.improper().update(successes=123_456_789, trials=10**9),
        course.BetaBinomial.jeffreys().update([0] * 20),
    ],
    ids=repr,
)
def test_a_given_model_is_kept_exactly_and_the_code_reproduces_it(model, capsys):
    explorer = widgets.conjugate(model)
    explorer.set(kind="hpd", level=0.9)
    assert explorer.model == model
    explorer.show_code.value = True
    assert "kind=&#x27;hpd&#x27;" in explorer.listing.value
    assert "alert" not in explorer.readout.value
    names = {}
    exec(explorer.code, names)
    assert names["model"] == model
    assert str(model.interval(0.9, "hpd")) in capsys.readouterr().out
