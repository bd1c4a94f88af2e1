import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def test_the_player_steps_by_keyboard_plays_pauses_and_stops_at_the_end(open_notebook):
    page = open_notebook("from course import widgets\nwidgets.mcmc_steps()")
    widget = page.locator(".course-explorer")
    table, box = widget.locator("table"), widget.locator("input[type=number]:visible").last

    def button(text):
        return widget.locator(f"button:text-is('{text}')")

    button("step").press("Enter")
    expect(table).to_contain_text("So far: 2 draws")
    button("play").press("Space")
    expect(table).to_contain_text("So far: 4 draws", timeout=20_000)
    button("pause").click()
    expect(button("play")).to_be_visible()
    paused = box.input_value()
    page.wait_for_timeout(1500)
    assert box.input_value() == paused

    box.fill("1900")
    box.press("Enter")
    widget.get_by_label("pace").select_option("very quick")
    button("play").click()
    expect(table).to_contain_text("So far: 2,000 draws", timeout=20_000)
    expect(button("play")).to_be_visible()
    button("reset").click()
    expect(widget).to_contain_text("The chain starts at 0.05")
