from wla import progress


def test_quick_work_is_silent(capsys):
    assert list(progress.shown(range(3), "Counting")) == [0, 1, 2]
    with progress.counting("Fitting", 2) as advance:
        advance()
    assert capsys.readouterr().err == ""


def test_slow_work_shows_a_bar_unless_it_is_hidden(capsys, monkeypatch):
    monkeypatch.setattr(progress, "PATIENCE", -1)
    with progress.hidden():
        assert list(progress.shown(range(3), "Hidden")) == [0, 1, 2]
    assert list(progress.shown(range(3), "Counting")) == [0, 1, 2]
    bars = capsys.readouterr().err
    assert "Counting" in bars
    assert "Hidden" not in bars
