"""The explorers as a student meets them."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

CONJUGATE = "from course import widgets\nwidgets.conjugate()"
LAB = "from course import widgets\nwidgets.mcmc_lab()"


def sharp_picture(page):
    """The explorer's picture, once the double-density frame has arrived."""
    page.wait_for_function("document.querySelector('.course-explorer img')?.naturalWidth > 1000")
    return page.locator(".course-explorer img").screenshot()


def type_in(page, label, value):
    box = page.get_by_label(label, exact=True)
    box.fill(value)
    box.press("Enter")


def shows(page, text):
    page.locator(".course-explorer").get_by_text(text).wait_for(timeout=20_000)


@pytest.mark.parametrize("cell, theme", [(CONJUGATE, "light"), (LAB, "dark")])
def test_a_key_press_changes_the_picture(open_notebook, cell, theme):
    page = open_notebook(cell, theme=theme)
    before = sharp_picture(page)
    explorer = page.locator(".course-explorer")
    words = explorer.locator("img").get_attribute("title")
    explorer.get_by_role("slider").first.press("ArrowRight")
    expect(explorer.locator("img")).not_to_have_attribute("title", words, timeout=20_000)
    assert sharp_picture(page) != before

    box = explorer.bounding_box()
    assert box["x"] + box["width"] <= 1280
    assert box["height"] <= 520  # what JupyterLab's bars leave of 720 pixels


def test_dragging_typing_and_a_mistake(open_notebook):
    page = open_notebook(CONJUGATE)
    sharp_picture(page)
    handle = page.get_by_role("slider").nth(2).bounding_box()
    page.mouse.move(handle["x"] + 5, handle["y"] + 5)
    page.mouse.down()
    page.mouse.move(handle["x"] + 200, handle["y"] + 5, steps=60)
    page.mouse.up()
    shows(page, "1 + 10000 − 9 = 9992")

    type_in(page, "trials n", "1000000000")
    type_in(page, "successes k", "123456789")
    shows(page, "1 + 1000000000 − 123456789")

    type_in(page, "level", "95")
    shows(page, "For 95%, write 0.95")
    expect(page.locator(".course-explorer img")).to_be_hidden()
    type_in(page, "level", "0.9")
    shows(page, "90% interval")
    expect(page.locator(".course-explorer img")).to_be_visible()


def test_menus_swap_the_sliders_and_a_flat_prior_can_be_shown(open_notebook):
    page = open_notebook(CONJUGATE)
    page.get_by_label("example").select_option("crabs: earlier study prior")
    shows(page, "29.38 to 31.99")
    expect(page.get_by_label("trials n")).to_have_count(0)
    assert page.locator(".course-explorer").bounding_box()["height"] <= 520

    page.get_by_label("family").select_option("Normal mean, variance known")
    shows(page, "μ ~ Normal(m, var v)")
    page.get_by_role("slider").nth(1).press("End")
    shows(page, "1/∞ + 5/9")
    expect(page.get_by_label("var v = ∞")).to_have_value("")
    type_in(page, "var v = ∞", "4")
    shows(page, "1/4 + 5/9")
