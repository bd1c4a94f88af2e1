import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def test_a_quiz_case_is_checked_and_followed_by_the_next(open_notebook):
    page = open_notebook("from course import widgets\nwidgets.chain_quiz()")
    quiz = page.locator(".course-explorer")
    quiz.get_by_label("Steps too small").check()
    quiz.get_by_role("button", name="check").click()
    expect(quiz).to_contain_text("of 1.", timeout=20_000)
    quiz.get_by_role("button", name="next case").press("Enter")
    expect(quiz).to_contain_text("Case 2", timeout=20_000)
    expect(quiz.get_by_label("Steps too small")).not_to_be_checked()
    expect(quiz.get_by_role("button", name="check")).to_be_disabled()
