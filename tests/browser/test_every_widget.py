"""Every public widget opens in JupyterLab and fits a projector; and Stop stops a sampler."""

import pytest

from course import widgets

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_widget_shows_a_picture_and_fits_1280_by_720(open_notebook, theme):
    cells = [f"from course import widgets\nwidgets.{name}()" for name in widgets.__all__]
    page = open_notebook(*cells, theme=theme)
    for place, name in enumerate(widgets.__all__):
        widget = page.locator(".course-explorer").nth(place)
        widget.scroll_into_view_if_needed()
        picture = widget.locator("img").first
        page.wait_for_function("image => image.naturalWidth > 0", arg=picture.element_handle())
        assert picture.get_attribute("title"), name
        box = widget.bounding_box()
        assert box["x"] + box["width"] <= 1280, name
        assert box["height"] <= 520, name  # what JupyterLab's bars leave of 720 pixels
    assert page.locator(".jp-OutputArea [data-mime-type*=stderr]").count() == 0


def test_a_long_run_shows_progress_and_obeys_stop(open_notebook):
    endless = 'course.fit("mpg ~ weight", course.datasets.load("auto"), thin=10**7)'
    page = open_notebook(f"import course\n{endless}")
    page.locator(".widget-hprogress").wait_for()
    page.evaluate("jupyterapp.commands.execute('notebook:interrupt-kernel').then(() => null)")
    page.locator(".jp-OutputArea").get_by_text("KeyboardInterrupt").first.wait_for()
