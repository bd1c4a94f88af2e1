import os
import subprocess
import sys

import pytest

import bootstrap


@pytest.mark.parametrize("layout", ["Lib/site-packages", "lib/python3.11/site-packages"])
def test_a_clone_with_accents_is_found_in_any_locale(tmp_path, layout):
    clone, packages = tmp_path / "José's 授業", tmp_path / ".venv" / layout
    clone.mkdir()
    packages.mkdir(parents=True)
    (clone / "in_the_clone.py").touch()
    (packages / "_editable_impl_bayes_course.pth").write_text(str(clone), encoding="utf-8")

    bootstrap.spell_path_in_ascii(tmp_path / ".venv", clone)

    code = "import site, sys; site.addsitedir(sys.argv[1]); import in_the_clone"
    # As on Windows: file names are Unicode, and the locale's encoding is not UTF-8.
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "1"}
    subprocess.run([sys.executable, "-c", code, packages], env=environment, check=True)
