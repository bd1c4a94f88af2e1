from course.mcmc import jit


def test_a_change_in_any_compiled_file_moves_the_cache(tmp_path):
    (tmp_path / "caller.py").write_text("from course.mcmc.jit import compiled")
    (tmp_path / "callee.py").write_text("from course.mcmc.jit import inner\nSD = 0.1")
    before = jit.fingerprint(tmp_path)
    (tmp_path / "plots.py").write_text("import matplotlib")
    assert jit.fingerprint(tmp_path) == before
    (tmp_path / "callee.py").write_text("from course.mcmc.jit import inner\nSD = 1.0")
    assert jit.fingerprint(tmp_path) != before


def test_with_nowhere_to_write_there_is_no_cache_and_no_error(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file" / "cache"))
    monkeypatch.setattr(jit, "cache_folder", jit.cache_folder.__wrapped__)
    assert jit.cache_folder() is None
    assert jit.compiled(lambda x: x + 1)(1) == 2
