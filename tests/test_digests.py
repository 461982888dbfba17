from graybench.digests import imported_files, solver_digest


def test_the_two_methods_count_as_different_solvers():
    assert solver_digest("fast") != solver_digest("reference")


def test_an_import_counts_wherever_it_stands(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "class A:\n def f():\n  try: pass\n  except OSError:\n   import graybench.errors\n"
        "match 1:\n case _:\n  with a:\n   from graybench import paths\n"
    )
    assert {path.name for path in imported_files(script)} == {"script.py", "errors.py", "paths.py"}
