def test_nesting_that_would_crash_a_scanner_is_still_reviewed(project):
    indented = "".join(f"{' ' * depth}if a:\n" for depth in range(600)) + " " * 600 + '"a"  # TODO_BUG\n'
    templates = "val x = " + '"${' * 600 + "1" + '}"' * 600 + " // TODO_BUG\n"
    project.branch({"README.md": "Deep\n"}, {"a.py": indented, "a.kt": templates})
    assert project.json("review", "--provider", "mock")["coverage"]["reviewed"] == 2
