"""A file goes from the student's disk into the conjugate explorer."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

CSV = "名前,体重,結果\n佐藤,61.5,有\n鈴木,70,無\n高橋,58,有\n田中,66,\n伊藤,72,有\n"


def test_a_file_too_large_and_then_one_in_shift_jis(open_notebook, tmp_path):
    page = open_notebook("from course import widgets\nwidgets.conjugate()")
    explorer = page.locator(".course-explorer")

    def upload(name, content):
        (tmp_path / name).write_bytes(content)
        with page.expect_file_chooser() as chooser:
            explorer.get_by_role("button", name="Upload a file").click()
        chooser.value.set_files(tmp_path / name)

    def shows(text):
        expect(explorer).to_contain_text(text, timeout=30_000)

    explorer.get_by_label("use my own file").check()
    upload("big.csv", b"x\n" + b"1\n" * 6_000_000)
    shows("at most 10 MB")
    upload("full.csv", b"x,note,id\n" + (b"1," + b"a" * 94 + b",22\n") * 99_999)
    shows("Rows: 99,999")

    upload("調査.csv", CSV.encode("cp932"))
    shows("use the encoding menu")
    explorer.get_by_label("encoding").select_option(label="Shift-JIS")
    shows("佐藤")
    explorer.get_by_label("column", exact=True).select_option(label="結果")
    shows("Missing, and dropped: 1.")
    explorer.get_by_role("combobox", name="success").select_option(label="無")
    shows("0.3333")  # the mean of Beta(1 + 1, 1 + 3)
    explorer.get_by_label("show as code").check()
    shows("datasets.read('調査.csv', encoding='cp932')")
    page.set_viewport_size({"width": 1280, "height": 1100})
    page.screenshot(path=tmp_path / "upload.png")
