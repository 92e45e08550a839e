import threading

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


def test_a_bar_appears_during_one_long_step(capsys, monkeypatch):
    drawn = threading.Event()
    monkeypatch.setattr(progress, "PATIENCE", 0)
    bar = progress._bar
    monkeypatch.setattr(progress, "_bar", lambda *given: drawn.set() or bar(*given))
    with progress.counting("Fitting", 7):
        assert drawn.wait(60)
    assert "0/7" in capsys.readouterr().err
